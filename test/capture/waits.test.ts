// Counts are compared at seven standard deviations: by chance, once in 10^9 runs of this file.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SampleKind, ThreadState } from '../../src/profile/records';
import { startTarget, until } from '../attach/support';
import { run, runCli, runNode, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { isEarlyRelease, platformHasAddon, registerPath } from '../support/paths';
import { hitsIn, readReport } from '../support/reports';
import { readSamples, runProgram, weightOf } from './stacks';

interface Printed {
  readonly outcomes: Record<string, string>;
  readonly millis: Record<string, number>;
}

const SAMPLES_PER_MILLI = 10;
const WAIT_MILLIS = 60;
const nodeMajor = Number(process.versions.node.split('.')[0]);

describe.runIf(platformHasAddon)('a wait in an addon', () => {
  let folder: string;
  let unsampled: Printed;

  async function buildAddon(name: string, flags: string[]): Promise<void> {
    const headers = join(dirname(realpathSync(process.execPath)), '../include/node');
    const source = join(__dirname, 'programs/waits.c');
    const common = ['-shared', '-fPIC', '-pthread', '-I', headers, '-o', join(folder, `${name}.node`)];
    await succeeded(run('cc', [source, ...common, ...flags, '-ldl']));
  }
  const waitEachWay = (addon: string, arrangement: string) =>
    runProgram<Printed>('waits.cjs', [join(folder, `${addon}.node`), arrangement]);

  beforeAll(async () => {
    folder = makeFolder({});
    await buildAddon('lazy', ['-Wl,-z,lazy']);
    await buildAddon('hardened', ['-O2', '-D_FORTIFY_SOURCE=2', '-fno-plt', '-Wl,-z,now,-z,relro']);
    const plain = runNode([join(__dirname, 'programs/waits.cjs'), join(folder, 'lazy.node'), 'unsampled']);
    unsampled = JSON.parse((await succeeded(plain)).stdout) as Printed;
  });
  afterAll(() => removeFolder(folder));

  test.each([
    ['lazy', 'loaded first'],
    ['hardened', 'loaded first'],
    ['lazy', 'loaded later'],
    ['hardened', 'on the spare signal'],
    ['hardened', 'in a worker'],
  ])('ends as it does unsampled, and is charged to its call: %s, %s', async (addon, arrangement) => {
    const { printed, folder: cwd } = await waitEachWay(addon, arrangement);
    expect(printed.outcomes).toEqual(unsampled.outcomes);
    expect(printed.outcomes).toMatchObject({
      Usleep: '0 , lasted',
      Interrupted: '-1 Interrupted system call, lasted',
    });

    const samples = readSamples(join(cwd, 'out.prof'));
    for (const way of Object.keys(printed.millis)) {
      const inWay = samples.filter(({ frames }) => frames().some(({ name }) => name === `in${way}`));
      const blocked = weightOf(inWay.filter(({ state }) => state === ThreadState.blocked));
      const [least, most] = [0.8 * WAIT_MILLIS, printed.millis[way]].map((ms) => ms * SAMPLES_PER_MILLI);
      expect(blocked, way).toBeGreaterThan(least - 7 * Math.sqrt(least));
      expect(weightOf(inWay), way).toBeLessThan(most + 7 * Math.sqrt(most));
    }
    expect(weightOf(samples.filter(({ kind }) => kind === SampleKind.dropped))).toBe(0);
  });

  function startSleeper(env: NodeJS.ProcessEnv) {
    const source = `
      const { sleepForever } = require(${JSON.stringify(join(folder, 'lazy.node'))});
      function nap() { require('node:fs').writeSync(1, 'ready'); sleepForever(); }
      nap();`;
    return startTarget(process.execPath, ['--require', registerPath, '-e', source], { env });
  }

  test('that never ends can be attached to, twice, and goes on', async () => {
    const target = await startSleeper({ PROFILER_MODE: 'standby' });
    for (const name of ['first.prof', 'second.prof']) {
      const output = join(target.folder, name);
      await succeeded(runCli(['attach', target.pid, '--for', '500ms', '-o', output]));
      expect(hitsIn(await readReport(output), 'nap')).toBeGreaterThan(200);
    }
    expect(target.process.exitCode).toBeNull();
  });

  test('that never ends is in the profile of a process that is killed', async () => {
    const target = await startSleeper({ PROFILER_OUTPUT: 'out.prof' });
    const output = join(target.folder, 'out.prof');
    const inNap = () =>
      weightOf(readSamples(output).filter(({ frames }) => frames().some(({ name }) => name === 'nap')));
    await until(() => statSync(output).size > 1000 && inNap() > 500);
    target.process.kill('SIGKILL');
    expect(await target.ended).toMatchObject({ signal: 'SIGKILL' });
    expect(inNap()).toBeGreaterThan(500);
  });

  test('that never ends does not hold up rotation', async () => {
    const output = tempFolder();
    const env = { PROFILER_MODE: 'continuous', PROFILER_OUTPUT: output, PROFILER_ROTATE: '1s' };
    const target = await startSleeper(env);
    await until(() => readdirSync(output).length >= 4);
    expect(hitsIn(await readReport(join(output, readdirSync(output).sort()[2])), 'nap')).toBeGreaterThan(0);
    expect(target.process.exitCode).toBeNull();
  });
});

describe.runIf(platformHasAddon && nodeMajor >= 22 && !isEarlyRelease(22, 14))(
  'on a Node that has them',
  () => {
    test.each(['run', 'continuous'])("SQLite's busy timeout lasts in %s mode", async (mode) => {
      const cwd = tempFolder({
        'app.js': `
        const { DatabaseSync } = require('node:sqlite');
        const [holder, writer] = [new DatabaseSync('db'), new DatabaseSync('db')];
        holder.exec('create table t (x); begin exclusive');
        writer.exec('pragma busy_timeout = 800');
        const start = performance.now();
        try { writer.exec('insert into t values (1)'); } catch { console.log(performance.now() - start >= 800); }`,
      });
      const env = mode === 'run' ? {} : { PROFILER_MODE: mode };
      const { stdout } = await succeeded(runNode(['--require', registerPath, 'app.js'], { cwd, env }));
      expect(stdout).toBe('true\n');
    });

    test("an idle loop keeps the thread's own signal mask", async () => {
      const source = `
      process.on('SIGUSR2', () => process.exit(0));
      setInterval(() => {}, 1e6);
      setTimeout(() => console.log('ready'));`;
      const args = ['--disable-sigusr1', '--require', registerPath, '-e', source];
      const target = await startTarget(process.execPath, args);
      await until(() => isAsleep(target.pid));
      target.process.kill('SIGUSR1');
      target.process.kill('SIGUSR2');
      expect(await target.ended).toMatchObject({ code: 0, signal: null });
    });
  },
);

function isAsleep(pid: string): boolean {
  return /\) S /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
}
