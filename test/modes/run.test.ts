import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, start } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, platformHasAddon } from '../support/paths';
import { readReport } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { busyProgram, expectSampledNatively } from '../support/workloads';

const app = {
  'app.js': `${busyProgram('work')}
    console.log(JSON.stringify([require('node:fs').readFileSync(0, 'utf8'), ...process.argv.slice(2)]));
    process.exitCode = 3; // a secret`,
};

describe('profiler run', () => {
  test.each([[['app.js']], [['app']], [['--', 'app.js']], [['node', 'app.js']], [['--', 'node', 'app.js']]])(
    '%j passes on input, arguments and the exit code',
    PORTABLE,
    async (command) => {
      const cwd = tempFolder(app);
      const args = ['-o', 'x', '--help', '--', 'two words'];
      const ending = await runCli(['run', '-o', 'out.prof', ...command, ...args], { cwd, input: 'in' });
      expect(ending).toMatchObject({ code: 3, stdout: `${JSON.stringify(['in', ...args])}\n` });
      expect(ending.stderr).toMatch(/app\.js:\d+:\d+/);
      expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'work');
    },
  );

  test('takes flags over variables', PORTABLE, async () => {
    const cwd = tempFolder(app);
    const env = { PROFILER_RATE: '5', PROFILER_OUTPUT: 'other.prof' };
    await runCli(['run', '--rate', '2000', '--clock=cpu', '--no-sources', '-o', 'out.prof', 'app.js'], {
      cwd,
      env,
    });
    const text = readFileSync(join(cwd, 'out.prof'), 'latin1');
    expect(text).toContain(`"rate":2000,"sources":false,"clock":"${platformHasAddon ? 'cpu' : 'wall'}"`);
    expect(text).not.toContain('a secret');
    expect(existsSync(join(cwd, 'other.prof'))).toBe(false);
  });

  test.each([
    [['--rate', '0', 'app.js'], /--rate must be a number from 1 to 10000/],
    [['--clock', 'sun', 'app.js'], /--clock must be "wall" or "cpu"/],
    [['--', 'no-such-command'], /Cannot run no-such-command/],
    [[], /missing required argument/],
  ])('refuses %j and leaves no file', PORTABLE, async (args, message) => {
    const cwd = tempFolder(app);
    const { code, stdout, stderr } = await runCli(['run', ...args], { cwd });
    expect([code !== 0, stdout, stderr]).toEqual([true, '', expect.stringMatching(message)]);
    expect(readdirSync(cwd)).toEqual(['app.js']);
  });

  test('runs the program unsampled if the output cannot be written', async () => {
    const ending = await runCli(['run', '-o', 'missing/out.prof', 'app.js'], { cwd: tempFolder(app) });
    expect(ending).toMatchObject({ code: 3, stderr: expect.stringMatching(/^profiler: Cannot write.*\n$/) });
  });

  test('says so if the command started no Node', async () => {
    const ending = await runCli(['run', '--', 'sh', '-c', 'exit 4'], { cwd: tempFolder() });
    expect(ending).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('No Node.js process was sampled'),
    });
  });

  test.each(['SIGKILL', 'SIGTERM', 'SIGPIPE', 'SIGUSR1'])(
    'reports, then dies of the same %s',
    async (signal) => {
      const cwd = tempFolder({ 'app.js': busyProgram('work') });
      const ending = await runCli(['run', '--', 'sh', '-c', `node app.js; kill -${signal.slice(3)} $$`], {
        cwd,
      });
      expect(ending).toMatchObject({ code: null, signal, stderr: expect.stringMatching(/app\.js:\d+/) });
    },
  );
});

describe.each(['SIGINT', 'SIGTERM'] as const)('%s', (signal) => {
  function startRun(program: string) {
    const options = { cwd: tempFolder({ 'app.js': program }), detached: true };
    const cli = start(process.execPath, [cliPath, 'run', 'app.js'], options);
    const { pid = NaN } = cli.process;
    return { cli, toCommand: () => process.kill(pid, signal), toGroup: () => process.kill(-pid, signal) };
  }

  test('reaches the child once, whether sent to the command or, as Ctrl+C is, to its group', async () => {
    const { cli, toCommand, toGroup } = startRun(`let count = 0;
      process.on('${signal}', () => {
        const seen = ++count;
        // Long enough for a second copy to arrive.
        setTimeout(() => (console.log('got', seen, 'of', count), seen === 4 && process.exit(6)), 700);
      });
      setTimeout(() => {}, 100_000);
      console.log('ready');`);
    await cli.printed('ready');
    for (const [index, send] of [toGroup, toCommand, toGroup, toCommand].entries()) {
      send();
      await cli.printed(`got ${index + 1}`);
    }
    const stdout = 'ready\ngot 1 of 1\ngot 2 of 2\ngot 3 of 3\ngot 4 of 4\n';
    expect(await cli.ended).toMatchObject({ code: 6, stdout });
  });

  test.runIf(platformHasAddon)('ends a stuck child, whose report is still printed', async () => {
    const { cli, toGroup } =
      startRun(`const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); };
      spin(2000); console.log('ready'); spin(100_000);`);
    await cli.printed('ready');
    toGroup();
    expect(await cli.ended).toMatchObject({ signal, stderr: expect.stringMatching(/app\.js:\d+:\d+/) });
  });
});
