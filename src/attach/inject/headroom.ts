// Node aborts if it cannot make the thread and the event loop of its debugger. A process in trouble may be just that
// short of threads or descriptors.
import { dirname } from 'node:path';
import { idsIn, read } from '../processes';

/** The debugger takes 8, and the engine about as many. */
const DESCRIPTORS_NEEDED = 32;
const THREADS_NEEDED = 8;

function spareDescriptors(pid: number): number {
  const limit = /^Max open files +(\d+)/m.exec(read(`/proc/${pid}/limits`))?.[1] ?? Infinity;
  return Number(limit) - idsIn(`/proc/${pid}/fd`).length;
}

/** The least that its control group, or any above it, has left. The first form of line is that of cgroup v2. */
function spareThreads(pid: number): number {
  let spare = Infinity;
  for (const [, controller, group] of read(`/proc/${pid}/cgroup`).matchAll(/^\d+:(|pids):(\/.*)$/gm)) {
    for (let path = group, last = ''; path !== last; [last, path] = [path, dirname(path)]) {
      const numberIn = (name: string) => parseInt(read(`/sys/fs/cgroup/${controller}${path}/pids.${name}`));
      // This is NaN where there is no limit.
      const left = numberIn('max') - numberIn('current');
      if (left < spare) spare = left;
    }
  }
  return spare;
}

export function shortageOf(pid: number): 'file descriptors' | 'threads' | undefined {
  if (spareDescriptors(pid) < DESCRIPTORS_NEEDED) return 'file descriptors';
  return spareThreads(pid) < THREADS_NEEDED ? 'threads' : undefined;
}
