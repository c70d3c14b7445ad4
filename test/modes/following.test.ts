// Following a child or a worker is never why it fails, or why it behaves differently.
import { chmodSync, cpSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type ChildOptions, run, runCli, runNode, succeeded } from '../support/children';
import { type Files, linkedProject, tempFolder } from '../support/folders';
import {
  isEarlyRelease,
  permissionFlag,
  platformHasAddon,
  projectRoot,
  registerPath,
} from '../support/paths';
import { NO_EXIT_REPORT, readReport, runRegistered } from '../support/reports';
import { busyProgram, expectSampledNatively } from '../support/workloads';

const imports = `const { Worker, SHARE_ENV } = require('node:worker_threads');
  const { execFileSync, execSync, fork, spawn, spawnSync } = require('node:child_process');
  const { once } = require('node:events');
  const fs = require('node:fs');
  const file = (name) => require('node:path').join(__dirname, name);
  const ended = async (started) => console.log('ended', (await once(started, 'exit'))[0]);
  const inherit = { stdio: 'inherit' };\n`;

/** A program whose statements may wait. */
const program = (body: string) => `${imports}(async () => { ${body} })();`;

/** Source that prints at once, also from a worker. */
const print = (values: string) => `require('node:fs').writeSync(1, JSON.stringify([${values}]) + '\\n');`;

const MODES = platformHasAddon ? ['run', 'continuous', 'standby', 'off'] : ['run', 'off'];

/** A project with a copy of the package, which the program may move or delete. */
function installedProject(files: Files): string {
  const folder = tempFolder(files);
  const home = join(folder, 'node_modules/profiler');
  for (const part of ['dist', 'package.json'])
    cpSync(join(projectRoot, part), join(home, part), { recursive: true });
  for (const part of ['node_modules', 'prebuilds']) symlinkSync(join(projectRoot, part), join(home, part));
  return folder;
}

/** The notices about children and workers in the report of a file, or of a folder of them. */
async function noticesIn(path: string): Promise<string[]> {
  const notices = (await readReport(path)).notices as { message: string }[];
  return notices.map(({ message }) => message).filter((message) => message.includes('not sampled'));
}

/** Runs Node with and without `register`, expects the same stdout, and returns the profile's path. */
async function expectUnchanged(folder: string, args: string[], options: ChildOptions = {}): Promise<string> {
  const env = { PROFILER_OUTPUT: join(folder, 'out.prof'), ...options.env };
  const plain = await succeeded(runNode(args, { cwd: folder, env }));
  const sampled = await succeeded(runRegistered(folder, args, { env }));
  expect(plain.stdout).not.toBe('');
  expect(sampled.stdout).toBe(plain.stdout);
  return env.PROFILER_OUTPUT;
}

describe('nothing that we add can be seen', () => {
  const show = print('Object.entries(process.env).sort(), process.execArgv');
  const files = {
    'show.js': show,
    'nest.js': program(`${show} await ended(new Worker(file('show.js'))); await ended(fork('show.js'));`),
    'app.js': program(`${show}
      await ended(new Worker('./nest.js'));
      await ended(new Worker('./show.js', { env: SHARE_ENV }));
      await ended(fork('nest.js'));
      spawnSync(process.execPath, ['show.js'], { ...inherit, env: {} });
      execSync('node show.js', inherit);
      execFileSync('env', { ...inherit, env: { ONLY: 'this' } });`),
  };

  test.each([undefined, '', '--no-warnings  --title "a b"'])(
    'with NODE_OPTIONS of %j',
    async (NODE_OPTIONS) => {
      const args = ['--max-old-space-size=512', '--pending-deprecation', '--throw-deprecation', 'app.js'];
      const output = await expectUnchanged(tempFolder(files), args, { env: { NODE_OPTIONS } });
      expect((await readReport(output)).threads).toHaveLength(10);
    },
  );

  test('when NODE_OPTIONS loads register', async () => {
    const cwd = linkedProject({ 'app.js': print('process.env.NODE_OPTIONS') });
    const env = { NODE_OPTIONS: `-r profiler/register --no-warnings --require "${registerPath}"` };
    expect((await succeeded(runNode(['app.js'], { cwd, env }))).stdout).toBe('["--no-warnings"]\n');
  });
});

