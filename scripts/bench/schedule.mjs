// Runs each part in a process of its own, so that one that fails or hangs costs only its own results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeInputs } from './inputs/inputs.mjs';
import { LIMIT_SECONDS, MOST_OVERRUN, PLAN } from './plan.mjs';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const clock = () => new Date(1000 * process.uptime()).toISOString().slice(14, 19);

/** Unless `inputs` has succeeded, a part may have to make its own. */
function allowedSeconds(name, succeeded) {
  const makesInputs = ['page', 'reading'].includes(name) && !succeeded.includes('inputs');
  return MOST_OVERRUN * (PLAN[name] + (makesInputs ? PLAN.inputs : 0));
}

/** Returns whether the part succeeded. */
async function runPart(settings) {
  const folder = mkdtempSync(join(tmpdir(), 'profiler-bench-'));
  const args = [join(import.meta.dirname, 'run-part.mjs'), JSON.stringify({ ...settings, folder })];
  // It leads a process group, so that whatever it has started can be ended with it.
  const part = spawn(settings.nodes[24], args, { detached: true, stdio: ['ignore', 2, 2] });
  const cleanUp = () => {
    try {
      process.kill(-part.pid, 'SIGKILL');
    } catch {
      // Nothing of the group is left.
    }
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  const interrupt = () => (cleanUp(), process.exit(1));
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  const timer = setTimeout(() => {
    console.error(`${settings.name} is out of time.`);
    cleanUp();
  }, 1000 * settings.mostSeconds);

  const [status] = await once(part, 'exit');
  clearTimeout(timer);
  for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  cleanUp();
  return status === 0;
}

/** Returns the names of the parts that failed. */
export async function runParts(names, settings) {
  const [succeeded, failed] = [[], []];
  for (const name of names) {
    const secondsLeft = LIMIT_SECONDS - process.uptime();
    const mostSeconds = Math.min(secondsLeft, allowedSeconds(name, succeeded));
    const seconds = Math.min(PLAN[name], mostSeconds);
    console.error(`${clock()} ${name}, about ${Math.round(seconds)} s`);
    const hasSucceeded = secondsLeft > 0 && (await runPart({ ...settings, name, seconds, mostSeconds }));
    (hasSucceeded ? succeeded : failed).push(name);
  }
  // They take several gigabytes, and are kept only for a part that must be redone.
  if (succeeded.includes('reading') && !failed.includes('page')) removeInputs(settings);
  console.error(`${clock()} done\n`);
  return failed;
}
