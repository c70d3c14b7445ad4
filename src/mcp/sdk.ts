// All that we use of the official SDK. The build puts the SDK's own code in this file's place.
export { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
export type { JsonSchemaType, jsonSchemaValidator } from '@modelcontextprotocol/server';
export { serveStdio } from '@modelcontextprotocol/server/stdio';
