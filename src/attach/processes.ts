// What /proc tells about other processes. Any of them can end between two reads.
import { readdirSync, readFileSync, statSync } from 'node:fs';

export interface ProcessStatus {
  /** The id of the whole process, even if a thread's id was asked about. */
  readonly pid: number;
  readonly parent: number;
  /** The effective user id. */
  readonly user: number;
  readonly isStopped: boolean;
}

const LISTENER_NAME = /^profiler@[0-9a-z]{6}$/;

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function idsIn(folder: string): number[] {
  try {
    return readdirSync(folder).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** Undefined for a process that has ended, even if its parent has not yet waited for it. */
export function statusOf(pid: number): ProcessStatus | undefined {
  const text = read(`/proc/${pid}/status`);
  const field = (name: string) => new RegExp(`\n${name}:\t(.*)`).exec(text)?.[1] ?? '';
  if (!/^[^ZX]/.test(field('State'))) return undefined;
  return {
    pid: Number(field('Tgid')),
    parent: Number(field('PPid')),
    user: Number(field('Uid').split('\t')[1]),
    isStopped: /^[Tt]/.test(field('State')),
  };
}

export function commandOf(pid: number): string {
  return read(`/proc/${pid}/cmdline`).replaceAll('\0', ' ').trim();
}

export function wasToldToStandBy(pid: number): boolean {
  return /(^|\0)PROFILER_MODE=(standby|continuous)\0/.test(read(`/proc/${pid}/environ`));
}

/**
 * The names of a process's listeners, one for each copy of the package. A listener's thread is named after its socket.
 */
export function listenersOf(pid: number): string[] {
  const names = idsIn(`/proc/${pid}/task`).map((id) => read(`/proc/${pid}/task/${id}/comm`).trimEnd());
  return [...new Set(names.filter((name) => LISTENER_NAME.test(name)))];
}

/**
 * Whether the process is in another network namespace, where we cannot reach its abstract socket. Each namespace has
 * its own `net/unix` file. Unlike /proc/PID/ns/net, that file can be seen in a process that has changed its user.
 */
export function isInOtherNetwork(pid: number): boolean {
  try {
    return statSync(`/proc/${pid}/net/unix`).ino !== statSync('/proc/self/net/unix').ino;
  } catch {
    return false;
  }
}

/** Each process with its descendants, itself first. This process is never among them. */
export function processTreesOf(pids: readonly number[]): number[][] {
  const children = new Map<number, number[]>();
  for (const pid of idsIn('/proc')) {
    // The parent's id follows the command's name, which is in brackets and may hold any character.
    const parent = Number(/.*\) \S (\d+) /s.exec(read(`/proc/${pid}/stat`))?.[1]);
    if (!children.get(parent)?.push(pid)) children.set(parent, [pid]);
  }
  return pids.map((root) => {
    const tree = new Set([root]);
    for (const pid of tree) for (const child of children.get(pid) ?? []) tree.add(child);
    tree.delete(process.pid);
    return [...tree];
  });
}
