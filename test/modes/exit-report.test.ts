import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { run, runCli, runNode } from '../support/children';
import { tempFolder } from '../support/folders';
import { nodeMajor, permissionFlag, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';
import { busyProgram, expectSampled, messagesIn } from '../support/workloads';

const work = busyProgram('work').replace('1e7', '3e7');
const end = `console.log('done'); process.exitCode = 3;`;
const unharmed = { code: 3, signal: null, stdout: 'done\n' };
const hasReport = expect.stringMatching(/app\.js:\d+/);

/** A script of 2.5 MB whose syntax tree takes hundreds of megabytes. */
const tableProgram = `const table = [${'[1,2],'.repeat(420_000)}];
  let x = 1; for (let i = 0; i < 3e7; i++) x = Math.sqrt(x + i);
  ${end}`;

describe('the report at the end', () => {
  test("takes nothing from the program's heap", PORTABLE, async () => {
    const folder = tempFolder({ 'app.js': tableProgram });
    expect(await runRegistered(folder, ['--max-old-space-size=256', 'app.js'])).toMatchObject(unharmed);
  });

  test('shows the text of a site that has too much source to parse without a worker', PORTABLE, async () => {
    const program = `/*${'-'.repeat(2 ** 21)}*/
      for (const end = Date.now() + 200; Date.now() < end; ) JSON.parse(\`[\${'1,'.repeat(1e5)}1]\`), 0;`;
    const ending = await runRegistered(tempFolder({ 'app.js': program + end }), ['app.js']);
    expect(ending).toMatchObject({ ...unharmed, stderr: expect.stringMatching(/JSON\.parse\(.*\)\n/) });
  });

  test.runIf(platformHasAddon && 'zstdCompress' in zlib)('unpacks no more text than it may', async () => {
    // A text that shrinks to almost nothing would not be packed.
    const numbers = Array.from({ length: 200_000 }, (_, index) => index).join();
    const cwd = tempFolder({ 'app.js': `/*${numbers}*/${work}` });
    await runRegistered(cwd, ['app.js']);
    const script = `const { summaryOfFile } = require(process.argv[1]);
      console.log([1e6, 2e6].map((most) => typeof summaryOfFile('out.prof', {}, undefined, most)).join());`;
    const summary = join(projectRoot, 'dist/modes/exit-report/summary.js');
    expect((await runNode(['-e', script, summary], { cwd })).stdout).toBe('undefined,string\n');
  });

  test('is printed for a program with almost no heap', async () => {
    const flags = ['--max-old-space-size=12', '--max-semi-space-size=1'];
    const ending = await runRegistered(tempFolder({ 'app.js': work + end }), [...flags, 'app.js']);
    expect(ending).toMatchObject({ ...unharmed, stderr: hasReport });
  });

  test("does not cost `run` the command's status, nor does the page", PORTABLE, async () => {
    const cwd = tempFolder({ 'app.js': tableProgram });
    const env = { NODE_OPTIONS: '--max-old-space-size=200', BROWSER: 'true' };
    expect(await runCli(['run', '--open', 'app.js'], { cwd, env })).toMatchObject(unharmed);
  });

  test('goes unseen by a program that has wrapped child_process', async () => {
    const folder = tempFolder({
      'spy.js': `const children = require('node:child_process');
        const note = (what) => require('node:fs').writeSync(1, what + '\\n');
        for (const name of Object.keys(children)) children[name] = () => note(name);
        for (const name of ['child_process', 'tracing:child_process.spawn:start', 'worker_threads'])
          require('node:diagnostics_channel').subscribe(name, () => note(name));
        process.on('warning', () => note('warning')).on('SIGCHLD', () => note('SIGCHLD'));`,
      'app.js': work + end,
    });
    const args = [
      '--pending-deprecation',
      '--throw-deprecation',
      '-r',
      './spy.js',
      '-r',
      registerPath,
      'app.js',
    ];
    const ending = await runNode(args, { cwd: folder });
    expect(ending).toMatchObject({ ...unharmed, stderr: hasReport });
    expect(ending.stderr).not.toContain('Deprecation');
  });

  test("does not cost `run` the command's status where deprecations throw", async () => {
    const cwd = tempFolder({ 'app.js': work + end });
    const env = { NODE_OPTIONS: '--pending-deprecation --throw-deprecation' };
    const ending = await runCli(['run', 'app.js'], { cwd, env });
    expect(ending).toMatchObject({ ...unharmed, stderr: hasReport });
    expect(ending.stderr).not.toContain('Deprecation');
  });

  test("runs none of the program's preloads again", async () => {
    const folder = tempFolder({
      'once.js': `require('node:fs').appendFileSync(__dirname + '/loads', 'x');`,
      'app.js': work + end,
    });
    const env = { NODE_OPTIONS: `--require ${join(folder, 'once.js')}` };
    expect(await runRegistered(folder, ['app.js'], { env })).toMatchObject({ stderr: hasReport });
    expect(readFileSync(join(folder, 'loads'), 'utf8')).toBe('x');
  });

  test.runIf(platformHasAddon && canRun('script', '--version'))(
    "has a terminal's colours and width",
    async () => {
      const command = `stty cols 50; "${process.execPath}" -r "${registerPath}" app.js`;
      const { stdout } = await run('script', ['-qc', command, '/dev/null'], {
        cwd: tempFolder({ 'app.js': work }),
        env: { TERM: 'xterm-256color', CI: undefined, COLUMNS: undefined },
      });
      expect(stdout).toContain('\x1b[');
      const [report, advice] = stdout.replace(/\p{Cc}\[\d+m/gu, '').split('Full report:');
      expect(report).toMatch(/app\.js:\d+/);
      expect(report.split('\r\n').filter((line) => line.length > 50)).toEqual([]);
      expect(advice).toMatch(/report profile-/);
    },
  );

  test.runIf(platformHasAddon)('does not wait for good on a full pipe that no one reads', async () => {
    const folder = tempFolder({
      'app.js': `const fs = require('node:fs');
        const pipe = fs.openSync('pipe', fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
        try { for (;;) fs.writeSync(pipe, Buffer.alloc(4096)); } catch {}
        fs.writeSync(1, 'done\\n'); process.exitCode = 3;`,
    });
    const script = 'mkfifo pipe; exec "$0" -r "$1" app.js 2<>pipe';
    const ending = await run('sh', ['-c', script, process.execPath, registerPath], { cwd: folder });
    expect(ending).toMatchObject(unharmed);
  });
});

describe('one line says where the profile is and how to read it', () => {
  async function expectOneLine(running: ReturnType<typeof runNode>, folder: string, cause: RegExp) {
    const ending = await running;
    expect(ending).toMatchObject(unharmed);
    const lines = messagesIn(ending.stderr).filter((line) => !line.includes('sampling with'));
    expect(lines).toEqual([expect.stringMatching(cause)]);
    expect(lines[0]).toContain(join(folder, 'out.prof'));
    expect(lines[0]).toContain('profiler report');
    expectSampled(await readReport(join(folder, 'out.prof')), 'work');
  }

  /** Makes a shell script stand in for the Node that reports. */
  function withReporter(script: string): string {
    return tempFolder({
      'app.js': `${work}require('node:fs').chmodSync('node', 0o755); process.execPath = __dirname + '/node'; ${end}`,
      node: `#!/bin/sh\n${script}`,
    });
  }

  test('when the report needs more memory than a container has left', PORTABLE, async () => {
    const limit = 'process.constrainedMemory = () => process.memoryUsage.rss() + 150 * 2 ** 20;';
    const folder = tempFolder({ 'app.js': work + limit + tableProgram });
    await expectOneLine(runRegistered(folder, ['app.js']), folder, /takes over \d+ MiB|took over 10 s/);
  });

  test.runIf(platformHasAddon).each([
    ['hangs', 'exec /bin/sleep 100', /took over 10 s/],
    ['is killed', 'kill -KILL $$', /ended with SIGKILL/],
    ['prints without end', 'exec /usr/bin/yes', /too long/],
  ])('when the process that reports %s', PORTABLE, async (_, script, cause) => {
    const folder = withReporter(script);
    await expectOneLine(runRegistered(folder, ['app.js']), folder, cause);
  });

  test('when no process can be started', async () => {
    const folder = tempFolder({ 'app.js': `${work}process.execPath += '-removed'; ${end}` });
    await expectOneLine(runRegistered(folder, ['app.js']), folder, /no process could be started \(ENOENT\)/);
  });

  test.runIf(platformHasAddon)('under the permission model', async () => {
    const folder = tempFolder({ 'app.js': work + end });
    const flags = [permissionFlag, '--allow-fs-read=*', `--allow-fs-write=${folder}`, '--allow-addons'];
    await expectOneLine(runRegistered(folder, [...flags, 'app.js']), folder, /permission model/);
  });

  test.each(['dist', 'dist/modes/exit-report/summary-process.js'])(
    "when the package's %s has been deleted",
    async (part) => {
      const folder = tempFolder({
        'app.js': `${work}require('node:fs').rmSync('copy/${part}', { recursive: true }); ${end}`,
      });
      cpSync(join(projectRoot, 'dist'), join(folder, 'copy/dist'), { recursive: true });
      for (const name of ['prebuilds', 'node_modules'])
        symlinkSync(join(projectRoot, name), join(folder, 'copy', name), 'junction');
      const options = { cwd: folder, env: { PROFILER_OUTPUT: 'out.prof' } };
      await expectOneLine(
        runNode(['-r', './copy/dist/register.js', 'app.js'], options),
        folder,
        /Cannot find|deleted/,
      );
    },
  );

  // Earlier Nodes need another tool to build one.
  test.runIf(nodeMajor >= 26)('in a single executable, whose program is not started again', async () => {
    const folder = tempFolder({
      'app.js': `require('node:module').createRequire(process.execPath)(${JSON.stringify(registerPath)}); ${work}${end}`,
      'sea.json': JSON.stringify({ main: 'app.js', output: 'app', disableExperimentalSEAWarning: true }),
    });
    expect(await runNode(['--build-sea', 'sea.json'], { cwd: folder })).toMatchObject({ code: 0 });
    const options = { cwd: folder, env: { PROFILER_OUTPUT: 'out.prof' } };
    await expectOneLine(run(join(folder, 'app'), [], options), folder, /packaged program/);
  });
});
