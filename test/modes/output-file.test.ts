import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { type ChildOptions, run, runCli, runNode, start, succeeded } from '../support/children';
import { tempFolder, writeFiles } from '../support/folders';
import { cliPath, permissionFlag, platformHasAddon, registerPath } from '../support/paths';
import { NO_EXIT_REPORT, readReport } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';
import { busyFunction, messagesIn } from '../support/workloads';

/** `app.js NAME ENDING` works in a function called `in_NAME`, prints `worked` and ends in that way. */
const app = {
  'app.js': `const fs = require('node:fs');
    const [name, ending] = process.argv.slice(2);
    const work = eval('(' + ${JSON.stringify(busyFunction('NAME').replace('1e7', '2e7'))}.replace('NAME', 'in_' + name) + ')');
    const when = (check, then) => { const poll = setInterval(() => check() && (clearInterval(poll), then()), 20); };
    const isSaved = () => fs.readdirSync('.').some((file) =>
      file.endsWith('.prof') && new RegExp('in_' + name + '(?!\\\\()').test(fs.readFileSync(file, 'latin1')));
    work();
    console.log('worked');
    if (ending === 'throw') throw new Error('crash');
    if (ending === 'status') process.exit(2);
    if (ending === 'abort') when(isSaved, () => process.abort());
    if (ending === 'kill') when(isSaved, () => process.kill(process.pid, 'SIGKILL'));
    if (ending === 'wait') when(() => fs.existsSync('go'), work);`,
};

const registered = ['-r', registerPath];
const launchers = [
  ['register', registered],
  ['run', [cliPath, 'run', '-o', 'out.prof']],
] as const;

const inFolder = (cwd: string, env = {}): ChildOptions => ({
  cwd,
  env: { PROFILER_OUTPUT: 'out.prof', ...env },
});
const profilesIn = (folder: string) => fs.readdirSync(folder).filter((name) => name.endsWith('.prof'));
const siblingsIn = (folder: string) => profilesIn(folder).filter((name) => name !== 'out.prof');
const hiddenIn = (folder: string) => fs.readdirSync(folder).filter((name) => name.startsWith('.'));

/** The names of the runs that have samples in the file. */
async function runsIn(folder: string, name: string): Promise<string[]> {
  const { sites } = await readReport(join(folder, name));
  return [...new Set(sites.flatMap((site) => /^in_(\w+)$/.exec(site.function)?.[1] ?? []))].sort();
}

async function contentsOf(folder: string) {
  const beside = [];
  for (const name of siblingsIn(folder)) beside.push(...(await runsIn(folder, name)));
  return { named: await runsIn(folder, 'out.prof'), beside: beside.sort() };
}

function startWaiting(command: string, args: readonly string[], options: ChildOptions) {
  const child = start(command, [...args, 'wait'], options);
  onTestFinished(() => void child.process.kill('SIGKILL'));
  return child;
}

