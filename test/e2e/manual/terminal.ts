// One shell with job control, as a reader has. It needs Linux, since it looks at /proc.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { cleanEnvironment } from '../../support/children';
import { tempFolder } from '../../support/folders';

export interface Typed {
  readonly status: number;
  /** The process group of the latest background job. */
  readonly job: number;
  /** Both stdout and stderr. That of a background job goes on growing. */
  output(): string;
}

function livingProcesses() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
        const [state, , group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return state === 'Z' ? [] : { pid: Number(pid), group: Number(group), session: Number(session) };
      } catch {
        return []; // It has just ended.
      }
    });
}

export const isRunning = (job: number) => livingProcesses().some(({ group }) => group === job);

/** Gives a function that types a line. All that the shell started is killed when the test ends. */
export function openTerminal(cwd: string, env: NodeJS.ProcessEnv): (line: string) => Promise<Typed> {
  const logs = tempFolder();
  const shell = spawn('bash', [], {
    cwd,
    env: { ...cleanEnvironment(), ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  onTestFinished(() => {
    for (const { pid } of livingProcesses().filter(({ session }) => session === shell.pid)) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    }
  });
  const replies = createInterface(shell.stdout)[Symbol.asyncIterator]();
  shell.stdin.write('set -o monitor -o pipefail\n');

  let count = 0;
  return async (line) => {
    const script = join(logs, String(count++));
    writeFileSync(script, line);
    shell.stdin.write(`source '${script}' >'${script}.log' 2>&1 </dev/null; echo $? $!\n`);
    const reply = await replies.next();
    if (reply.done) throw new Error(`The shell ended at: ${line}`);
    const [status, job] = reply.value.split(' ').map(Number);
    return { status, job, output: () => readFileSync(`${script}.log`, 'utf8') };
  };
}
