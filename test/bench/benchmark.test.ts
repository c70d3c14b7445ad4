import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Diff, DiffSide } from '../../src/analysis/diff/result';
import type { CallSite } from '../../src/analysis/shares/call-sites';
import { clopperPearson, samplesForHalfWidth } from '../../src/stats/share';
import { runNode, succeeded } from '../support/children';
import { linkedProject } from '../support/folders';
import { platformHasAddon, projectRoot } from '../support/paths';
import { PORTABLE } from '../support/tags';

interface Result {
  iterations: number;
  msPerIteration: number;
  precision: number;
  timedOut: boolean;
  samples: number;
  sites: CallSite[];
}

const PRELUDE = `const { diffProfiles, loadProfile, sampleBenchmark } = require('profiler');
const quick = { precision: 0.05, warmupMs: 50, timeLimitMs: 100_000 };
const told = (profile) => ({ ...profile, samples: profile.samples, sites: profile.callSites() });
function mix(x, rounds) {
  for (let round = 0; round < rounds; round++) x = (Math.imul(x, 1103515245) + 12345) | 0;
  return x;
}`;

/** Runs the body of an async function in a process of its own, and gives what it returns. */
async function evaluate<Value = Result>(body: string, env?: NodeJS.ProcessEnv): Promise<Value> {
  const script = `${PRELUDE}\n(async () => {\n${body}\n})().then((value) => console.log(JSON.stringify(value)));`;
  const { stdout, stderr } = await succeeded(
    runNode(['bench.js'], { cwd: linkedProject({ 'bench.js': script }), env }),
  );
  expect(stderr).not.toContain('\x1b');
  return JSON.parse(stdout) as Value;
}

const hitsOf = ({ sites }: Result, text: string) => sites.find((site) => site.text === text)?.hits ?? 0;
const harnessIn = ({ sites }: Result) =>
  sites.filter(({ file, text }) => file.startsWith(projectRoot) || text?.startsWith('sampleBenchmark('));

test('fixes the number of samples with the golden values', () => {
  expect([0.05, 0.02, 0.01].map(samplesForHalfWidth)).toEqual([405, 2451, 9704]);
});