describe.each(launchers)('with %s', PORTABLE, (_, launcher) => {
  const runApp = (folder: string, args: string[], env = {}) =>
    runNode([...launcher, 'app.js', ...args], inFolder(folder, env));
  const startApp = (folder: string, name: string, env = {}) =>
    startWaiting(process.execPath, [...launcher, 'app.js', name], inFolder(folder, env));

  test('running again replaces the profile, and leaves nothing else', async () => {
    const folder = tempFolder(app);
    await succeeded(runApp(folder, ['a']));
    await succeeded(runApp(folder, ['b']));
    expect(fs.readdirSync(folder).sort()).toEqual(['app.js', 'out.prof']);
    expect(await runsIn(folder, 'out.prof')).toEqual(['b']);
  });

  test("where no list of writers can be made, a recent run's samples are added to, and old ones replaced", async () => {
    const folder = tempFolder({ ...app, '.out.prof.runs': 'not a folder' });
    const changeAt = (millis: number) => fs.utimesSync(join(folder, 'out.prof'), 0, new Date(millis));
    await succeeded(runApp(folder, ['a']));
    // In the future, so that it is still recent however slowly the next run starts.
    changeAt(Date.now() + 60_000);
    expect((await succeeded(runApp(folder, ['b']))).stderr).toContain('This run is added to it');
    expect(await runsIn(folder, 'out.prof')).toEqual(['a', 'b']);
    changeAt(Date.now() - 60_000);
    await succeeded(runApp(folder, ['c']));
    expect(await runsIn(folder, 'out.prof')).toEqual(['c']);
  });

  test('runs that start together each get a file, and print their own report', async () => {
    const folder = tempFolder(app);
    const names = ['a', 'b', 'c'];
    const children = names.map((name) => startApp(folder, name));
    await Promise.all(children.map((child) => child.printed('worked')));
    writeFiles(folder, { go: '' });
    const files = [];
    for (const [index, child] of children.entries()) {
      const { stderr } = await succeeded(child.ended);
      const file = /profiler report .*?(out[-\d]*\.prof)/.exec(stderr)?.[1] ?? 'none';
      expect(await runsIn(folder, file)).toEqual([names[index]]);
      expect(stderr.includes('Another run is using')).toBe(file !== 'out.prof');
      files.push(file);
    }
    expect(files).toContain('out.prof');
    expect([profilesIn(folder).sort(), hiddenIn(folder)]).toEqual([files.sort(), []]);
  });

  test('a rolling restart keeps the profile of the instance that it stopped', async () => {
    const folder = tempFolder(app);
    const first = startApp(folder, 'a');
    await first.printed('worked');
    const second = startApp(folder, 'b');
    await second.printed('worked');
    second.process.kill('SIGSTOP');
    writeFiles(folder, { go: '' });
    await succeeded(first.ended);
    await succeeded(runApp(folder, ['c']));
    second.process.kill('SIGCONT');
    await succeeded(second.ended);
    expect(await contentsOf(folder)).toEqual({ named: ['a'], beside: ['b', 'c'] });
  });

  test.each(['throw', 'status', 'abort', 'kill'])(
    'a restart keeps the profile of a run that ended by %s',
    async (ending) => {
      const folder = tempFolder(app);
      expect((await runApp(folder, ['a', ending])).code).not.toBe(0);
      const { stderr } = await succeeded(runApp(folder, ['b']));
      expect(await contentsOf(folder)).toEqual({ named: ['b'], beside: ['a'] });
      expect(messagesIn(stderr)[0]).toContain(`kept as ${siblingsIn(folder)[0]}`);
    },
  );

  test('runs that append share the file, and keep out of one that is not shared', async () => {
    const [shared, own] = [tempFolder(app), tempFolder(app)];
    const appends = { PROFILER_APPEND: '1' };
    const children = [startApp(shared, 'a', appends), startApp(shared, 'b', appends), startApp(own, 'a')];
    await Promise.all(children.map((child) => child.printed('worked')));
    await succeeded(runApp(shared, ['c']));
    await succeeded(runApp(own, ['b'], appends));
    for (const folder of [shared, own]) writeFiles(folder, { go: '' });
    await Promise.all(children.map((child) => succeeded(child.ended)));
    expect(await contentsOf(shared)).toEqual({ named: ['a', 'b'], beside: ['c'] });
    expect(await contentsOf(own)).toEqual({ named: ['a'], beside: ['b'] });
  });
});

const runApp = (folder: string, ...args: string[]) =>
  runNode([...NO_EXIT_REPORT, ...registered, 'app.js', ...args], inFolder(folder));

test(
  'a crash loop keeps its first and latest profiles, says so, and removes nothing else',
  PORTABLE,
  async () => {
    const folder = tempFolder({
      ...app,
      'out-20200101-000000-1.prof.txt': '',
      'out-20200101-000000-1.prof': '',
    });
    let stderr = '';
    for (const name of 'abcdefgh') ({ stderr } = await runApp(folder, name, 'status'));
    expect(stderr).toMatch(/^profiler: Removed out-[-\d]+\.prof/m);
    fs.rmSync(join(folder, 'out-20200101-000000-1.prof'));
    expect(await contentsOf(folder)).toEqual({ named: ['h'], beside: [...'adefg'] });
  },
);