describe('a tool that merges repeated flags in NODE_OPTIONS runs both preloads', () => {
  const files = {
    'their tools/first.cjs': 'globalThis.theirs = true;',
    'child.js': busyProgram('inChild') + print('globalThis.theirs'),
    // As Next.js 15 does, it keeps one value for each flag.
    'tool.js': program(`const flags = new Map();
      for (const [, flag, value] of process.env.NODE_OPTIONS.matchAll(/(-[-\\w]+)[= ]("[^"]*"|\\S+)/g))
        flags.set(flag, [...(flags.get(flag) ?? []), value.replaceAll('"', '')]);
      const rebuilt = [...flags].map(([flag, values]) => flag + ' ' + JSON.stringify(values.join(' ')));
      await ended(fork('child.js', { env: { ...process.env, NODE_OPTIONS: rebuilt.join(' ') } }));`),
  };

  test.each(['--require ', '--require=', '-r ', '--import '])('with %s', async (flag) => {
    const cwd = tempFolder(files);
    const env = { NODE_OPTIONS: `${flag}"./their tools/first.cjs"` };
    const command = ['run', '-o', 'out.prof', '--', 'sh', '-c', 'node tool.js'];
    expect((await succeeded(runCli(command, { cwd, env }))).stdout).toBe('[true]\nended 0\n');
    expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'inChild');
  });
});

describe.each(MODES)('in %s mode,', (mode) => {
  const env = { PROFILER_MODE: mode, PROFILER_OUTPUT: 'out' };
  const writes = mode === 'run' || mode === 'continuous';

  test.each(['--require', '--import'])(
    'workers run after %s, V8 flags and a change of folder',
    async (flag) => {
      const cwd = linkedProject({
        'thread.js':
          busyProgram('inThread') + print('typeof gc, Error.stackTraceLimit, process.noDeprecation'),
        'app.js': program(`const early = new Worker(file('thread.js'));
        process.chdir('/');
        await ended(early);
        await ended(new Worker(file('thread.js'), { env: {} }));`),
      });
      const flags = ['--max-old-space-size=512', '--title', 'x', '--expose-gc', '--stack-trace-limit=7'];
      const args = [...flags, flag, 'profiler/register', '--no-deprecation', 'app.js'];
      const { stdout } = await succeeded(runNode(args, { cwd, env }));
      expect(stdout).toBe('["function",7,true]\nended 0\n'.repeat(2));
      if (writes) expectSampledNatively(await readReport(join(cwd, 'out')), 'inThread');
    },
  );

  test.each([
    ['a flag', ['-r', 'profiler/register', 'app.js'], undefined],
    ['NODE_OPTIONS', ['app.js'], '--require profiler/register'],
    ['profiler run', ['node_modules/profiler/dist/cli/main.js', 'run', 'app.js'], undefined],
  ])('all runs after the package that %s loaded is renamed', async (_, args, NODE_OPTIONS) => {
    const cwd = installedProject({
      'child.js': print('"ran"'),
      'app.js': program(`const cluster = require('node:cluster');
        if (cluster.isWorker) return process.disconnect();
        const shell = spawn('sh', ['-c', 'read line; node child.js'], { stdio: ['pipe', 'inherit', 'inherit'] });
        fs.renameSync('node_modules', 'old');
        shell.stdin.end('\\n');
        await ended(shell);
        await ended(new Worker('./child.js'));
        await ended(new Worker('./child.js', { execArgv: [] }));
        await ended(fork('child.js'));
        spawnSync(process.execPath, ['child.js'], inherit);
        execFileSync('node', ['child.js'], inherit);
        execSync('node child.js', inherit);
        await ended(cluster.fork());
        fs.renameSync('old', 'node_modules');`),
    });
    const { stdout } = await succeeded(runNode(args, { cwd, env: { ...env, NODE_OPTIONS } }));
    expect(stdout).toBe(`${'["ran"]\nended 0\n'.repeat(4)}${'["ran"]\n'.repeat(3)}ended 0\n`);
    if (!writes) return;
    const gone = 'was not sampled, because the files of "profiler" have been deleted or replaced.';
    expect((await noticesIn(join(cwd, 'out'))).sort()).toEqual([
      ...(mode === 'run' ? ['A child process was not sampled, because it could not load "profiler".'] : []),
      `A child process, "node", ${gone}`,
      `A worker ${gone}`,
      `Any Node that "sh" started ${gone}`,
    ]);
  });

  test.each([
    ['freeze', '', 0],
    ['freeze', 'process.exit(4);', 4],
    ['seal', '', 0],
  ])('Object.%s(process) changes nothing, with a last listener of "%s"', async (lock, last, code) => {
    const cwd = tempFolder({
      'app.js': `process.on('exit', () => { ${busyProgram('cleanUp')} ${print('"listened"')} ${last} });
        Object.${lock}(process);`,
    });
    expect(await runRegistered(cwd, ['app.js'], { env })).toMatchObject({ code, stdout: '["listened"]\n' });
    if (!writes) return;
    const report = await readReport(join(cwd, 'out'));
    expectSampledNatively(report, 'cleanUp');
    expect(report.threads).toMatchObject([{ cutOff: false }]);
  });
});

