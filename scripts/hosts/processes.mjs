// Finds the processes of a run by their HOME, which is in a temporary folder of this test's. A daemon leaves its
// parent and its process group, but keeps its variables.
import fs from 'node:fs';

/** The strings in one of a process's files in /proc. None if it has ended, or is another user's. */
function stringsOf(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

export const commandOf = (pid) => stringsOf(pid, 'cmdline').join(' ').trim();

export function processesUnder(folder) {
  const isOurs = (pid) => stringsOf(pid, 'environ').some((text) => text.startsWith(`HOME=${folder}/`));
  return fs.readdirSync('/proc').map(Number).filter(Number.isInteger).filter(isOurs);
}

export function killProcessesUnder(folder) {
  // A supervisor may start a new process while the old ones are being killed.
  for (let pids = processesUnder(folder); pids.length > 0; pids = processesUnder(folder)) {
    for (const pid of pids) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
  }
}
