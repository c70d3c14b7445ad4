// Records the runs of one workload, in batches, as `profiler run --repeat` would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { require, root } from '../lib/project.mjs';

export const BATCH_RUNS = 5;
/** The share of the time that the planted step has in unchanged code. */
const PLANTED_SHARE = 0.1;
const LOAD_MS = 2000;
const CONNECTIONS = 4;

export const isPlanted = ({ text }) => text?.startsWith('audit(') ?? false;

/** A load of fixed length, so that the number of requests depends on the code and on the machine. */
async function sendLoad(port) {
  const agent = new Agent({ keepAlive: true });
  const end = Date.now() + LOAD_MS;
  const connection = async () => {
    for (let sent = 0; Date.now() < end; sent++) {
      const request = get({ host: '127.0.0.1', port, path: `/users/${sent % 97}`, agent });
      const [response] = await once(request, 'response');
      await once(response.resume(), 'end');
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  agent.destroy();
}

async function recordRun(workload, entries, folder, name) {
  const output = join(folder, name);
  const script = join(root, 'scripts/diff/workloads', `${workload}.cjs`);
  const preloads = ['test/support/no-exit-report.cjs', 'dist/register.js'].flatMap((file) => [
    '--require',
    join(root, file),
  ]);
  const child = spawn(process.execPath, workload === 'benchmark' ? [script, output] : [...preloads, script], {
    cwd: folder,
    env: {
      ...process.env,
      AUDIT_ENTRIES: entries,
      PROFILER_OUTPUT: output,
      ...(workload === 'service' && { PROFILER_TRACK: 'http' }),
    },
  });
  let printed = '';
  child.stderr.on('data', (text) => (printed += text));
  if (workload === 'service')
    child.stdout.once('data', (port) => sendLoad(Number(port)).finally(() => child.stdin.end()));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${workload} ended with ${code}:\n${printed}`);
  return output;
}

/** The entries for each call that give the planted step its share of the time, on this machine. */
export async function calibratedEntries(workload, folder) {
  mkdirSync(folder, { recursive: true });
  let entries = 30;
  for (let pass = 0; pass < 3; pass++) {
    const path = await recordRun(workload, entries, folder, 'trial.prof');
    const sites = require(join(root, 'dist/index.js')).loadProfile(path).callSites({ clock: 'cpu' });
    const share = Math.max(0.005, sites.find(isPlanted)?.fraction ?? 0);
    entries *= PLANTED_SHARE / (1 - PLANTED_SHARE) / (share / (1 - share));
    rmSync(path);
  }
  return entries;
}

export async function recordBatch(workload, entries, folder, batch) {
  for (let run = 0; run < BATCH_RUNS; run++)
    await recordRun(workload, entries, folder, `${batch}-${run}.prof`);
}