test.each([
  ['a change of folder', `process.chdir('/');`],
  ['the package is renamed', `fs.renameSync('node_modules', 'old');`],
])('loader hooks can be registered after %s', async (_, change) => {
  const cwd = installedProject({
    'app.js': program(`${change}
      require('node:module').register('data:text/javascript,');
      ${print('process.env.NODE_PATH')}`),
  });
  const env = { PROFILER_MODE: 'off', NODE_PATH: 'theirs' };
  const { stdout } = await succeeded(runNode(['-r', 'profiler/register', 'app.js'], { cwd, env }));
  expect(stdout).toBe('["theirs"]\n');
});

test('a worker that freezes its process is sampled to its end', async () => {
  const folder = tempFolder({
    'thread.js': `Object.freeze(process); ${busyProgram('inThread')}`,
    'app.js': program(`await ended(new Worker('./thread.js'));`),
  });
  const { stdout, stderr, output } = await runRegistered(folder, ['app.js']);
  expect([stdout, stderr]).toEqual(['ended 0\n', expect.not.stringContaining('samples so far')]);
  expect((await readReport(output)).threads).toMatchObject([{ cutOff: false }, { cutOff: false }]);
});

describe('a worker', () => {
  // Node itself refuses such variables in those releases.
  test.skipIf(isEarlyRelease(22, 5))(
    "may be given a followed child's variables, with a flag of the whole process among them",
    async () => {
      const folder = tempFolder({
        'thread.js': busyProgram('inThread'),
        'child.js': program(`await ended(new Worker('./thread.js', { env: { ...process.env } }));`),
        'app.js': program(`await ended(fork('child.js', { env: { NODE_OPTIONS: '--use-openssl-ca' } }));`),
      });
      expectSampledNatively(await readReport(await expectUnchanged(folder, ['app.js'])), 'inThread');
    },
  );

  test('gets the NODE_OPTIONS that it would have got, after the program has changed them', async () => {
    const folder = tempFolder({
      'first.js': 'globalThis.preload = "first";',
      'later.js': 'globalThis.preload = "later";',
      'thread.js': print('globalThis.preload, process.env.NODE_OPTIONS'),
      'app.js': program(`process.env.NODE_OPTIONS = '-r ./later.js';
        for (const options of [undefined, { env: SHARE_ENV }, { env: process.env }, { execArgv: [] }, { env: {} }])
          await ended(new Worker('./thread.js', options));`),
    });
    await expectUnchanged(folder, ['app.js'], { env: { NODE_OPTIONS: '--use-openssl-ca -r ./first.js' } });
  });

  test('has the class, the id, the options and the errors that it would have had', async () => {
    const folder = tempFolder({
      'thread.js': print(`require('node:worker_threads').workerData`),
      'app.js':
        program(`for (const options of [null, { execArgv: 'x' }, { execArgv: ['--title=x'] }, { env: 1 }])
          try { new Worker('./thread.js', options); } catch (error) { console.log(error.message); }
        const worker = new Worker('./thread.js', Object.freeze(Object.create({ workerData: 'inherited' })));
        const facts = [worker.constructor === Worker, Worker.name, worker.threadId];
        await ended(worker);
        console.log(facts);`),
    });
    await expectUnchanged(folder, ['--expose-gc', 'app.js']);
  });

  const ownOptions = `new Worker('./thread.js', { env: {}, execArgv: [] })`;

  test('is sampled although an earlier --import has imported its class', async () => {
    const cwd = linkedProject({
      'early.mjs': `import 'node:worker_threads';`,
      'app.mjs': `import { Worker } from 'node:worker_threads'; ${ownOptions};`,
      'thread.js': busyProgram('inThread'),
    });
    const args = ['--import', './early.mjs', '--import', 'profiler/register', 'app.mjs'];
    await succeeded(runNode(args, { cwd, env: { PROFILER_OUTPUT: 'out.prof' } }));
    expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'inThread');
  });

  test.each([
    [ownOptions, [expect.stringContaining('loaded before')]],
    [`new Worker('./thread.js')`, []],
  ])('of a class that was copied before we loaded is sampled or reported: %s', async (start, notices) => {
    const folder = tempFolder({
      'early.js': `const { Worker } = require('node:worker_threads'); globalThis.start = () => ${start};`,
      'app.js': 'start();',
      'thread.js': '',
    });
    const { output } = await runRegistered(folder, ['app.js'], { env: { NODE_OPTIONS: '-r ./early.js' } });
    expect(await noticesIn(output)).toEqual(notices);
    expect((await readReport(output)).threads).toHaveLength(2 - notices.length);
  });
});

