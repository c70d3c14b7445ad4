import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { libuvRefusesAddress } from '../../src/attach/address';
import { processTreesOf, listenersOf, statusOf } from '../../src/attach/processes';
import { run, runCli, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun, canUse } from '../support/tools';
import { refusalOf } from './captures';
import { attachAtLength, SCENES, standBy, startTarget, until } from './support';

/** The flags of unshare for new PID and mount namespaces. */
const IN_CONTAINER = ['--pid', '--fork', '--mount-proc'];
const canMakeContainer = canRun('unshare', ...IN_CONTAINER, 'true');
const isRoot = canUse('the root user', process.getuid?.() === 0);

/** A process that passes for one in standby, and greets its clients with this. */
function pretender(greeting: string) {
  const source = `
    process.title = 'profiler@' + process.pid.toString(36).padStart(6, '0');
    require('node:net')
      .createServer((socket) => socket.on('error', () => {}).end(${JSON.stringify(greeting)}))
      .listen(('\\0' + process.title).padEnd(108, '\\0'), () => console.log('ready'));`;
  return startTarget(process.execPath, ['-e', source]);
}

test.each([
  [['node'], 'Give the id of a process'],
  [['1', '--for', '10'], '--for must be a time such as'],
  [['1', '--rate', '0'], '--rate must be a number from 1 to 10000'],
])('attach %j is refused before anything is asked', async (args, message) => {
  expect(await refusalOf(...args)).toContain(message);
});

test('attach says that it needs Linux', async () => {
  const source = `Object.defineProperty(process, 'platform', { value: 'darwin' }); require(${JSON.stringify(cliPath)});`;
  const { stderr } = await runNode([join(tempFolder({ 'mac.js': source }), 'mac.js'), 'attach', '9999999']);
  expect(stderr).toContain('Attaching needs Linux');
});

describe.runIf(platformHasAddon)('attach names the cause and the remedy', () => {
  test('no such process', PORTABLE, async () => {
    // Above the kernel's largest id.
    expect(await refusalOf('9999999')).toMatch(/There is no process 9999999.*container/);
  });

  test.each([
    [undefined, /not in standby.*--inject.*PROFILER_MODE=standby node --require/],
    ['standby', /has PROFILER_MODE set.*must also preload/],
  ])('not preloaded, with PROFILER_MODE=%s', async (mode, message) => {
    const target = await startTarget(process.execPath, [SCENES, 'idle'], { env: { PROFILER_MODE: mode } });
    expect(await refusalOf(target.pid)).toMatch(message);
    target.process.kill('SIGTERM');
    expect(await target.ended).toMatchObject({ signal: 'SIGTERM', stderr: '' });
  });

  test('stopped, during a capture or before it, and left so', async () => {
    const target = await standBy('idle');
    const client = await attachAtLength(target.pid);
    target.process.kill('SIGSTOP');
    await until(() => statusOf(Number(target.pid))?.isStopped === true);
    client.process.kill('SIGINT');
    const remedy = `kill -CONT ${target.pid}`;
    expect(await client.ended).toMatchObject({ code: 1, stderr: expect.stringContaining(remedy) });
    expect(await refusalOf(target.pid)).toContain(remedy);
    expect(statusOf(Number(target.pid))?.isStopped).toBe(true);
  });

  test('an output that cannot be written', PORTABLE, async () => {
    const { pid, folder } = await standBy('idle');
    const { code, stderr } = await runCli(['attach', pid, '--for', '1h', '-o', join(folder, 'no/out.prof')]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot write the profile to')]);
  });

  // A pretender listens through libuv.
  test.skipIf(libuvRefusesAddress).each([
    ['profiler 2 ready and more\n', 'runs a newer release'],
    ['', 'hung up, though it is still running'],
    ['profiler 1 busy\n', 'End another attach or top'],
    ['HTTP/1.1 400 Bad Request\r\n', 'not a profile'],
  ])('the greeting %j', async (greeting, message) => {
    expect(await refusalOf((await pretender(greeting)).pid)).toContain(message);
  });

  test.skipIf(libuvRefusesAddress)('a release that cannot sample memory', async () => {
    const { pid } = await pretender('profiler 1 ready\nprofiler 1 invalid\n');
    expect(await refusalOf(pid, '--memory')).toContain(
      'an older release of profiler, which cannot sample memory',
    );
  });

  test.runIf(canRun('unshare', '-n', 'true'))('another container', async () => {
    const { pid } = await startTarget(
      'unshare',
      ['-n', process.execPath, '-r', registerPath, SCENES, 'idle'],
      {
        env: { PROFILER_MODE: 'standby' },
      },
    );
    expect(await refusalOf(pid)).toMatch(/another container.*Run this inside it/);
  });

  describe.runIf(canMakeContainer)('a client that shares only the network', () => {
    const printsGreeting = (name: string) => `
      const socket = require(${JSON.stringify(join(projectRoot, 'dist/attach/address.js'))}).connectToListener('${name}');
      socket.end().pipe(process.stdout);`;
    const inContainer = [...IN_CONTAINER, process.execPath];

    test.each([
      ['in a container under the process', [], inContainer],
      ['in a container beside it', inContainer, inContainer],
      ['outside its container', inContainer, []],
    ])('is refused %s', async (_, host, client) => {
      const start = (prefix: string[], args: string[]): [string, string[]] =>
        prefix.length > 0 ? ['unshare', [...prefix, ...args]] : [process.execPath, args];
      const target = await startTarget(...start(host, ['-r', registerPath, SCENES, 'endless']), {
        env: { PROFILER_MODE: 'standby' },
      });
      const [name] = processTreesOf([Number(target.pid)])[0].flatMap(listenersOf);
      expect((await run(...start(client, ['-e', printsGreeting(name)]))).stdout).toBe(
        'profiler 1 container\n',
      );
    });

    test('is told to go inside, where it is answered', async () => {
      const target = await startTarget('unshare', [...inContainer, '-r', registerPath, SCENES, 'endless'], {
        env: { PROFILER_MODE: 'standby' },
      });
      const pid = String(processTreesOf([Number(target.pid)])[0][1]);
      const advice = /`nsenter (.*)`/.exec(await refusalOf(pid))?.[1].split(' ') ?? [];
      const attach = [cliPath, 'attach', '1', '--for', '200ms', '-o', join(target.folder, 'out.prof')];
      const { stdout, stderr } = await succeeded(run('nsenter', [...advice, process.execPath, ...attach]));
      expect(stdout + stderr).toContain('findRoot');
    });
  });

  test.runIf(isRoot)('another user, even root, judged by who the process is now', async () => {
    const { pid } = await standBy('dropsPrivileges');
    expect(await refusalOf(pid)).toMatch(/answers only the user.*sudo -u '#54321'/);
    // Loaded first, as the other users may not be able to read this checkout.
    const source = `
      const { Attachment } = require(${JSON.stringify(join(projectRoot, 'dist/attach/attachment.js'))});
      process.setuid(Number(process.argv[1]));
      const request = { rate: 100, clock: 'wall', sources: true, run: 'a' };
      new Attachment({ pids: [${pid}], request, millis: 10, onChunk: () => console.log('chunk') })
        .start().catch((error) => console.log(error.message));`;
    expect((await runNode(['-e', source, '54322'])).stdout).toMatch(
      /^Process \d+ answers only the user.*\n$/,
    );
    expect((await runNode(['-e', source, '54321'])).stdout).toMatch(/^(chunk\n)+$/);
  });
});
