import type { Command } from 'commander';

export function addMcpCommand(program: Command, version: string): void {
  program
    .command('mcp')
    .description("answer a coding agent's questions about profiles, over the Model Context Protocol on stdio")
    .action(async () => {
      // Loaded here, so that the other commands start without it.
      const { serve } = await import('../mcp/server.js');
      serve(version);
    });
}
