// Short jobs that push: what is sent, kept and said by the time that they have ended.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, type TestContext } from 'vitest';
import { faults } from '../../scripts/lib/pyroscope-stand-in.mjs';
import { temporaryFolderIn } from '../push/services';
import { folderFor, localTotals, profilesIn, serve, until } from '../push/support';
import { run, runNode, succeeded } from '../support/children';
import { cliPath, indexPath, permissionFlag, platformHasAddon, registerPath } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';

const WORK = 'for (const end = Date.now() + 100; Date.now() < end; );';
const AS_FIRST_PROCESS = ['unshare', '--user', '--map-root-user', '--pid', '--fork', '--mount-proc'];
const hasNamespaces = canRun('unshare', ...AS_FIRST_PROCESS.slice(1), 'true');
const canBuildExecutable = spawnSync(process.execPath, ['--help']).stdout.includes('--build-sea');

const REGISTERED = [process.execPath, '-r', registerPath, 'job.js'];

/** Cuts fall on the half hour, and one that fell inside a job would give it two files. */
function isFarFromCut(): boolean {
  const period = 30 * 60_000;
  return period - (Date.now() % period) > 20_000;
}

function jobFor(context: TestContext, url: string, program = WORK, files = {}) {
  const cwd = folderFor(context, { 'job.js': program, 'tmp/.keep': '', ...files });
  const variables = {
    PROFILER_PUSH_URL: url,
    PROFILER_PUSH_WAIT: '90s',
    PROFILER_ROTATE: '30m',
    TMPDIR: join(cwd, 'tmp'),
  };
  return {
    cwd,
    async run([command, ...args] = REGISTERED, env: NodeJS.ProcessEnv = {}) {
      await until(isFarFromCut);
      return run(command, args, { cwd, env: { ...variables, ...env } });
    },
  };
}

