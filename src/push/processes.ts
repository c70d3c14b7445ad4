import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { isProcessAlive } from '../base/processes';

/** A zombie counts as dead. Zombies stay for good in a container that has no init process to reap them. */
export function isAlive(pid: number): boolean {
  if (!isProcessAlive(pid)) return false;
  try {
    return !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return true;
  }
}

/** Names the host and its pid namespace. Two processes can compare pids only if this is the same for both. */
export function pidNamespace(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}
