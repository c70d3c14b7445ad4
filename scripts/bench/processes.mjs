// What Linux tells of a running process.
import { readdirSync, readFileSync } from 'node:fs';
import { sum } from './numbers.mjs';

const MS_A_CLOCK_TICK = 10;

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'latin1');
const statusLine = (pid, name) => new RegExp(`^${name}:\\s*(.*)`, 'm').exec(read(pid, 'status'))[1];

/** To the nanosecond, but only of the threads that are alive. */
export const threadsCpuMs = (pid) =>
  sum(readdirSync(`/proc/${pid}/task`).map((thread) => parseInt(read(pid, `task/${thread}/schedstat`)))) /
  1e6;

/** To 10 ms: of the process, and of all the descendants that have ended and been waited for. */
export function cpuMsOf(pid) {
  const [user, system, ...children] = read(pid, 'stat').split(') ')[1].split(' ').slice(11, 15).map(Number);
  return { own: MS_A_CLOCK_TICK * (user + system), children: MS_A_CLOCK_TICK * sum(children) };
}

export const residentMb = (pid) => (1024 * parseInt(statusLine(pid, 'VmRSS'))) / 1e6;

export const peakResidentMb = (pid) => (1024 * parseInt(statusLine(pid, 'VmHWM'))) / 1e6;

export const childrenOf = (pid) => read(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);

/** The first and the last of the cores that this process may use. */
export function outerCores() {
  const cores = statusLine('self', 'Cpus_allowed_list').split(/[,-]/);
  return [cores[0], cores.at(-1)];
}