describe('a child runs unsampled, and the report says so,', () => {
  const confined = `node --no-warnings ${permissionFlag} -p 42`;
  const showTitle = 'node -p process.title';

  test.each([
    [
      'under the permission model',
      `spawnSync(process.execPath, ['${permissionFlag}', '-p', '42'], inherit)`,
      /permission/,
    ],
    [
      'with it in NODE_OPTIONS',
      `await ended(spawn('node', ['-p', '42'], { ...inherit, env: { ...process.env, NODE_OPTIONS: '${permissionFlag}' } }))`,
      /permission/,
    ],
    ['with it in a command line', `execSync('${confined}', inherit)`, /permission/],
    ['with it in a shell script', `execSync('cd . && ./confined', inherit)`, /permission/],
    ['with it in a Makefile', `execFileSync('./make', inherit)`, /permission/],
    ['with it in a first line', `execFileSync('./confined.js', inherit)`, /permission/],
    [
      'where a file sets NODE_OPTIONS',
      `execSync('node --env-file=options.env -p process.title', inherit)`,
      /only if that is unset/,
    ],
    [
      'where a script has a default for it',
      `execFileSync('sh', ['default.sh'], inherit)`,
      /only if that is unset/,
    ],
    ['where a script tests it', `execFileSync('sh', ['test.sh'], inherit)`, /only if that is unset/],
    ['in a container', `execSync('cd . && ./docker run -e NODE_OPTIONS image node', inherit)`, /container/],
    [
      'where a shell replaces it',
      `execSync('NODE_OPTIONS=--title=x ${showTitle}', inherit)`,
      /replacing NODE_OPTIONS/,
    ],
    [
      'where a shell has its own variables',
      `execSync('node -p 42', { ...inherit, env: { PATH: process.env.PATH } })`,
      /variables of its own/,
    ],
    [
      'when it builds a snapshot',
      `execFileSync('node', ['--build-snapshot', 'print.js'], inherit)`,
      /--build-snapshot/,
    ],
    ["when it has Electron's files", `execFileSync('./electron/app', inherit)`, /Electron/],
  ])('%s', async (_, start, notice) => {
    const folder = tempFolder({
      'app.js': program(start),
      confined: `#!/bin/sh\nexec ${confined}\n`,
      'confined.js': `#!/usr/bin/env -S node ${permissionFlag} --allow-fs-read=*\nconsole.log(42)`,
      'options.env': 'NODE_OPTIONS=--title=fromFile\n',
      'default.sh': `export NODE_OPTIONS="\${NODE_OPTIONS:---title=default}"\n${showTitle}\n`,
      'test.sh': `if [ -z "$NODE_OPTIONS" ]; then export NODE_OPTIONS=--title=default; fi\n${showTitle}\n`,
      docker: '#!/bin/sh\necho "options: $NODE_OPTIONS"\n',
      make: '#!/bin/sh\nsed 1d Makefile | sh\n',
      Makefile: `all:\n\t${confined}\n`,
      'print.js': 'console.log(42)',
      'electron/app': '#!/bin/sh\necho "options: $NODE_OPTIONS"\n',
      'electron/LICENSES.chromium.html': '',
    });
    for (const name of ['confined', 'confined.js', 'docker', 'make', 'electron/app'])
      chmodSync(join(folder, name), 0o755);
    expect(await noticesIn(await expectUnchanged(folder, [...NO_EXIT_REPORT, 'app.js']))).toEqual([
      expect.stringMatching(notice),
    ]);
  });

  test('when it is the command of profiler run', async () => {
    const cwd = tempFolder();
    const ending = await succeeded(runCli(['run', '-o', 'out.prof', '--', ...confined.split(' ')], { cwd }));
    expect(ending.stdout).toBe('42\n');
    expect(ending.stderr).toContain('the permission model');
  });

  test.each([
    ['node', '18.20.0', 'Node 18.20.0 is too old'],
    ['electron', '33.0.0', 'it runs in Electron'],
  ])('when its version of %s is %s', async (name, version, reason) => {
    const folder = tempFolder({
      'pose.js': `Object.defineProperty(process.versions, '${name}', { value: '${version}' });`,
      'show.js': print('process.env'),
      'app.js':
        program(`const { stdout, stderr } = spawnSync(process.execPath, ['show.js'], { env: { NODE_OPTIONS: '-r ./pose.js' } });
        console.log(String(stdout), String(stderr));`),
    });
    expect(await noticesIn(await expectUnchanged(folder, ['app.js']))).toEqual([
      `A child process was not sampled, because ${reason}.`,
    ]);
  });
});

