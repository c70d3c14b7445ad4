// Targets that were started with no preload, and what an injection leaves in them.
import { createServer } from 'node:net';
import { join } from 'node:path';
import { processTreesOf } from '../../src/attach/processes';
import { run, succeeded } from '../support/children';
import { startTarget, type Target } from './support';

export const UNPREPARED = join(__dirname, 'programs', 'unprepared.cjs');

export interface Unprepared extends Target {
  /** Its stderr so far. */
  said(): string;
}

/** Tests run side by side, so by default the kernel chooses the debugger's port. */
export async function unprepared(
  scene: string,
  flags = ['--inspect-port=0'],
  env: NodeJS.ProcessEnv = {},
): Promise<Unprepared> {
  let stderr = '';
  const target = await startTarget(process.execPath, [...flags, UNPREPARED, scene], { env }, (text) => {
    stderr += text;
  });
  return { ...target, said: () => stderr };
}

/** The TCP ports on which a process and its descendants listen, as `ss` sees them. */
export async function portsOf(pid: string): Promise<number[]> {
  const [tree] = processTreesOf([Number(pid)]);
  const { stdout } = await succeeded(run('ss', ['--listening', '--tcp', '--numeric', '--processes']));
  const rows = [...stdout.matchAll(/^LISTEN +\d+ +\d+ +\S+:(\d+) .*pid=(\d+),/gm)];
  return rows.filter((row) => tree.includes(Number(row[2]))).map((row) => Number(row[1]));
}

export const openingsIn = (stderr: string) => stderr.match(/Debugger listening/g)?.length ?? 0;

export async function listenOnFreePort(): Promise<{ port: number; close(): void }> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { port: (server.address() as { port: number }).port, close: () => void server.close() };
}

export async function freePort(): Promise<number> {
  const held = await listenOnFreePort();
  held.close();
  return held.port;
}
