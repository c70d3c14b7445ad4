import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { type ChildOptions, type RunningChild, start } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, registerPath } from '../support/paths';

export const SCENES = join(__dirname, 'programs', 'scenes.cjs');

export interface Target extends RunningChild {
  readonly pid: string;
  /** Its working folder, which is empty at first. */
  readonly folder: string;
}

/** Killed, with all that it started, when the test ends. Resolves once it has printed "ready". */
export async function startTarget(
  command: string,
  args: string[],
  options: ChildOptions = {},
  onStderr: (text: string) => void = () => undefined,
): Promise<Target> {
  const folder = tempFolder();
  const child = start(command, args, { cwd: folder, detached: true, ...options });
  child.process.stderr.on('data', onStderr);
  onTestFinished(async () => {
    try {
      process.kill(-Number(child.process.pid), 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
    await child.ended;
  });
  await child.printed('ready');
  return { ...child, pid: String(child.process.pid), folder };
}

export function standBy(scene: string, env: NodeJS.ProcessEnv = {}): Promise<Target> {
  return startTarget(process.execPath, ['--require', registerPath, SCENES, scene], {
    env: { PROFILER_MODE: 'standby', ...env },
  });
}

export async function until(holds: () => boolean): Promise<void> {
  for (const began = Date.now(); !holds(); await sleep(20)) {
    if (Date.now() - began > 100_000) throw new Error(`It never came true: ${String(holds)}`);
  }
}

/** An attach that lasts until it is ended. Resolves once it says that it samples. */
export async function attachAtLength(
  pid: string,
  ...flags: string[]
): Promise<RunningChild & { output: string; said(): string }> {
  const output = join(tempFolder(), 'out.prof');
  const child = start(process.execPath, [cliPath, 'attach', pid, '--for', '1h', '-o', output, ...flags]);
  onTestFinished(() => void child.process.kill('SIGKILL'));
  let stderr = '';
  child.process.stderr.on('data', (text: string) => (stderr += text));
  await until(() => stderr.includes('\n'));
  return { ...child, output, said: () => stderr };
}

/** What each open descriptor stands for. */
export function descriptorsOf(pid: string): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      // It was closed just now.
      return [];
    }
  });
}

/** Files are left out: the engine keeps those that it has read symbols from. */
export function resourcesOf(pid: string): { descriptors: number; threads: number } {
  return {
    descriptors: descriptorsOf(pid).filter((target) => !target.startsWith('/')).length,
    threads: readdirSync(`/proc/${pid}/task`).length,
  };
}