test.runIf(platformHasAddon)('a command whose permissions allow it is sampled, with its worker', async () => {
  const cwd = tempFolder({
    'app.js': program(`new Worker('./thread.js');`),
    'thread.js': busyProgram('inThread'),
  });
  const reads = [projectRoot, cwd].map((path) => `--allow-fs-read=${path}`);
  const flags = [permissionFlag, ...reads, `--allow-fs-write=${cwd}`, '--allow-addons', '--allow-worker'];
  await succeeded(runCli(['run', '-o', 'out.prof', '--', 'node', ...flags, 'app.js'], { cwd }));
  expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'inThread');
});

test("a script's own arguments are not taken for Node's flags", async () => {
  const cwd = tempFolder({ 'app.js': busyProgram('work') });
  await succeeded(runCli(['run', '-o', 'out.prof', 'app.js', '--permission', 'admin'], { cwd }));
  expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'work');
});

test.runIf(platformHasAddon)(
  'a synchronous call under the permission model runs, and is reported',
  async () => {
    const folder = tempFolder({
      'app.js': program(`execFileSync(process.execPath, ['-p', '42'], inherit);`),
    });
    const allowed = ['fs-read=*', 'fs-write=*', 'addons', 'child-process'].map((what) => `--allow-${what}`);
    const output = await expectUnchanged(folder, [permissionFlag, ...allowed, 'app.js']);
    expect(await noticesIn(output)).toEqual([expect.stringContaining('a synchronous call')]);
  },
);

