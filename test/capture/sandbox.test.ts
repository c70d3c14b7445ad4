// Runs the engine under gVisor, whose CPU clock moves in steps of 10 ms and whose signals come late.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { hasCoarseClock } from '../../src/profile/timing';
import { run, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { cliPath, platformHasAddon, registerPath } from '../support/paths';
import { hitsIn, NO_EXIT_REPORT, reportOf, runRegistered } from '../support/reports';
import { canRun, isAllowed } from '../support/tools';
import { busyFunction, busyProgram, expectSampledNatively } from '../support/workloads';

const SANDBOX = ['--rootless', '--network=none', '--ignore-cgroups', 'do', '--force-overlay=false'];
const canSandbox =
  platformHasAddon &&
  canRun('runsc', '--version') &&
  isAllowed('start a sandbox of gVisor', spawnSync('runsc', [...SANDBOX, 'true']).status === 0);

/** The rest allows for the handler's own time, and for instants that are missed just before a wait. */
const LEAST_KEPT = 0.6;

const FILES = {
  'app.js': `${busyFunction('compute')}
    const cell = new Int32Array(new SharedArrayBuffer(4));
    function block() { Atomics.wait(cell, 0, 0, 150); }
    const kept = [];
    function allocate() { for (let i = 0; i < 200; i++) kept.push(new Array(1e4).fill(i)); }
    allocate();
    const { stat } = require('fs');
    const statOften = (left) => left > 0 && stat('.', () => statOften(left - 1));
    statOften(100);
    let computingMs = 0;
    for (const start = performance.now(); performance.now() - start < 2200; block()) {
      computingMs -= performance.now();
      compute();
      computingMs += performance.now();
    }
    require('fs').writeFileSync('computing-ms', String(computingMs));`,
  'stuck.js': `${busyFunction('spin')} require('fs').writeFileSync('ready', ''); for (;;) spin();`,
  'run.sh': `set -e
    PROFILER_ROTATE=1s PROFILER_OUTPUT=parts PROFILER_MEMORY=1 node --require "$REGISTER" app.js
    PROFILER_MODE=standby node --require "$REGISTER" stuck.js &
    while ! test -e ready; do sleep 0.1; done
    node --require "$UNREPORTED" "$CLI" attach $! --for 1s -o attached.prof
    node stranger.js "$(grep -h profiler@ /proc/$!/task/*/comm)" > stranger.txt
    kill -KILL $!
    node -e 'setTimeout(() => {}, 60000)' &
    node "$CLI" attach $! --inject 2> inject.txt || kill -KILL $!`,
  'stranger.js': `const { connectToListener } = require(${JSON.stringify(join(dirname(registerPath), 'attach/address'))});
    process.setuid(1234);
    const socket = connectToListener(process.argv[2]);
    socket.once('data', () => socket.write('profiler 1 1000000 100 wall 1 abc\\n')).pipe(process.stdout);`,
};

function expectMarked(path: string): void {
  const report = reportOf(path, { metric: 'time' });
  expect(report).toMatchObject({
    engine: 'native',
    approximate: true,
    cpu: null,
    cost: null,
    bottleneck: null,
  });
  expect(report.notices).toContainEqual({
    code: 'timing',
    message: expect.stringMatching(/CPU clock moves in steps of \d+(\.0)? ms/) as string,
  });
}

describe.runIf(canSandbox)('under gVisor', () => {
  let folder: string;
  beforeAll(async () => {
    folder = makeFolder(FILES);
    const env = { REGISTER: registerPath, CLI: cliPath, UNREPORTED: NO_EXIT_REPORT[1] };
    await succeeded(run('runsc', [...SANDBOX, '--cwd', folder, 'sh', 'run.sh'], { env, timeoutMs: 170_000 }));
  }, 180_000);
  afterAll(() => removeFolder(folder));

  test('each rotated file is marked approximate, and has no CPU time', () => {
    const parts = readdirSync(join(folder, 'parts')).filter((name) => name.endsWith('.prof'));
    expect(parts.length).toBeGreaterThan(1);
    for (const name of parts) expectMarked(join(folder, 'parts', name));
  });

  test('running code keeps its samples, though their signals come late', () => {
    const report = reportOf(join(folder, 'parts'), { metric: 'time' });
    expectSampledNatively(report, 'compute', 'block');
    // Only on a crowded machine are signals so late that instants are dropped. A Poisson count falls 6 deviations
    // below its mean less than once in 10^9 runs.
    const { dropped } = (report as unknown as { instants: { dropped: number } }).instants;
    const due = LEAST_KEPT * Number(readFileSync(join(folder, 'computing-ms'), 'utf8'));
    expect(hitsIn(report, 'compute') + dropped).toBeGreaterThan(due - 6 * Math.sqrt(due));
  });

  test("the pool's brief jobs use no more CPU than the time that they run", () => {
    const { pool } = reportOf(join(folder, 'parts'), { metric: 'time' }) as unknown as {
      pool: { cpuMs: number; runningMs: number };
    };
    // The samples are a Poisson count, which passes this bound less than once in 10^8 runs.
    expect(pool.cpuMs).toBeLessThan(pool.runningMs + 6 * Math.sqrt(pool.runningMs) + 10);
  });

  test('bytes are not approximate', () => {
    const report = reportOf(join(folder, 'parts'), { metric: 'allocated' });
    expect(report).toMatchObject({ approximate: false });
    expectSampledNatively(report, 'allocate');
  });

  test('a process in standby can be attached to', () => {
    expectMarked(join(folder, 'attached.prof'));
    expectSampledNatively(reportOf(join(folder, 'attached.prof')), 'spin');
  });

  test('injecting is refused, with the reason', () => {
    expect(readFileSync(join(folder, 'inject.txt'), 'utf8')).toMatch(/in a sandbox .* It was sent no signal/);
  });

  test('another user is refused, though SO_PEERCRED does not tell who it is', () => {
    expect(readFileSync(join(folder, 'stranger.txt'), 'utf8')).toMatch(
      /^(profiler 1 ready\n)?profiler 1 user\n$/,
    );
  });
});

test.runIf(platformHasAddon)("a kernel's own CPU clock is found to be smooth", async () => {
  const folder = tempFolder({ 'app.js': busyProgram('work') });
  const { output } = await runRegistered(folder, [...NO_EXIT_REPORT, 'app.js'], {
    env: { PROFILER_ENGINE: 'native' },
  });
  const [stream] = loadProfileData([output]).streams;
  expect(stream.timing).toBeDefined();
  expect(hasCoarseClock(stream)).toBe(false);
});