describe.runIf(platformHasAddon)('sampleBenchmark', () => {
  // Each interval misses once in 1e9. Two points are allowed for the clock reads.
  test.each([
    ['sync', '', ''],
    ['async', 'async', 'await null;'],
  ])('finds the shares that a function clocks itself (%s)', async (_, keyword, pause) => {
    const result = await evaluate<Result & { ms: number[]; calls: number; elapsedMs: number }>(`
      const ms = [0, 0];
      let calls = 0;
      const began = performance.now();
      const profile = await sampleBenchmark(${keyword} () => {
        calls++;
        ${pause}
        const first = performance.now();
        const x = mix(calls, 900000);
        const second = performance.now();
        const y = mix(x, 300000);
        ms[0] += second - first;
        ms[1] += performance.now() - second;
        return y;
      }, { ...quick, warmupMs: 0, precision: 0.03 });
      return { elapsedMs: performance.now() - began, ...told(profile), ms, calls };`);
    const { ms, samples, iterations, msPerIteration } = result;
    const [low, high] = clopperPearson(hitsOf(result, 'mix(calls, 900000)'), samples, 1e-9);
    expect(ms[0] / (ms[0] + ms[1])).toSatisfy((share: number) => share > low - 0.02 && share < high + 0.02);
    expect(result).toMatchObject({ iterations: result.calls, timedOut: false });
    expect(samples).toBeGreaterThanOrEqual(samplesForHalfWidth(0.03));
    expect(result.precision).toBeLessThanOrEqual(0.03);
    expect(iterations * msPerIteration).toSatisfy(
      (total: number) => total > (ms[0] + ms[1]) / 2 && total < result.elapsedMs,
    );
    expect(harnessIn(result)).toEqual([]);
  });

  test('keeps the work of a pure function of about 100 ns, and leaves the harness out', async () => {
    const result = await evaluate(
      `return told(await sampleBenchmark(() => mix(7, 100), { ...quick, warmupMs: 300 }));`,
    );
    // A hundred dependent multiplications take no CPU less than this.
    expect(result.msPerIteration).toBeGreaterThan(20e-6);
    expect(hitsOf(result, 'mix(7, 100)') / result.samples).toBeGreaterThan(0.75);
    expect(harnessIn(result)).toEqual([]);
  });

  test('samples nothing of the warm-up, and awaits all of a first call', async () => {
    const [warmed, single] = await evaluate<Result[]>(`
      let calls = 0;
      const warmed = await sampleBenchmark(() => (calls++ === 0 ? mix(1, 5e7) : mix(2, 1000)), quick);
      const once = async () => { await null; return mix(3, 2e8); };
      return [warmed, await sampleBenchmark(once, { warmupMs: 0, timeLimitMs: 1 })].map(told);`);
    expect(hitsOf(warmed, 'mix(1, 5e7)')).toBe(0);
    expect(single.iterations).toBe(1);
    expect(hitsOf(single, 'mix(3, 2e8)')).toBeGreaterThan(20);
  });

  test('counts the time of a builtin, which has no frame of its own', async () => {
    const result = await evaluate(
      `return told(await sampleBenchmark(JSON.parse.bind(null, JSON.stringify(process.versions)), quick));`,
    );
    expect(result.timedOut).toBe(false);
  });

  test("keeps the tiers of its samples, and the pool's work under the function's own call", async () => {
    const { tiers, jobs } = await evaluate<{ tiers: number; jobs: string[] }>(`
      const derive = () => new Promise((done) => require('node:crypto').pbkdf2('a', 'b', 300, 8, 'sha1', done));
      const sum = () => { let all = 0; for (let i = 0; i < 1e5; i++) all += i % 7; return all; };
      const profile = await sampleBenchmark(async () => (await derive(), sum()), quick);
      return {
        tiers: profile.randomSamples({ count: 200 }).filter(({ tier }) => tier).length,
        jobs: profile.pool().sites.map(({ site }) => site?.text),
      };`);
    expect(tiers).toBeGreaterThan(0);
    expect(jobs).toEqual([expect.stringContaining('pbkdf2(')]);
  });

  test('says what it reached at the time limit, and counts waiting in the time of a call', async () => {
    const result = await evaluate(`const wait = () => new Promise((resolve) => setTimeout(resolve, 20));
      return told(await sampleBenchmark(wait, { precision: 0.001, warmupMs: 0, timeLimitMs: 300 }));`);
    expect(result.timedOut).toBe(true);
    expect(result.precision).toBeGreaterThan(0.001);
    expect(result.msPerIteration).toBeGreaterThan(5);
  });

  test('saves its iterations, so that a diff is per iteration', PORTABLE, async () => {
    const { diff, ms, saved, sites } = await evaluate<{
      diff: Diff;
      ms: number[];
      saved: object;
      sites: object;
    }>(`
      const before = await sampleBenchmark(() => mix(1, 100), quick);
      const after = await sampleBenchmark(() => mix(1, 100000), quick);
      after.save('after.prof');
      const ms = [before.msPerIteration, after.msPerIteration];
      return { diff: diffProfiles(before, 'after.prof'), ms, saved: loadProfile('after.prof').callSites(), sites: after.callSites() };`);
    // The clock also ran while the thread waited for a CPU, which a diff leaves out.
    const near = (clockMs: number, { waitingForCpuFraction }: DiffSide) => {
      const value = clockMs * (1 - waitingForCpuFraction);
      return expect.toSatisfy((other: number) => other > value / 3 && other < value * 3) as unknown;
    };
    expect(diff).toMatchObject({
      unit: 'iteration',
      total: { beforeMs: near(ms[0], diff.before), afterMs: near(ms[1], diff.after), change: 'slower' },
    });
    expect(saved).toEqual(sites);
  });

  test('works inside Vitest', async () => {
    const vitest = join(projectRoot, 'node_modules/vitest/vitest.mjs');
    const { stdout } = await succeeded(
      runNode([vitest, 'run', '--root', 'examples/vitest'], { cwd: projectRoot, env: { NO_COLOR: '1' } }),
    );
    expect(stdout).toMatch(/search\.mjs:\d+:\d+/);
  });
});

