// Continuous mode on a fallback engine, in programs that use what the engine uses.
import { readdirSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { linkedProject } from '../support/folders';
import { registerPath } from '../support/paths';
import { reportOf } from '../support/reports';
import { busyProgram, messagesIn } from '../support/workloads';

const ROTATING = { PROFILER_ENGINE: 'inspector', PROFILER_ROTATE: '1s', PROFILER_OUTPUT: 'profiles' };

const HAS_PART = `const hasPart = (part) =>
  require('node:fs').readdirSync('profiles').some((name) => name.endsWith('-' + part + '.prof'));`;

async function run(files: Record<string, string>, env: NodeJS.ProcessEnv = {}) {
  const cwd = linkedProject(files);
  const options = { cwd, env: { ...ROTATING, ...env } };
  const { stdout, stderr } = await succeeded(runNode(['--require', registerPath, 'app.js'], options));
  expect(stderr.trimEnd().split('\n')).toHaveLength(2);
  expect(messagesIn(stderr)).toHaveLength(2);
  return { cwd, stdout };
}

test('fake timers and a spy on the console neither stop the saves nor see them', async () => {
  const { stdout } = await run({
    'app.js': `${HAS_PART}
      const timers = require('node:timers');
      const realInterval = setInterval;
      let seen = 0;
      timers.setTimeout = () => (seen++, { unref() {} });
      console.profile = console.profileEnd = () => seen++;
      const timer = realInterval(() => hasPart(2) && (clearInterval(timer), console.log(seen)), 50);`,
  });
  expect(stdout).toBe('0\n');
});

test("Node's coverage keeps its blocks", async () => {
  const { cwd } = await run(
    { 'app.js': `${busyProgram('spin')} function choose(a) { if (a) return 1; return 2; } choose(1);` },
    { NODE_V8_COVERAGE: 'coverage' },
  );
  const [name] = readdirSync(join(cwd, 'coverage'));
  const { result } = JSON.parse(
    readFileSync(join(cwd, 'coverage', name), 'utf8'),
  ) as Profiler.TakePreciseCoverageReturnType;
  const { functions } = result.find(({ url }) => url.endsWith('app.js'))!;
  const { ranges } = functions.find(({ functionName }) => functionName === 'choose')!;
  expect(ranges.map(({ count }) => count)).toEqual([1, 0]);
});

test.each([
  ['undefined', true],
  ['1000', false],
])('a worker that waits with the timeout %s stops piling up samples: %s', async (timeout, stops) => {
  const { cwd, stdout } = await run({
    'app.js': `const cell = new Int32Array(new SharedArrayBuffer(4));
      new (require('node:worker_threads').Worker)('./worker.js', { workerData: cell }).on('message', () => {
        setTimeout(() => (Atomics.store(cell, 0, 1), Atomics.notify(cell, 0)), 500);
      });`,
    'worker.js': `const { parentPort, workerData } = require('node:worker_threads');
      parentPort.postMessage('');
      (function idle() { Atomics.wait(workerData, 0, 0, ${timeout}); })();
      console.log(Atomics.wait.name);`,
  });
  const { notices, sites } = reportOf(join(cwd, 'profiles'));
  const hits = Math.max(0, ...sites.filter((site) => site.function === 'idle').map((site) => site.hits));
  expect([stdout, JSON.stringify(notices).includes('Atomics.wait')]).toEqual(['wait\n', stops]);
  if (!stops) expect(hits).toBeGreaterThan(0);
  else expect(hits).toBeLessThan(100);
});