test('a worker does not load another release that has taken our place', async () => {
  const cwd = installedProject({
    'thread.js': print('"ran"'),
    'app.js': program(`fs.writeFileSync('node_modules/profiler/package.json', '{"version":"99.0.0"}');
      fs.writeFileSync('node_modules/profiler/dist/register.js', 'process.exit(9)');
      await ended(new Worker('./thread.js'));`),
  });
  const env = { PROFILER_OUTPUT: 'out.prof' };
  const { stdout } = await succeeded(runNode(['-r', 'profiler/register', 'app.js'], { cwd, env }));
  expect(stdout).toBe('["ran"]\nended 0\n');
  expect(await noticesIn(join(cwd, 'out.prof'))).toEqual([expect.stringContaining('replaced')]);
});

test("a program's spies on fs do not see a child being followed", async () => {
  const folder = tempFolder({
    'child.js': '',
    // The first child may have to copy the stub.
    'app.js': program(`execSync('node child.js');
      const seen = [];
      for (const name of Object.keys(fs).filter((name) => name.endsWith('Sync') && fs[name]))
        fs[name] = new Proxy(fs[name], { apply: (call, self, args) => (seen.push(name), call.apply(self, args)) });
      execSync('node child.js');
      console.log(seen);`),
  });
  expect((await readReport(await expectUnchanged(folder, ['app.js']))).threads).toHaveLength(3);
});

test('a child that cannot be sampled prints nothing, and the report has the cause', async () => {
  const folder = tempFolder({
    'app.js': program(`console.log(spawnSync(process.execPath, ['--no-addons', '-e', '']).stderr.length);`),
  });
  const ending = await runRegistered(folder, ['app.js'], { env: { PROFILER_ENGINE: 'native' } });
  expect(ending.stdout).toBe('0\n');
  if (platformHasAddon)
    expect(await noticesIn(ending.output)).toEqual([expect.stringContaining('--no-addons')]);
});

test.runIf('execve' in process)('a program that replaces itself is followed', async () => {
  const folder = tempFolder({
    'app.js': `process.execve(process.execPath, ['node', 'next.js']);`,
    'next.js': busyProgram('next'),
  });
  expectSampledNatively(await readReport((await runRegistered(folder, ['app.js'])).output), 'next');
});

describe('the stub', () => {
  const findStub = `const findStub = () => String(execSync('echo "$NODE_OPTIONS"')).trim().replace('--require=', '');`;

  test('lies outside the package, where only its owner can change it', async () => {
    const folder = tempFolder({ 'app.js': program(`${findStub} process.stdout.write(findStub());`) });
    const args = ['-c', 'umask 0; exec "$0" -r "$1" app.js', process.execPath, registerPath];
    const { stdout: path } = await succeeded(run('sh', args, { cwd: folder }));
    expect(path.startsWith(projectRoot)).toBe(false);
    expect([path, dirname(path)].map((one) => statSync(one).mode & 0o777)).toEqual([0o644, 0o755]);
  });

  test('is made again when it has been deleted', async () => {
    const cwd = installedProject({
      'child.js': busyProgram('inChild'),
      'thread.js': busyProgram('inThread'),
      // The added line gives the copy a name that no other test uses.
      'app.js': program(`${findStub}
        fs.appendFileSync('node_modules/profiler/dist/modes/profiler-stub.js', '// ' + __dirname);
        const stub = findStub();
        fs.rmSync(stub);
        await ended(fork('child.js'));
        fs.rmSync(stub);
        await ended(new Worker('./thread.js'));
        fs.rmSync(stub);`),
    });
    const env = { PROFILER_OUTPUT: 'out.prof' };
    await succeeded(runNode(['-r', 'profiler/register', 'app.js'], { cwd, env }));
    expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'inChild', 'inThread');
  });
});