/** Gives the command of the last message to a shell, as its reader would. */
function followAdvice(stderr: string, env?: NodeJS.ProcessEnv) {
  const [, words] = /`npx --no -- profiler (push [^`]*)`.*\n$/.exec(stderr) ?? [];
  return succeeded(run('sh', ['-c', `"$0" "$1" ${words}`, process.execPath, cliPath], { env }));
}

describe.skipIf(!platformHasAddon).concurrent('a job that ends before its first cut', () => {
  test.for([
    ['register', REGISTERED, WORK],
    ['profiler run', [process.execPath, cliPath, 'run', 'job.js'], WORK],
    [
      'startContinuous, stopped',
      [process.execPath, 'job.js'],
      `const sampler = require(${JSON.stringify(indexPath)}).startContinuous({
        push: { url: process.env.PROFILER_PUSH_URL, wait: '90s' },
        folder: 'profiles',
      });
      ${WORK}
      sampler.stop();`,
    ],
  ] as const)('is sent when it is PID 1, under %s', async ([, command, program], context) => {
    context.skip(!hasNamespaces, 'It needs PID namespaces.');
    const { url, totals } = await serve(context);
    const job = jobFor(context, url, program);
    const { stderr } = await succeeded(
      job.run([...AS_FIRST_PROCESS, ...command], { PROFILER_OUTPUT: 'profiles' }),
    );
    expect(totals().wall).toBeGreaterThan(0);
    expect(totals()).toEqual(localTotals(join(job.cwd, 'profiles')));
    expect(stderr).not.toContain('Unsent');
  });

  test('as PID 1, says that a worker which still runs is cut short', async (context) => {
    context.skip(!hasNamespaces, 'It needs PID namespaces.');
    const { url } = await serve(context);
    const program = `
      const { Worker, isMainThread, parentPort } = require('node:worker_threads');
      const hasWritten = () => require('node:fs').readdirSync('profiles').filter((name) =>
        name.endsWith('.prof') && require('node:fs').statSync('profiles/' + name).size > 100).length === 2;
      if (isMainThread) new Worker(__filename).on('message', () => process.exit());
      else setInterval(() => hasWritten() && parentPort.postMessage(0), 10);`;
    const job = jobFor(context, url, program);
    const { stderr } = await succeeded(
      job.run([...AS_FIRST_PROCESS, ...REGISTERED], { PROFILER_OUTPUT: 'profiles' }),
    );
    expect(stderr).toMatch(/threads that still run is not pushed.* Unsent files are kept in /);
  });

  test.for([
    ['an ordinary process', []],
    ['PID 1', AS_FIRST_PROCESS],
  ] as const)('against a 401, as %s, keeps its file and says how to send it', async ([, prefix], context) => {
    context.skip(prefix.length > 0 && !hasNamespaces, 'It needs PID namespaces.');
    const { url, totals, samples } = await serve(context, ({ headers }) =>
      headers.authorization === 'Bearer right' ? undefined : faults.status(401),
    );
    const job = jobFor(context, url, `${WORK} process.exitCode = 3;`);
    const env = { PROFILER_PUSH_TOKEN: 'hunter2', PROFILER_PUSH_LABELS: "team=ann's own" };
    const { code, stderr } = await job.run([...prefix, ...REGISTERED], env);
    const folder = temporaryFolderIn(job.cwd);
    const kept = localTotals(folder);
    expect([code, kept.wall > 0]).toEqual([3, true]);
    expect(stderr).toContain(
      `401; check the credentials and the tenant. Not sent: 1 file (${kept.wall} samples) left at exit. Unsent files are kept in ${folder}.`,
    );
    expect(stderr).toContain('with PROFILER_PUSH_TOKEN set');
    expect(stderr).not.toContain('hunter2');
    await followAdvice(stderr, { PROFILER_PUSH_TOKEN: 'right' });
    expect(totals()).toEqual(kept);
    expect(samples()[0].labels).toMatchObject({ service_name: 'job', team: "ann's own" });
  });

  test('under `profiler run`, says what is unsent also when a signal kills it', async (context) => {
    const { url } = await serve(context, () => faults.status(401));
    // With no source text, the function's name is in the file only once a sample of it is.
    const program = `const { readdirSync, readFileSync } = require('node:fs');
      const isSaved = () => readdirSync('profiles').some((name) =>
        name.endsWith('.prof') && readFileSync('profiles/' + name).includes('spinning'));
      function spinning() { ${WORK} }
      while (!isSaved()) spinning();
      process.kill(process.pid, 'SIGTERM');`;
    const job = jobFor(context, url, program);
    const command = [process.execPath, cliPath, 'run', '--no-sources', '-o', 'profiles', 'job.js'];
    const { signal, stderr } = await job.run(command);
    expect(signal).toBe('SIGTERM');
    expect(stderr).toContain(`Unsent files are kept in ${join(job.cwd, 'profiles')}.`);
  });

  test(
    'against a dead server, keeps its file and does not print a secret address',
    PORTABLE,
    async (context) => {
      const { url, server, totals } = await serve(context);
      await server.stop();
      const job = jobFor(context, `${url}/hunter2`);
      const { stderr } = await succeeded(job.run(REGISTERED, { PROFILER_PUSH_WAIT: '' }));
      const folder = temporaryFolderIn(job.cwd);
      const kept = localTotals(folder);
      expect(stderr).toContain(`Unsent files are kept in ${folder}.`);
      expect(stderr).not.toContain('hunter2');
      await server.start();
      await followAdvice(stderr, { PROFILER_PUSH_URL: `${url}/hunter2` });
      expect(totals()).toEqual(kept);
    },
  );

  test('says what the server called invalid, and only that is deleted', PORTABLE, async (context) => {
    const { url } = await serve(context, () => faults.pyroscope('invalid_argument', 'bad label'));
    const job = jobFor(context, url);
    const { stderr } = await succeeded(job.run());
    expect(stderr).toMatch(/Not sent: 1 file \(\d+ samples\) refused as invalid\..*bad label\)\.\n$/);
    expect(profilesIn(temporaryFolderIn(job.cwd))).toEqual([]);
  });

  test('with no wait, is sent after it has ended', async (context) => {
    let isOver = false;
    const { url, total } = await serve(context, () => (isOver ? undefined : faults.status(503)));
    const { stderr } = await succeeded(jobFor(context, url).run(REGISTERED, { PROFILER_PUSH_WAIT: '0s' }));
    isOver = true;
    expect(stderr).not.toContain('Unsent');
    await until(() => total() > 0);
  });

  test("writes nothing to files that have taken the numbers of the uploader's pipes", async (context) => {
    const { url, total } = await serve(context);
    const program = `
      const fs = require('node:fs');
      const sockets = () => fs.readdirSync('/proc/self/fd').map(Number).filter((fd) => {
        try { return fs.fstatSync(fd).isSocket(); } catch { return false; }
      });
      const before = sockets();
      require(${JSON.stringify(indexPath)}).startContinuous({ push: process.env.PROFILER_PUSH_URL });
      const pipes = sockets().filter((fd) => !before.includes(fd));
      pipes.forEach((fd) => fs.closeSync(fd));
      while (fs.openSync('own.txt', 'a+') < Math.max(...pipes));
      ${WORK}
      console.log(pipes.length);
      process.exit();`;
    const job = jobFor(context, url, program);
    expect((await succeeded(job.run([process.execPath, 'job.js']))).stdout).toBe('2\n');
    expect(readFileSync(join(job.cwd, 'own.txt'), 'utf8')).toBe('');
    await until(() => total() > 0);
  });
});

describe.skipIf(!platformHasAddon).concurrent('a program that cannot start an uploader', () => {
  const programFor = (starts: string) => `
    require('node:fs').appendFileSync(${JSON.stringify(starts)}, 'started\\n');
    const load = require('node:module').createRequire(${JSON.stringify(indexPath)});
    load(${JSON.stringify(indexPath)}).startContinuous({ push: { url: process.env.PROFILER_PUSH_URL, service: 'shop' } });
    ${WORK}`;

  async function check(context: TestContext, prepare: (cwd: string) => Promise<string[]>, cause: string) {
    const { url, totals, samples } = await serve(context);
    // A side process has another working folder and none of the variables.
    const starts = join(folderFor(context), 'starts');
    const job = jobFor(context, url, programFor(starts), {
      'sea.json': '{ "main": "job.js", "output": "job", "disableExperimentalSEAWarning": true }',
    });
    const { stderr } = await succeeded(job.run(await prepare(job.cwd)));
    const folder = temporaryFolderIn(job.cwd);
    expect(stderr).toContain(`This process cannot push, as ${cause}. Its files are kept in ${folder}.`);
    await followAdvice(stderr);
    expect(totals()).toEqual(localTotals(folder));
    expect(samples()[0].labels.service_name).toBe('shop');
    expect(readFileSync(starts, 'utf8')).toBe('started\n');
  }

  test('a single executable runs once, and keeps and names its files', async (context) => {
    context.skip(!canBuildExecutable, 'It needs a Node with --build-sea.');
    const build = async (cwd: string) => {
      await succeeded(runNode(['--build-sea', 'sea.json'], { cwd }));
      return [join(cwd, 'job')];
    };
    await check(context, build, 'this executable is a packaged program, and not a plain Node');
  });

  test('so does one under the permission model', async (context) => {
    const command = [
      process.execPath,
      permissionFlag,
      '--allow-addons',
      '--allow-fs-read=*',
      '--allow-fs-write=*',
      'job.js',
    ];
    await check(
      context,
      () => Promise.resolve(command),
      "Node's permission model does not let it start the uploader",
    );
  });
});

describe.skipIf(!platformHasAddon).concurrent('with any umask', PORTABLE, () => {
  const unmasked = ['sh', '-c', 'umask 0; exec "$0" "$@"', ...REGISTERED];
  const modeOf = (...path: string[]) => (statSync(join(...path)).mode & 0o777).toString(8);

  test("new folders and the ledger are private, and the user's folder stays as it is", async (context) => {
    const modes = new Set<string>();
    const { url } = await serve(context, () => {
      // The lock exists only while a request does.
      const books = join(job.cwd, 'own/a/b/.push');
      for (const name of readdirSync(books).filter((one) => !one.endsWith('.new')))
        modes.add(`${name.split('.')[1]} ${modeOf(books, name)}`);
      return undefined;
    });
    const job = jobFor(context, url);
    mkdirSync(join(job.cwd, 'own'));
    chmodSync(join(job.cwd, 'own'), 0o755);
    await succeeded(job.run(unmasked, { PROFILER_OUTPUT: 'own/a/b' }));
    const folders = ['own', 'own/a', 'own/a/b', 'own/a/b/.push'];
    expect(folders.map((folder) => modeOf(job.cwd, folder))).toEqual(['755', '700', '700', '700']);
    expect(modes).toEqual(new Set(['json 600', 'lock 600']));
  });

  test('the temporary folder is private, and its name is not used if it is anything else', async (context) => {
    const { url } = await serve(context, () => faults.status(401));
    const job = jobFor(context, url, WORK, { 'elsewhere/.keep': '' });
    await succeeded(job.run(unmasked));
    const folder = temporaryFolderIn(job.cwd);
    expect(modeOf(folder)).toBe('700');
    chmodSync(folder, 0o777);
    expect((await succeeded(job.run(unmasked))).stderr).toContain(`kept in ${folder}-`);
    expect(profilesIn(folder)).toHaveLength(1);
    rmSync(folder, { recursive: true, maxRetries: 5 });
    chmodSync(join(job.cwd, 'elsewhere'), 0o700);
    symlinkSync(join(job.cwd, 'elsewhere'), folder);
    expect((await succeeded(job.run(unmasked))).stderr).toContain(`kept in ${folder}-`);
    expect(profilesIn(folder)).toEqual([]);
  });
});
