// Counts of samples are compared at seven standard deviations: by chance, once in 10^9 runs of this file.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { PoolAccount } from '../../src/analysis/bottleneck/pool-account';
import { run, runNode, succeeded } from '../support/children';
import { linkedProject, tempFolder } from '../support/folders';
import { indexPath, platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../src/index');

const FAST = { PROFILER_RATE: '10000' };
const programPath = (name: string) => join(__dirname, 'programs', name);

async function record(args: readonly string[], env: NodeJS.ProcessEnv = {}, folder = tempFolder()) {
  const ending = runRegistered(folder, [...NO_EXIT_REPORT, ...args], { env });
  const { stdout } = await succeeded(ending);
  return { stdout, profile: loadProfile(env.PROFILER_OUTPUT ?? (await ending).output) };
}

function compileAddon(output: string, ...extra: string[]) {
  const headers = join(dirname(realpathSync(process.execPath)), '../include/node');
  const flags = ['-shared', '-fPIC', '-pthread', '-I', headers, '-o', output, ...extra];
  return succeeded(run('cc', [programPath('pool-addon.c'), ...flags]));
}

const rowsIn = (pool: PoolAccount | null, name: string) =>
  pool!.sites.filter(({ site }) => site?.function === name && !site.file.startsWith('node:'));

describe.runIf(platformHasAddon)('the thread pool', () => {
  test('two kinds of job get their shares of the CPU, and a job behind them is not blamed', async () => {
    const { stdout, profile } = await record([programPath('pool-shares.cjs')], FAST);
    const clocked = JSON.parse(stdout) as Record<string, number>;
    const pool = profile.pool();
    const [[scrypt], [pbkdf2], [stat]] = ['withScrypt', 'withPbkdf2', 'checkFile'].map((name) =>
      rowsIn(pool, name),
    );
    // The process's clock also has about 1% of other work.
    const allowed = 0.01 + 3.5 / Math.sqrt(10 * pool!.cpuMs);
    const truth = clocked.withScrypt / (clocked.withScrypt + clocked.withPbkdf2);
    expect(Math.abs(scrypt.cpuFraction - truth)).toBeLessThan(allowed);
    expect([scrypt.jobs, pbkdf2.jobs, stat.jobs]).toEqual([20, 20, 2]);
    expect(stat.queuedMs).toBeGreaterThan(pool!.cpuMs / 16);
    expect(Math.max(stat.cpuFraction, stat.queueFraction)).toBeLessThan(0.02);
    expect(profile.bottleneck()?.kind).toBe('pool');

    const { findings } = profile.findings({ clock: 'cpu' });
    const [first, second] = findings.map(({ site }) => site);
    expect([first.function, second.function].sort()).toEqual(['withPbkdf2', 'withScrypt']);
    // The thread's own work is all that would be left of the process's CPU time.
    expect(findings[1].joint.speedupInterval[0]).toBeGreaterThan(5);
    expect(first.kinds.pool).toBeGreaterThan(0.95 * first.hits);
    expect(profile.callSites().every(({ kinds }) => kinds.pool === 0)).toBe(true);
  });

  test('every job of an operation counts for the call that began it, and no other job does', async () => {
    const { profile } = await record(['--expose-gc', programPath('pool-jobs.cjs')]);
    // A slow run of this program looks like a service, whose first jobs would be set apart as start-up.
    const pool = profile.pool({ from: 0 });
    const jobsIn = (name: string) => rowsIn(pool, name).map(({ jobs }) => jobs);
    // Reading 2 MB opens the file, asks for its size, reads four pieces and closes it. Node 26 does the
    // first two in one job.
    const [reads] = jobsIn('readWithCallback');
    expect([6, 7]).toContain(reads);
    expect(jobsIn('readWithThen')).toEqual([reads]);
    // Two tries fail on the way up, and three succeed on the way down.
    expect(jobsIn('makeFolders')).toEqual([5]);
    // The size of a piece depends on Node, and is under 1 MB.
    expect(jobsIn('gzip')[0]).toBeGreaterThan(2);
    expect(['lookUp', 'derive', 'statThenPipe', 'collectInFlight'].map(jobsIn)).toEqual([[1], [1], [1], [3]]);
    // In a flood, one operation in 32 is followed. Reading a small file takes up to four jobs.
    for (const name of ['access', 'stat', 'look'])
      expect(Math.abs(jobsIn(name)[0] - 5000)).toBeLessThan(2800);
    const [small] = rowsIn(pool, 'readSmall');
    expect(small.jobs).toBeGreaterThan(500);
    expect(small.jobs).toBeLessThan(18_000);
    expect(pool!.sites.filter(({ site }) => site?.file.startsWith('node:internal/fs/read'))).toEqual([]);
    expect(rowsIn(pool, 'look')[0].skippedJobs).toBeGreaterThan(0);
    expect(pool!.sites.filter(({ site }) => site === null)).toEqual([]);
  });

  test("an addon's own thread counts for its job, and a cancelled job never runs", async () => {
    const folder = tempFolder({
      // As bcrypt does, this first asks Node for a salt.
      'node_modules/salted/index.js': `module.exports = (burn) =>
        new Promise((done) => require('node:crypto').randomBytes(8, () => done(burn(20))));`,
      'main.cjs': `const burn = require('./addon.node');
        const throughPackage = () => require('salted')(burn);
        throughPackage().then(throughPackage);
        const [long, short, cancelled] = [function long() { return burn(300); }, function short() { return burn(100); },
          function cancelled() { return burn(9000, true); }];
        Promise.all([long(), short(), cancelled()]).then(console.log);`,
    });
    await compileAddon(join(folder, 'addon.node'));
    const { stdout, profile } = await record(['main.cjs'], { ...FAST, UV_THREADPOOL_SIZE: '1' }, folder);
    expect(stdout).toBe('[ false, false, true ]\n');
    const [[long], [short], [cancelled]] = ['long', 'short', 'cancelled'].map((name) =>
      rowsIn(profile.pool(), name),
    );
    expect(Math.abs(long.cpuMs - 300)).toBeLessThan(40);
    expect(Math.abs(short.cpuMs - 100)).toBeLessThan(24);
    expect(rowsIn(profile.pool(), 'throughPackage')).toMatchObject([{ jobs: 4 }]);
    expect(cancelled).toMatchObject({ jobs: 1, runningMs: 0, cpuMs: 0 });
  });

  test("a job may load a library that waits for a thread, while it holds the loader's lock", async () => {
    const folder = tempFolder({ 'main.cjs': `require('./addon.node')(1).then(console.log);` });
    const library = join(folder, 'library.so');
    await Promise.all([compileAddon(join(folder, 'addon.node')), compileAddon(library, '-DAT_LOAD')]);
    const { stdout, profile } = await record(['main.cjs'], { LOAD_IN_JOB: library }, folder);
    expect([stdout, profile.pool()?.jobs]).toEqual(['false\n', 1]);
  });

  test('the program can still set the size of the pool', async () => {
    const program = `const { readdirSync, stat } = require('node:fs');
      const threads = () => readdirSync('/proc/self/task').length;
      const before = threads();
      process.env.UV_THREADPOOL_SIZE = '9';
      stat('.', () => console.log(threads() - before));`;
    const { stdout, profile } = await record(['-e', program]);
    expect([stdout, profile.pool()?.jobs]).toEqual(['9\n', 1]);
  });

  test('a job that outlasts its rotated file keeps its stack in the next', async () => {
    const folder = tempFolder();
    const program = `const again = (left) => require('node:crypto').pbkdf2('a', 'b', 200_000, 64, 'sha512',
      () => performance.now() < 2300 && again()); again();`;
    const env = { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: join(folder, 'profiles') };
    const { profile } = await record(['-e', program], env, folder);
    expect(profile.pool()!.sites.map(({ site }) => site?.function)).toEqual(['again']);
    // One job ran after another, so there is as much running time as there is time, wherever a range is cut.
    expect(profile.pool({ from: 0.6, to: 1.6 })!.runningMs).toBeGreaterThan(500);
    expect(profile.pool({ from: 0.6, to: 1.6 })!.runningMs).toBeLessThan(1300);
  });

  test('samplers and workers may end while their jobs are queued and running', async () => {
    const cwd = linkedProject({
      'main.cjs': `const { startSampling, withLabels } = require('profiler');
        const { Worker, isMainThread, parentPort } = require('node:worker_threads');
        const derive = () => new Promise((done) => require('node:crypto').pbkdf2('a', 'b', 20_000, 8, 'sha1', done));
        (async () => {
          const jobs = [];
          for (let round = 0; round < 3; round++) {
            const sampler = startSampling();
            jobs.push(...Array.from({ length: 8 }, derive));
            if (!isMainThread) return parentPort.postMessage('queued');
            await jobs.at(-8);
            sampler.stop();
          }
          await new Promise((done) => { const worker = new Worker(__filename).on('message', () => done(worker.terminate())); });
          await Promise.all(jobs);
          const sampler = startSampling();
          await Promise.all(['a', 'a', 'b'].map((user) => withLabels({ user }, derive)));
          const profile = sampler.stop();
          console.log(profile.pool().jobs, profile.pool({ label: ['user=a'] }).jobs);
        })();`,
    });
    expect((await succeeded(runNode(['main.cjs'], { cwd }))).stdout).toBe('3 2\n');
  });
});
