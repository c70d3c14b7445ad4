import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { run, runCli, runNode, succeeded } from '../support/children';
import { linkedProject, tempFolder } from '../support/folders';
import { permissionFlag, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { hitsIn, readReport, runRegistered } from '../support/reports';
import { busyProgram, expectSampledNatively } from '../support/workloads';

const imports = `const { Worker, SHARE_ENV } = require('node:worker_threads');
  const { execSync, fork, spawn, spawnSync } = require('node:child_process');
  const file = (name) => require('node:path').join(__dirname, name);\n`;

const streamsIn = (path: string) => readFileSync(path, 'latin1').match(/\{"engine":.*?\}/g) ?? [];

const launchers = {
  '--require': (cwd: string) =>
    runNode(['--require', 'profiler/register', 'app.js'], { cwd, env: { PROFILER_OUTPUT: 'out.prof' } }),
  '--import': (cwd: string) =>
    runNode(['--import=profiler/register', 'app.js'], { cwd, env: { PROFILER_OUTPUT: 'out.prof' } }),
  NODE_OPTIONS: (cwd: string) =>
    runNode(['app.js'], { cwd, env: { PROFILER_OUTPUT: 'out.prof', NODE_OPTIONS: '-r profiler/register' } }),
  'profiler run': (cwd: string) => runCli(['run', '-o', 'out.prof', 'app.js'], { cwd }),
};

describe.each(Object.entries(launchers))('under %s', (_, launch) => {
  /** Each way runs its own function, from a folder where `profiler` does not resolve. Each must be sampled once. */
  async function expectAllFollowed(ways: Record<string, string>): Promise<void> {
    const names = Object.keys(ways);
    const folder = linkedProject({
      ...Object.fromEntries(names.map((name) => [`${name}.js`, busyProgram(name)])),
      'app.js': `${imports}process.chdir(${JSON.stringify(tempFolder())});
        ${names.map((name) => `{ const script = file('${name}.js'); ${ways[name]}; }`).join('\n')}`,
    });
    const { stderr } = await succeeded(launch(folder));
    expectSampledNatively(await readReport(join(folder, 'out.prof')), ...names);
    expect(streamsIn(join(folder, 'out.prof'))).toHaveLength(names.length + 1);
    expect(stderr.match(/holds source text/g)).toHaveLength(1);
  }

  test('workers are followed', () =>
    expectAllFollowed({
      plain: 'new Worker(script)',
      evaluated: 'new Worker(`require(${JSON.stringify(script)})`, { eval: true })',
      ownFlags: 'new Worker(script, { execArgv: [] })',
      ownVariables: 'new Worker(script, { env: {} })',
      ownBoth: 'new Worker(script, { env: {}, execArgv: [] })',
      sharedVariables: 'new Worker(script, { env: SHARE_ENV })',
    }));

  test('child processes are followed', () =>
    expectAllFollowed({
      forked: 'fork(script)',
      ownVariables: 'fork(script, { env: {} })',
      ownOptions: `spawn('node', [script], { env: { ...process.env, NODE_OPTIONS: '--no-warnings' } })`,
      onlyOptions: 'fork(script, { env: { NODE_OPTIONS: process.env.NODE_OPTIONS } })',
      waitedFor: 'spawnSync(process.execPath, [script])',
      throughShell: 'execSync(`node "${script}"`)',
    }));
});

test("the stub's frames are the profiler's own, and not the program's", async () => {
  // Loading the package goes through this hook, so the child is sampled for a while under the stub.
  const folder = tempFolder({
    'slow.js': `const Module = require('node:module');
      const { _load } = Module;
      Module._load = function (name, ...rest) {
        const loaded = _load.call(this, name, ...rest);
        if (name.endsWith('register.js')) { ${busyProgram('underStub')} }
        return loaded;
      };`,
    'child.js': '',
    'app.js': `${imports}fork('child.js', { env: { NODE_OPTIONS: '-r ./slow.js' } });`,
  });
  const { output } = await runRegistered(folder, ['app.js']);
  const { stdout } = await succeeded(runCli(['export', output, '--format', 'folded']));
  expect(stdout).toMatch(/profiler:modes\/profiler-stub\.js.*underStub/);
  expect(stdout).not.toMatch(/profiler-stub-\w+\.cjs/);
});

test('a worker or child with its own variables sees only those', async () => {
  const folder = tempFolder({
    'show.js': 'console.log(JSON.stringify(process.env), process.execArgv)',
    'app.js': `${imports}class Mine extends Worker {}
      const worker = new Mine('./show.js', { env: { A: '1' }, execArgv: [] });
      console.log(worker instanceof Mine, worker instanceof Worker);
      worker.on('exit', () => fork('show.js', { env: { B: 'x=y', NODE_OPTIONS: '--no-warnings' } }));`,
  });
  const { stdout, output } = await runRegistered(folder, ['app.js']);
  expect(stdout).toBe((await succeeded(runNode(['app.js'], { cwd: folder }))).stdout);
  expect(streamsIn(output)).toHaveLength(3);
});

test('cluster workers, and their own workers, are followed', async () => {
  const folder = tempFolder({
    'thread.js': busyProgram('inThread'),
    'app.js': `${imports}const cluster = require('node:cluster');
      if (cluster.isPrimary) { cluster.fork({ ROLE: 'a' }); cluster.fork({ ROLE: 'b' }); }
      else if (process.env.ROLE === 'a') { ${busyProgram('inFirst')} process.disconnect(); }
      else { ${busyProgram('inSecond')} new Worker('./thread.js').on('exit', () => process.disconnect()); }`,
  });
  const { output } = await runRegistered(folder, ['app.js']);
  expectSampledNatively(await readReport(output), 'inFirst', 'inSecond', 'inThread');
  expect(streamsIn(output)).toHaveLength(4);
});

test.runIf(platformHasAddon).each(['worker.terminate()', 'process.exit()'])(
  "%s keeps a busy worker's samples",
  async (ending) => {
    const folder = tempFolder({
      'thread.js': `${busyProgram('inThread')}require('node:worker_threads').parentPort.postMessage(0); for (;;);`,
      'app.js': `${imports}const worker = new Worker('./thread.js').on('message', () => ${ending});`,
    });
    const { code, output } = await runRegistered(folder, ['app.js']);
    expect(code).toBe(0);
    expectSampledNatively(await readReport(output), 'inThread');
  },
);

test("Node's thread for loader hooks is not sampled", async () => {
  const folder = tempFolder({
    'app.mjs': `import { register } from 'node:module'; register('data:text/javascript,'); await import('./work.cjs');`,
    'work.cjs': busyProgram('work'),
  });
  const { output } = await runRegistered(folder, ['app.mjs']);
  expectSampledNatively(await readReport(output), 'work');
  expect(streamsIn(output)).toHaveLength(1);
});

describe('npm run is followed, and npm itself is not sampled,', () => {
  const files = {
    'package.json': JSON.stringify({ scripts: { prego: 'node first.js', go: 'node second.js' } }),
    'first.js': busyProgram('first'),
    'second.js': busyProgram('second'),
  };
  const npmRun = ['run', '--silent', '--no-update-notifier', 'go'];
  const env = { NODE_OPTIONS: `--require "${registerPath}"`, PROFILER_OUTPUT: 'out.prof' };

  test.each([
    ['by profiler run', (cwd: string) => runCli(['run', '-o', 'out.prof', '--', 'npm', ...npmRun], { cwd })],
    ['by NODE_OPTIONS', (cwd: string) => run('npm', npmRun, { cwd, env })],
  ])('%s', async (_, launch) => {
    const folder = tempFolder(files);
    const { stderr } = await succeeded(launch(folder));
    expectSampledNatively(await readReport(join(folder, 'out.prof')), 'first', 'second');
    expect(streamsIn(join(folder, 'out.prof'))).toHaveLength(2);
    expect(stderr).toMatch(/second\.js:\d+/);
  });
});

test('paths may hold spaces and quotes', async () => {
  const folder = tempFolder({ 'app.js': `${imports}fork('child.js');`, 'child.js': busyProgram('inChild') });
  const home = join(folder, 'my "own" tools');
  cpSync(join(projectRoot, 'dist'), join(home, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'prebuilds']) symlinkSync(join(projectRoot, name), join(home, name));
  const env = { PROFILER_OUTPUT: 'my "own" run.prof' };
  await succeeded(runNode(['-r', join(home, 'dist/register.js'), 'app.js'], { cwd: folder, env }));
  expectSampledNatively(await readReport(join(folder, env.PROFILER_OUTPUT)), 'inChild');
});

test('a child that is given another output begins its own run', async () => {
  const folder = tempFolder({
    'app.js': `${imports}fork('child.js', { env: { ...process.env, PROFILER_OUTPUT: 'child.prof' } });`,
    'child.js': busyProgram('inChild'),
  });
  const { output } = await runRegistered(folder, ['app.js']);
  expectSampledNatively(await readReport(join(folder, 'child.prof')), 'inChild');
  expect(streamsIn(output)).toHaveLength(1);
});

test('workers of an unsampled thread each get a file', async () => {
  const folder = tempFolder({
    'app.js': `${imports}for (const _ of [1, 2]) new Worker('./thread.js', { execArgv: ['-r', process.argv[2]] });`,
    'thread.js': busyProgram('inThread'),
  });
  await succeeded(runNode(['app.js', registerPath], { cwd: folder, env: { PROFILER_OUTPUT: 'out.prof' } }));
  const profiles = readdirSync(folder).filter((name) => name.endsWith('.prof'));
  expect(profiles.sort()).toEqual(['out-thread1.prof', 'out-thread2.prof']);
  expectSampledNatively(await readReport(join(folder, profiles[0])), 'inThread');
});

test('a child under the permission model is left alone', async () => {
  const folder = tempFolder({
    'app.js': `${imports}spawn(process.execPath, ['${permissionFlag}', '-p', '6 * 7'], { stdio: 'inherit' });`,
  });
  expect((await runRegistered(folder, ['app.js'])).stdout).toBe('42\n');
});

describe('a child that outlives the root', () => {
  async function startLingering(): Promise<{
    folder: string;
    output: string;
    finish: () => Promise<unknown>;
  }> {
    const folder = tempFolder({
      'app.js': `${imports}const child = fork('late.js', { stdio: ['ignore', 'ignore', 'ignore', 'ipc'], detached: true });
        child.on('message', () => { child.disconnect(); child.unref(); });`,
      'late.js': `const fs = require('node:fs');
        process.send(process.pid);
        setTimeout(process.exit, 100_000).unref();
        const poll = setInterval(() => {
          if (!fs.existsSync('go')) return;
          ${busyProgram('late')}
          const { reallyExit } = process;
          process.reallyExit = (code) => { fs.writeFileSync('gone', ''); reallyExit(code); };
          process.exit();
        }, 20);`,
      'next.js': busyProgram('next'),
    });
    const { output } = await runRegistered(folder, ['app.js']);
    const finish = () => {
      writeFileSync(join(folder, 'go'), '');
      return vi.waitUntil(() => existsSync(join(folder, 'gone')), { timeout: 60_000 });
    };
    return { folder, output, finish };
  }

  test('adds its samples to the file', async () => {
    const { output, finish } = await startLingering();
    await finish();
    expectSampledNatively(await readReport(output), 'late');
  });

  test("does not spoil the next run's file", async () => {
    const { folder, output, finish } = await startLingering();
    await runRegistered(folder, ['next.js']);
    await finish();
    const report = await readReport(output);
    expectSampledNatively(report, 'next');
    expect(hitsIn(report, 'late')).toBe(0);
  });
});