test('leaves the harness out on a fallback engine too', async () => {
  const body = `return told(await sampleBenchmark(() => mix(7, 10000), { ...quick, precision: 0.1 }));`;
  const result = await evaluate(body, { PROFILER_ENGINE: 'inspector' });
  expect(result.timedOut).toBe(false);
  expect(harnessIn(result)).toEqual([]);
});

test('rejects with the error of the function or of a misuse, and can run again', async () => {
  const messages = await evaluate<string[]>(`
    const short = { warmupMs: 0, timeLimitMs: 20 };
    const messages = [];
    for (const attempt of [
      () => sampleBenchmark(() => { throw new Error('thrown'); }, short),
      () => sampleBenchmark(async () => { throw new Error('rejected'); }, short),
      () => sampleBenchmark(42),
      () => sampleBenchmark(function* () {}),
      () => sampleBenchmark(mix, { precision: 2 }),
      () => sampleBenchmark(mix, { rate: 0 }),
      () => sampleBenchmark(mix, { time: 1 }),
      () => sampleBenchmark(() => sampleBenchmark(mix), short),
      async () => diffProfiles({}, 'a.prof'),
      async () => diffProfiles('a.prof', 'a.prof', { units: { before: 0, after: 1 } }),
      () => sampleBenchmark(mix, short),
    ]) messages.push(await attempt().then(() => 'fine', (error) => error.message));
    return messages;`);
  const expected = [
    'thrown',
    'rejected',
    'must be a function',
    'generator',
    '"precision" must be a number from 0.001 to 0.25',
    '"rate"',
    'no option "time"',
    'Another benchmark',
    '"before" must be a profile',
    '"units" must be',
    'fine',
  ];
  expect(messages).toEqual(expected.map((text) => expect.stringContaining(text) as unknown));
});

test.runIf(platformHasAddon)('plain sampling loads nothing of benchmarks or diffs', async () => {
  const loaded = await evaluate<string[]>(`require('profiler').startSampling().stop().callSites();
    return Object.keys(require.cache);`);
  const ours = loaded
    .filter((path) => path.startsWith(projectRoot))
    .map((path) => path.slice(projectRoot.length));
  expect(ours).toContain('/dist/index.js');
  expect(ours.filter((path) => /\b(bench|diff|ratio|student|gate|multiplicity)/.test(path))).toEqual([]);
});

test.runIf(platformHasAddon)(
  'gives the bytes of a call without the harness, and a gate holds them',
  async () => {
    const { small, none, gate } = await evaluate<{ small: number[]; none: number; gate: object }>(`
    const options = { memory: true, precision: 0.1, warmupMs: 40 };
    const runsOf = async (fn) => {
      const runs = [];
      while (runs.length < 3) runs.push(await sampleBenchmark(fn, options));
      return runs;
    };
    const before = await runsOf(() => new Array(100));
    const after = await runsOf(() => [new Array(100), new Array(400)]);
    // The harness makes a promise and more for each call, and the function makes nothing.
    const ready = Promise.resolve();
    const waiting = await sampleBenchmark(() => ready, options);
    return {
      small: [before[2].bytesPerIteration, ...before[2].bytesPerIterationInterval],
      none: waiting.bytesPerIteration,
      gate: diffProfiles(before, after, { metric: 'allocated', gate: {} }).gate,
    };`);
    // An array of 100 has 848 bytes. Four times the interval's reach is missed less than once in a billion.
    const [bytes, low, high] = small;
    expect(Math.abs(bytes - 848)).toBeLessThan(2 * (high - low));
    expect(high - low).toBeLessThan(848);
    expect(none).toBeLessThan(8);
    expect(gate).toMatchObject({ passed: false, totalFailed: true });
  },
);
