// What /proc tells about other processes. Any of them can end between two reads.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

export interface ProcessStatus {
  /** The id of the whole process, even if a thread's id was asked about. */
  readonly pid: number;
  readonly parent: number;
  /** The effective user id. */
  readonly user: number;
  readonly isStopped: boolean;
}

export interface Birth {
  /** In clock ticks since the machine started. It tells the process from a later one with the same id. */
  readonly startTick: number;
  readonly ageMillis: number;
}

const LISTENER_NAME = /^profiler@[0-9a-z]{6}$/;

/** The kernel shows times in hundredths of a second on every processor that we support. */
const MILLIS_PER_TICK = 10;

/** Empty if it cannot be read. */
export function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export function idsIn(folder: string): number[] {
  try {
    return readdirSync(folder).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** Gives the fields of a process's or thread's status by name, or '' for one that is missing. */
export function statusFieldsOf(id: number): (name: string) => string {
  const text = read(`/proc/${id}/status`);
  return (name) => new RegExp(`\n${name}:\t(.*)`).exec(text)?.[1] ?? '';
}

/** Undefined for a process that has ended, even if its parent has not yet waited for it. */
export function statusOf(pid: number): ProcessStatus | undefined {
  const field = statusFieldsOf(pid);
  if (!/^[^ZX]/.test(field('State'))) return undefined;
  return {
    pid: Number(field('Tgid')),
    parent: Number(field('PPid')),
    user: Number(field('Uid').split('\t')[1]),
    isStopped: /^[Tt]/.test(field('State')),
  };
}

/** Whether we may not even see which program the process runs. */
export function isHidden(pid: number): boolean {
  try {
    readlinkSync(`/proc/${pid}/exe`);
    return false;
  } catch {
    return statusOf(pid) !== undefined;
  }
}

/** The fields of /proc/PID/stat that follow the command's name, which is in brackets and may hold any character. */
function statOf(pid: number): string[] {
  const text = read(`/proc/${pid}/stat`);
  return text.slice(text.lastIndexOf(') ') + 2).split(' ');
}

/** Whether another job, such as the shell, has the process's terminal. False where the system does not say. */
export function isInBackground(pid: number): boolean {
  const [, , group, , , terminalGroup] = statOf(pid).map(Number);
  return terminalGroup > 0 && terminalGroup !== group;
}

/** Both numbers are NaN for a process that is gone. */
export function birthOf(pid: number): Birth {
  const startTick = Number(statOf(pid)[19]);
  return { startTick, ageMillis: 1000 * parseFloat(read('/proc/uptime')) - MILLIS_PER_TICK * startTick };
}

/** A program that sets `process.title` overwrites these. */
export function argumentsOf(pid: number): string[] {
  return read(`/proc/${pid}/cmdline`).split('\0');
}

export function commandOf(pid: number): string {
  return argumentsOf(pid).join(' ').trim();
}

/** The value that a variable had when the process started. */
export function variableOf(pid: number, name: string): string | undefined {
  const entries = read(`/proc/${pid}/environ`).split('\0');
  return entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

export function wasToldToStandBy(pid: number): boolean {
  return ['standby', 'continuous'].includes(variableOf(pid, 'PROFILER_MODE') ?? '');
}

export function isInStandby(pid: number): boolean {
  return listenersOf(pid).length > 0;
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
  return hasOtherNetworkFile(`/proc/${pid}`) && !hidesNamespaces();
}

function hasOtherNetworkFile(folder: string): boolean {
  try {
    return statSync(`${folder}/net/unix`).ino !== statSync('/proc/self/net/unix').ino;
  } catch {
    return false;
  }
}

/** gVisor's /proc shows each thread as if it had namespaces of its own, so a difference says nothing there. */
export function hidesNamespaces(): boolean {
  return idsIn('/proc/self/task').some((id) => hasOtherNetworkFile(`/proc/self/task/${id}`));
}

/** Each process with its descendants, itself first. This process and its own are never among them. */
export function processTreesOf(pids: readonly number[]): number[][] {
  const children = new Map<number, number[]>();
  for (const pid of idsIn('/proc')) {
    if (pid === process.pid) continue;
    const parent = Number(statOf(pid)[1]);
    if (!children.get(parent)?.push(pid)) children.set(parent, [pid]);
  }
  return pids.map((root) => {
    const tree = new Set(root === process.pid ? [] : [root]);
    for (const pid of tree) for (const child of children.get(pid) ?? []) tree.add(child);
    return [...tree];
  });
}