test('instances that all crash at once all keep their profiles through a restart', PORTABLE, async () => {
  const folder = tempFolder({
    'app.js': `console.log('up'); process.on('SIGTERM', () => process.exit(1)); setInterval(() => {}, 1000);`,
  });
  const children = [...'abcdefg'].map(() =>
    startWaiting(process.execPath, [...registered, 'app.js'], inFolder(folder)),
  );
  await Promise.all(children.map((child) => child.printed('up')));
  for (const child of children) child.process.kill();
  await Promise.all(children.map((child) => child.ended));
  await succeeded(runNode([...registered, '-e', ''], inFolder(folder)));
  expect(siblingsIn(folder)).toHaveLength(children.length);
});

test('a restart by --watch keeps the crash', async () => {
  const folder = tempFolder({ ...app, 'main.js': `process.argv.push('a', 'throw'); require('./app.js');` });
  const watcher = start(process.execPath, ['--watch', ...registered, 'main.js'], inFolder(folder));
  try {
    await watcher.printed('Failed running');
    writeFiles(folder, { 'main.js': `process.argv.push('b'); require('./app.js');` });
    await watcher.printed('Completed running');
  } finally {
    watcher.process.kill();
  }
  await watcher.ended;
  const { named, beside } = await contentsOf(folder);
  expect([...named, ...beside].sort()).toEqual(['a', 'b']);
});

test.each(['native', 'inspector'])('a child that outlives its run keeps its samples (%s)', async (engine) => {
  const folder = tempFolder({
    ...app,
    'launcher.js': `const child = require('node:child_process').spawn(process.execPath, ['app.js', 'a', 'wait'],
        { stdio: ['ignore', 'pipe', 'inherit'] });
      child.stdout.once('data', () => process.exit());`,
  });
  const env = { PROFILER_ENGINE: engine === 'native' ? undefined : engine };
  const launcher = start(process.execPath, [...registered, 'launcher.js'], inFolder(folder, env));
  try {
    await vi.waitUntil(() => launcher.process.exitCode === 0, { timeout: 100_000 });
    expect((await succeeded(runApp(folder, 'b'))).stderr).toContain('still writes');
  } finally {
    writeFiles(folder, { go: '' });
  }
  await launcher.ended;
  expect([await contentsOf(folder), hiddenIn(folder)]).toEqual([{ named: ['b'], beside: ['a'] }, []]);
});

test('a child that was killed does not make a run that ended well count as failed', async () => {
  const folder = tempFolder({
    ...app,
    'parent.js': `const child = require('node:child_process').spawn(process.execPath, ['app.js', 'a', 'wait']);
      child.stdout.once('data', () => child.kill('SIGKILL'));`,
  });
  await succeeded(runNode([...registered, 'parent.js'], inFolder(folder)));
  expect([profilesIn(folder), hiddenIn(folder)]).toEqual([['out.prof'], []]);
});

test.runIf(process.platform === 'linux')(
  "another process with a crashed run's pid does not hold the name",
  PORTABLE,
  async () => {
    const folder = tempFolder(app);
    await runApp(folder, 'a', 'kill');
    const list = join(folder, '.out.prof.runs/out.prof');
    const [entry] = fs.readdirSync(list);
    const fields = entry.split('_');
    fields[3] = String(process.pid);
    fs.renameSync(join(list, entry), join(list, fields.join('_')));
    await succeeded(runApp(folder, 'b'));
    expect(await contentsOf(folder)).toEqual({ named: ['b'], beside: ['a'] });
  },
);

const unshare = ['--user', '--map-root-user', '--pid', '--mount-proc', '--kill-child'];

