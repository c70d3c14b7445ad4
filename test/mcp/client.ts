// The SDK's own client, connected to `profiler mcp`.
import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { cleanEnvironment } from '../support/children';
import { cliPath } from '../support/paths';

interface AgentOptions extends ClientOptions {
  readonly cli?: string;
  readonly nodeFlags?: readonly string[];
}

export type Agent = Awaited<ReturnType<typeof connect>>;

export async function connect(cwd: string, { cli = cliPath, nodeFlags = [], ...options }: AgentOptions = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const env = cleanEnvironment() as Record<string, string>;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [...nodeFlags, cli, 'mcp'], cwd, env }),
  );
  async function call(name: string, given: Record<string, unknown>, signal?: AbortSignal) {
    const result = await client.callTool({ name, arguments: given }, { signal });
    const [{ text }] = result.content as { text: string }[];
    return {
      text,
      conclusion: text.split('\n')[0],
      isError: result.isError,
      bytes: Buffer.byteLength(JSON.stringify(result)),
    };
  }
  return { client, call };
}
