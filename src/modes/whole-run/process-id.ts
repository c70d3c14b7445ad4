// Tells whether a process still runs, although pids are reused and each container counts its own from 1.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { isProcessAlive } from '../../base/processes';

export interface ProcessId {
  readonly pid: number;
  /** When it started, in clock ticks since boot. Empty where the system does not say. */
  readonly startTicks: string;
  /** Identifies the boot and the pid namespace. Pids compare only within one. It holds letters, digits and hyphens. */
  readonly pidSpace: string;
}

// Saved at load, since the program's tests may replace them later.
const { readFileSync, readlinkSync } = fs;

function statusOf(pid: number | 'self') {
  const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The fields after the command's name, which may hold anything.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return { pid: Number.parseInt(text), isZombie: fields[0] === 'Z', startTicks: fields[19] };
}

function identify(): ProcessId {
  const { pid } = process;
  try {
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
    const pidSpace = `${boot}-${readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')}`;
    const status = statusOf('self');
    // A /proc that was mounted for another namespace lists other pids.
    return { pid, pidSpace, startTicks: status.pid === pid ? status.startTicks : '' };
  } catch {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Linux seldom needs it.
    const host = (require('node:os') as typeof import('node:os')).hostname();
    return { pid, pidSpace: host.replace(/[^a-z\d]/gi, '-').slice(0, 64), startTicks: '' };
  }
}

let own: ProcessId | undefined;

export const thisProcess = (): ProcessId => (own ??= identify());

/** Undefined for a process in another container or on another machine, which cannot be seen from here. */
export function isRunning({ pid, startTicks, pidSpace }: ProcessId): boolean | undefined {
  const self = thisProcess();
  if (pidSpace !== self.pidSpace) return undefined;
  if (!isProcessAlive(pid)) return false;
  if (!startTicks || !self.startTicks) return pid !== self.pid;
  try {
    const status = statusOf(pid);
    return status.startTicks === startTicks && !status.isZombie;
  } catch {
    // /proc may hide the processes of other users.
    return true;
  }
}