describe.runIf(canRun('unshare', ...unshare, 'true'))('as PID 1 of containers', PORTABLE, () => {
  const contained = [...unshare, process.execPath, ...registered, 'app.js'];

  test('two that share a volume both keep their samples', async () => {
    const folder = tempFolder(app);
    const children = ['a', 'b'].map((name) =>
      startWaiting('unshare', [...contained, name], inFolder(folder)),
    );
    await Promise.all(children.map((child) => child.printed('worked')));
    writeFiles(folder, { go: '' });
    await Promise.all(children.map((child) => succeeded(child.ended)));
    const { named, beside } = await contentsOf(folder);
    expect([named.length, [...named, ...beside].sort()]).toEqual([1, ['a', 'b']]);
  });

  test('a restart keeps the crash', async () => {
    const folder = tempFolder(app);
    await run('unshare', [...contained, 'a', 'throw'], inFolder(folder));
    await succeeded(run('unshare', [...contained, 'b'], inFolder(folder)));
    expect(await contentsOf(folder)).toEqual({ named: ['b'], beside: ['a'] });
  });

  test('a file that is a mount point is copied before it is emptied', async () => {
    const folder = tempFolder({ ...app, 'out.prof': '', volume: '' });
    const script = 'mount --bind volume out.prof; "$@" a throw; "$@" b; cp out.prof seen';
    await run(
      'unshare',
      [...unshare, 'sh', '-c', script, 'sh', ...contained.slice(unshare.length)],
      inFolder(folder),
    );
    fs.renameSync(join(folder, 'seen'), join(folder, 'out.prof'));
    expect(await contentsOf(folder)).toEqual({ named: ['b'], beside: ['a'] });
  });
});

test.runIf(platformHasAddon)('attach leaves the file of a live run alone', PORTABLE, async () => {
  const folder = tempFolder(app);
  const args = [...registered, 'app.js'];
  const holder = startWaiting(process.execPath, [...args, 'a'], inFolder(folder));
  const target = startWaiting(process.execPath, [...args, 'b'], {
    cwd: folder,
    env: { PROFILER_MODE: 'standby' },
  });
  await Promise.all([holder.printed('worked'), target.printed('worked')]);
  const attach = ['attach', '--for', '200ms', '-o', 'out.prof', String(target.process.pid)];
  expect((await succeeded(runCli(attach, { cwd: folder }))).stderr).toContain('Another run is using');
  writeFiles(folder, { go: '' });
  await succeeded(holder.ended);
  expect(await runsIn(folder, 'out.prof')).toEqual(['a']);
  expect(siblingsIn(folder).map((name) => fs.statSync(join(folder, name)).mode & 0o777)).toEqual([0o600]);
  expect(hiddenIn(folder)).toEqual([]);
});

test.runIf(platformHasAddon)('a run that may write only its file is sampled', async () => {
  const folder = tempFolder(app);
  await succeeded(runApp(folder, 'a'));
  fs.utimesSync(join(folder, 'out.prof'), 0, 0);
  const flags = [
    permissionFlag,
    '--allow-fs-read=*',
    `--allow-fs-write=${join(folder, 'out.prof')}`,
    '--allow-addons',
  ];
  await succeeded(runNode([...flags, ...registered, 'app.js', 'b'], inFolder(folder)));
  expect(await contentsOf(folder)).toEqual({ named: ['b'], beside: [] });
});

describe.skipIf(process.platform === 'win32')('only its owner can read', PORTABLE, () => {
  const withOpenMask = (folder: string, env: object, ...args: string[]) =>
    run(
      'sh',
      ['-c', 'umask 0; exec "$@"', 'sh', process.execPath, ...registered, 'app.js', ...args],
      inFolder(folder, env),
    );
  const modeOf = (...parts: string[]) => fs.statSync(join(...parts)).mode & 0o777;

  test('a profile with the default name', async () => {
    const folder = tempFolder(app);
    await withOpenMask(folder, { PROFILER_OUTPUT: undefined }, 'a');
    expect(profilesIn(folder).map((name) => modeOf(folder, name))).toEqual([0o600]);
  });

  test.each(['0', '1'])('a file that others could read before, with PROFILER_APPEND=%s', async (appends) => {
    const folder = tempFolder(app);
    await runApp(folder, 'a');
    fs.chmodSync(join(folder, 'out.prof'), 0o666);
    await withOpenMask(folder, { PROFILER_APPEND: appends }, 'b');
    expect(modeOf(folder, 'out.prof')).toBe(0o600);
  });

  test('what a crash leaves', async () => {
    const folder = tempFolder(app);
    for (const name of 'ab') await withOpenMask(folder, {}, name, 'status');
    const made = fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name !== 'app.js');
    const modes = new Set(
      made.map((name) => `${fs.statSync(join(folder, name)).isFile()} ${modeOf(folder, name).toString(8)}`),
    );
    expect(modes).toEqual(new Set(['true 600', 'false 700']));
  });
});
