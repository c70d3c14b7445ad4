import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { run, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { permissionFlag, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { busyProgram, expectSampledNatively, messagesIn } from '../support/workloads';

const app = { 'app.js': `${busyProgram('work')}console.log('done'); process.exitCode = 3; // a secret` };
const unharmed = { code: 3, stdout: 'done\n' };

describe('register', () => {
  test.each([
    ['--require', registerPath],
    ['--import', pathToFileURL(registerPath).href],
  ])('samples a whole run under %s, and reports on stderr', async (flag, target) => {
    const folder = tempFolder(app);
    const ending = await runNode([flag, target, 'app.js'], { cwd: folder });
    const [name, ...others] = readdirSync(folder).filter((file) => file !== 'app.js');
    expect(ending).toMatchObject(unharmed);
    expect([name, others]).toEqual([expect.stringMatching(/^profile-\d{8}-\d{6}-\d+\.prof$/), []]);
    expect(ending.stderr).toMatch(/app\.js:\d+:\d+/);
    expect(ending.stderr).toContain(name);
    expect(ending.stderr).toContain('holds source text');
    expectSampledNatively(await readReport(join(folder, name)), 'work');
  });

  test('leaves source text out on request', async () => {
    const kept = await runRegistered(tempFolder(app), ['app.js']);
    const leftOut = await runRegistered(tempFolder(app), ['app.js'], { env: { PROFILER_SOURCES: '0' } });
    expect(readFileSync(kept.output).includes('a secret')).toBe(true);
    expect(readFileSync(leftOut.output).includes('a secret')).toBe(false);
    expect(leftOut.stderr).not.toContain('holds source text');
    expectSampledNatively(await readReport(leftOut.output), 'work');
  });

  test('records the rate and clock that it was given', async () => {
    const env = { PROFILER_RATE: '2500', PROFILER_CLOCK: 'cpu' };
    const text = readFileSync((await runRegistered(tempFolder(app), ['app.js'], { env })).output, 'latin1');
    expect(text).toContain('"rate":2500');
    expect(text).toContain(`"clock":"${platformHasAddon ? 'cpu' : 'wall'}"`);
  });

  test('samples once when two copies of the package are preloaded', async () => {
    const folder = tempFolder(app);
    cpSync(join(projectRoot, 'dist'), join(folder, 'copy/dist'), { recursive: true });
    const { output, stderr } = await runRegistered(folder, ['-r', './copy/dist/register.js', 'app.js']);
    expect(readFileSync(output, 'latin1').match(/"engine":/g)).toHaveLength(1);
    expect(stderr.match(/profiler report/g)).toHaveLength(1);
  });

  test.runIf(platformHasAddon)('loads only what sampling needs', async () => {
    const folder = tempFolder({ 'list.js': 'console.log(JSON.stringify(Object.keys(require.cache)))' });
    const loaded = (JSON.parse((await runRegistered(folder, ['list.js'])).stdout) as string[])
      .map((path) => relative(projectRoot, path))
      .filter((path) => !path.endsWith('list.js') && !path.endsWith('.node'));
    expect(loaded.filter((path) => path !== 'package.json')).toEqual([
      'dist/register.js',
      'dist/modes/preload.js',
    ]);
    expect(statSync(join(projectRoot, 'dist/modes/preload.js')).size).toBeLessThan(65_000);
  });

  test("shows the host the same listeners and flags, and samples its 'exit' listeners", async () => {
    const folder = tempFolder({
      'app.js': `// The native engine has to learn of a new SIGPROF listener.
        const events = process.eventNames().filter((name) => name !== 'newListener');
        console.log(events.map((name) => [name, process.listenerCount(name)]), process.execArgv);
        console.log(Object.keys(process), Reflect.ownKeys(globalThis), process.getActiveResourcesInfo());
        process.emit('exit');
        process.removeAllListeners('exit');
        process.on('exit', () => { ${busyProgram('cleanUp')} });`,
    });
    const { stdout, output } = await runRegistered(folder, ['app.js']);
    expect(stdout).toBe((await runNode(['app.js'], { cwd: folder })).stdout);
    expectSampledNatively(await readReport(output), 'cleanUp');
  });

  test('does not mind a closed stderr', async () => {
    const script = `"$0" -r "$1" app.js 2>&1 >stdout.txt | true; echo "\${PIPESTATUS[0]}"`;
    const { stdout } = await run('bash', ['-c', script, process.execPath, registerPath], {
      cwd: tempFolder(app),
    });
    expect(stdout).toBe('3\n');
  });
});

describe('the output', () => {
  test('replaces an older file, through a link, with a private one', async () => {
    const folder = tempFolder({ ...app, 'real.prof': 'old' });
    execFileSync('chmod', ['644', join(folder, 'real.prof')]);
    symlinkSync('real.prof', join(folder, 'out.prof'));
    const { output } = await runRegistered(folder, ['app.js']);
    expect(lstatSync(output).isSymbolicLink()).toBe(true);
    expect(statSync(output).mode & 0o777).toBe(0o600);
    expectSampledNatively(await readReport(output), 'work');
  });

  test('goes inside a folder', async () => {
    const folder = tempFolder({ ...app, 'my profiles/.keep': '' });
    await runRegistered(folder, ['app.js'], { env: { PROFILER_OUTPUT: 'my profiles' } });
    const name = readdirSync(join(folder, 'my profiles')).find((file) => file.endsWith('.prof'));
    expectSampledNatively(await readReport(join(folder, 'my profiles', name ?? 'none')), 'work');
  });
});

describe('gives one warning, and the host runs on,', () => {
  const family = {
    ...app,
    'parent.js': `require('node:child_process').fork('app.js').on('exit', (code) => (process.exitCode = code));`,
  };

  test.each([
    [{ PROFILER_RATE: 'fast' }, /PROFILER_RATE must be a number from 1 to 10000/],
    [{ PROFILER_SOURCES: 'none' }, /PROFILER_SOURCES must be true or false/],
    [{ PROFILER_OUTPUT: 'missing/out.prof' }, /Cannot write .*missing\/out\.prof.*ENOENT/],
    [{ PROFILER_OUTPUT: 'app.js/out.prof' }, /Cannot write .*ENOTDIR/],
    [{ PROFILER_OUTPUT: 'fifo' }, /not a regular file/],
  ])('with %j', async (env, warning) => {
    const folder = tempFolder(family);
    execFileSync('mkfifo', [join(folder, 'fifo')]);
    const ending = await runRegistered(folder, ['parent.js'], { env });
    expect(ending).toMatchObject(unharmed);
    expect(ending.stderr.trim().split('\n')).toEqual([expect.stringMatching(warning)]);
    expect(readdirSync(folder).sort()).toEqual(['app.js', 'fifo', 'parent.js']);
  });

  test("when the output is the host's own stdout", async () => {
    const folder = tempFolder(app);
    const args = ['-c', '"$0" -r "$1" app.js >log.txt', process.execPath, registerPath];
    const { stderr } = await run('sh', args, { cwd: folder, env: { PROFILER_OUTPUT: 'log.txt' } });
    expect(messagesIn(stderr)).toEqual([expect.stringContaining('own stdout')]);
    expect(readFileSync(join(folder, 'log.txt'), 'utf8')).toBe('done\n');
  });

  // A limit on file size fails writes as a full disk does, and needs no privileges.
  test.each([
    ['from the start', 0, 'native'],
    ['part of the way', 1, 'native'],
    ['part of the way', 1, 'inspector'],
  ])('when the disk is full %s (%i KiB, %s engine)', async (_, kibibytes, engine) => {
    const folder = tempFolder({ 'app.js': `${app['app.js']}\n// ${'long '.repeat(1000)}` });
    const args = ['-c', `ulimit -f ${kibibytes}; exec "$0" -r "$1" app.js`, process.execPath, registerPath];
    const env = { PROFILER_OUTPUT: 'out.prof', PROFILER_ENGINE: engine === 'native' ? undefined : engine };
    const ending = await run('bash', args, { cwd: folder, env });
    expect(ending).toMatchObject(unharmed);
    expect(ending.stderr.split('\n').filter((line) => /(cannot|could not) write/i.test(line))).toHaveLength(
      1,
    );
  });

  const permission = [permissionFlag, '--no-warnings', '--allow-fs-read=*'];

  test.each([
    [[], /Cannot write.*(restricted|allow-fs-write)/],
    [['--allow-fs-write=*'], platformHasAddon ? /--allow-addons/ : /No engine/],
  ])('under the permission model with %j', async (flags, warning) => {
    const ending = await runRegistered(tempFolder(app), [...permission, ...flags, 'app.js']);
    expect(ending).toMatchObject(unharmed);
    expect(ending.stderr.trim().split('\n')).toEqual([expect.stringMatching(warning)]);
  });

  test.runIf(platformHasAddon)(
    'but not where the permission model allows addons, this package and the output',
    async () => {
      const folder = tempFolder(app);
      const reads = [`--allow-fs-read=${projectRoot}`, `--allow-fs-read=${folder}`];
      const flags = [...permission.slice(0, -1), ...reads, `--allow-fs-write=${folder}`, '--allow-addons'];
      const ending = await runRegistered(folder, [...flags, 'app.js']);
      expect(ending).toMatchObject(unharmed);
      expectSampledNatively(await readReport(ending.output), 'work');
    },
  );

  test('when the profile is deleted under it', async () => {
    const folder = tempFolder({ 'app.js': `require('node:fs').rmSync('out.prof'); console.log('done');` });
    const { stderr } = await succeeded(runRegistered(folder, ['app.js']));
    expect(messagesIn(stderr).at(-1)).toContain('out.prof');
    expect(existsSync(join(folder, 'out.prof'))).toBe(false);
  });
});
