import { chmodSync, copyFileSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { debuggerFlagsIn } from '../../src/attach/inject/node-flags';
import {
  commandOf,
  idsIn,
  isInStandby,
  processTreesOf,
  statusFieldsOf,
  statusOf,
} from '../../src/attach/processes';
import { runNode, start, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, nodeMajor, platformHasAddon, projectRoot } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun, canUse } from '../support/tools';
import { refusalOf } from './captures';
import { startTarget, until } from './support';
import { listenOnFreePort, openingsIn, portsOf, UNPREPARED, type Unprepared, unprepared } from './unprepared';

const canMount = canRun('unshare', '--mount', 'true');
const isRoot = canUse('the root user', process.getuid?.() === 0);
const hasFlag = (flag: string) => process.allowedNodeEnvironmentFlags.has(flag);
const PERMISSION_FLAGS = [
  hasFlag('--permission') ? '--permission' : '--experimental-permission',
  ...['--allow-net'].filter(hasFlag),
];

/** What the command says. The target must be unharmed, and have printed nothing. */
async function refusalFor(target: Unprepared): Promise<string> {
  const saidBefore = target.said();
  const refusal = await refusalOf(target.pid, '--inject');
  expect([statusOf(Number(target.pid))?.pid, target.said()]).toEqual([Number(target.pid), saidBefore]);
  return refusal;
}

/** Starts the command where the target's memory reads as empty, as good as unreadable. */
function attachBlind(pid: string, ...flags: string[]) {
  const script = `mount --bind /dev/null /proc/${pid}/mem && exec "$@"`;
  const command = [process.execPath, cliPath, 'attach', pid, '--inject', '--for', '200ms', ...flags];
  return start('unshare', ['--mount', 'sh', '-c', script, 'sh', ...command], { cwd: tempFolder() });
}

const hasGuard = (pid: string) => idsIn('/proc').some((id) => commandOf(id).endsWith(`debugger of ${pid}`));

/** Resolves once Node's thread for SIGUSR1, which blocks all signals and otherwise never wakes, has woken. */
function untilSignalled(pid: string): Promise<void> {
  const wakings = () =>
    idsIn(`/proc/${pid}/task`)
      .map(statusFieldsOf)
      .filter((field) => field('SigBlk').startsWith('ffff'))
      .map((field) => field('voluntary_ctxt_switches'))
      .join();
  const before = wakings();
  return until(() => wakings() !== before);
}

test.each([
  [[], { host: '127.0.0.1', port: 9229, opensAtStart: false, tellsUrl: true }],
  [['--inspect', 'app.js'], { port: 9229, opensAtStart: true }],
  [['--inspect=0.0.0.0'], { host: '0.0.0.0', port: 9229 }],
  [['--inspect-brk=[::1]:9300'], { host: '[::1]', port: 9300, opensAtStart: true }],
  [['--inspect_port', '1', '--debug-port=2'], { port: 2, opensAtStart: false }],
  [['--inspect-port=:9300'], { host: '127.0.0.1', port: 9300 }],
  [['--inspect-publish-uid', 'stderr'], { tellsUrl: false }],
  [['--inspect-publish-uid=stderr,http'], { tellsUrl: true }],
])("the debugger's flags in %j", (words, flags) => {
  expect(debuggerFlagsIn(words)).toMatchObject(flags);
});

describe.runIf(platformHasAddon)('--inject sends no signal to a process that', () => {
  test('is not Node, though it has that name and catches the signal', PORTABLE, async () => {
    const folder = tempFolder();
    copyFileSync('/bin/sh', join(folder, 'node'));
    const { pid } = await startTarget(join(folder, 'node'), [
      '-c',
      'trap exit USR1; echo ready; sleep 600 & wait',
    ]);
    expect(await refusalOf(pid, '--inject')).toContain('is not Node');
    expect(statusOf(Number(pid))).toBeDefined();
  });

  test.each([
    ['listens for it', 'listener', 'listens for SIGUSR1 itself'],
    ['once listened for it, and would now die of it', 'formerListener', 'does not open its debugger'],
  ])('%s', async (_, scene, reason) => {
    expect(await refusalFor(await unprepared(scene))).toContain(reason);
  });

  test('is in execSync, or in a read that the signal would fail', async () => {
    const refusals = await Promise.all(
      ['exec', 'read'].map(async (scene) => refusalFor(await unprepared(scene))),
    );
    for (const refusal of refusals) expect(refusal).toContain('blocked in a synchronous call');
  });

  test.each([
    [['--heapsnapshot-signal=SIGUSR1'], 'listens for SIGUSR1 itself'],
    [[...PERMISSION_FLAGS, '--allow-fs-read=*', '--no-warnings'], 'does not open its debugger'],
    [['--inspect-port=0.0.0.0:0'], 'where other machines could run code'],
    [['--inspect-publish-uid=stderr'], "hides its debugger's URL"],
    ...(hasFlag('--disable-sigusr1')
      ? [[['--disable-sigusr1'], 'does not open its debugger'] as [string[], string]]
      : []),
  ])('runs with %j', async (flags, reason) => {
    expect(await refusalFor(await unprepared('idle', flags))).toContain(reason);
  });

  test('is still starting, and adds a listener as it does', async () => {
    // The shell becomes Node while the command is at work.
    const script = `echo ready; sleep 0.15; exec "$0" --inspect-port=0 "$1" listener`;
    const target = await startTarget('sh', ['-c', script, process.execPath, UNPREPARED]);
    expect(await refusalOf(target.pid, '--inject')).toMatch(/is not Node|listens for SIGUSR1/);
    expect(statusOf(Number(target.pid))).toBeDefined();
  });

  test('has run out of descriptors', PORTABLE, async () => {
    const script = 'ulimit -n 100; exec "$0" --inspect-port=0 "$1" noDescriptors';
    const target = await startTarget('sh', ['-c', script, process.execPath, UNPREPARED]);
    await target.printed('ran out');
    expect(await refusalOf(target.pid, '--inject')).toContain('nearly out of file descriptors');
  });

  test('is stopped', PORTABLE, async () => {
    const target = await unprepared('idle');
    target.process.kill('SIGSTOP');
    await until(() => statusOf(Number(target.pid))?.isStopped === true);
    expect(await refusalFor(target)).toContain('kill -CONT');
  });

  test('would find its port taken', PORTABLE, async () => {
    const held = await listenOnFreePort();
    onTestFinished(() => held.close());
    const target = await unprepared('idle', [`--inspect-port=${held.port}`]);
    expect(await refusalFor(target)).toContain(`something else listens on port ${held.port}`);
  });

  test("would pass it on to a cluster's worker that listens for it", async () => {
    const target = await unprepared('clusterWithListener');
    const [tree] = processTreesOf([Number(target.pid)]);
    const args = [cliPath, 'attach', target.pid, '--inject', '--for', '200ms'];
    const { code, stderr } = await runNode(args, { cwd: tempFolder() });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/listens for SIGUSR1[^]*cluster's primary[^]*Sampling/),
    ]);
    expect(processTreesOf([Number(target.pid)])).toEqual([tree]);
    expect(tree.filter(isInStandby)).toHaveLength(1);
  });

  test.runIf(canMount)('cannot see our files', PORTABLE, async () => {
    const script = `mount -t tmpfs none "$2" && exec "$0" "$1" idle`;
    const args = [
      '--mount',
      'sh',
      '-c',
      script,
      process.execPath,
      UNPREPARED,
      join(projectRoot, 'prebuilds'),
    ];
    expect(await refusalOf((await startTarget('unshare', args)).pid, '--inject')).toContain('cannot see');
  });

  test.runIf(canMount).each(['--net', '--pid'])('is in a container: %s', PORTABLE, async (namespace) => {
    const source = "console.log('ready'); setInterval(() => {}, 1000)";
    const { pid } = await startTarget('unshare', [namespace, '--fork', process.execPath, '-e', source]);
    expect(await refusalOf(pid, '--inject')).toContain('in another container');
  });

  test.runIf(canMount)('cannot be checked, unless the user says so', PORTABLE, async () => {
    const target = await unprepared('idle');
    expect((await attachBlind(target.pid).ended).stderr).toMatch(/cannot be checked.*--unchecked/);
    expect(target.said()).toBe('');
    await succeeded(attachBlind(target.pid, '--unchecked').ended);
    expect(await portsOf(target.pid)).toHaveLength(1);
  });
});

describe.runIf(platformHasAddon)('--inject leaves no port open', () => {
  test('when the engine does not load, even after a stuck loop turns', async () => {
    const target = await unprepared('loop', ['--inspect-port=0', '--no-addons']);
    const ports = await portsOf(target.pid);
    expect(await refusalOf(target.pid, '--inject')).toMatch(/could not load the engine.*addons is disabled/);
    expect(await portsOf(target.pid)).toEqual(ports);
    writeFileSync(join(target.folder, 'go'), '');
    await target.printed('turned');
    expect(await portsOf(target.pid)).toEqual(ports);
  });

  test("when the program's stack is nearly full", async () => {
    const { pid } = await unprepared('brink');
    await runNode([cliPath, 'attach', pid, '--inject', '--for', '200ms'], { cwd: tempFolder() });
    await until(() => !hasGuard(pid));
    expect(await portsOf(pid)).toHaveLength(1);
  });

  test.runIf(canMount).each(['SIGINT', 'SIGKILL'] as const)(
    'when the answer comes after the command has had %s',
    async (signal) => {
      const target = await unprepared('late');
      const signalled = untilSignalled(target.pid);
      const command = attachBlind(target.pid, '--unchecked');
      await signalled;
      command.process.kill(signal);
      const { stderr } = await command.ended;
      if (signal === 'SIGINT') expect(stderr).toMatch(/has not answered.*Our process \d+ stays behind/);
      expect([hasGuard(target.pid), openingsIn(target.said())]).toEqual([true, 0]);
      writeFileSync(join(target.folder, 'pipe'), '');
      await until(() => !hasGuard(target.pid));
      await target.printed('turned');
      expect(openingsIn(target.said())).toBeGreaterThan(0);
      expect([await portsOf(target.pid), isInStandby(Number(target.pid))]).toEqual([
        [expect.any(Number)],
        false,
      ]);
    },
  );

  test('when a long native call delays the answer', PORTABLE, async () => {
    const target = await unprepared('longNativeCall');
    await runNode([cliPath, 'attach', target.pid, '--inject', '--for', '200ms'], { cwd: tempFolder() });
    await target.printed('turned');
    await until(() => !hasGuard(target.pid));
    expect([openingsIn(target.said()) > 0, await portsOf(target.pid)]).toEqual([true, [expect.any(Number)]]);
  });

  test("in a cluster's worker that is forked just as its primary is signalled", async () => {
    const target = await unprepared('forksOnOpening');
    const args = [cliPath, 'attach', target.pid, '--inject', '--for', '200ms'];
    await succeeded(runNode(args, { cwd: tempFolder() }));
    writeFileSync(join(target.folder, 'go'), '');
    await target.printed('online');
    expect([openingsIn(target.said()), await portsOf(target.pid)]).toEqual([1, [expect.any(Number)]]);
  });

  test('but that of a debugger which the program opened, and stays no longer itself', PORTABLE, async () => {
    const target = await unprepared('openElsewhere');
    const ports = await portsOf(target.pid);
    expect(await refusalOf(target.pid, '--inject')).toMatch(/opened no debugger|has not answered/);
    await until(() => !hasGuard(target.pid));
    expect([ports.length, await portsOf(target.pid)]).toEqual([2, ports]);
  });
});

describe.runIf(platformHasAddon)('--inject', () => {
  test('finds the listener of a stripped Node', { skip: nodeMajor !== 24 }, async () => {
    const node = join(tempFolder(), 'service');
    await succeeded(start('strip', ['-o', node, process.execPath]).ended);
    const { pid } = await startTarget(node, [UNPREPARED, 'listener']);
    expect(await refusalOf(pid, '--inject')).toContain('listens for SIGUSR1 itself');
  });

  test.runIf(isRoot)("lets root sample another user's process", PORTABLE, async () => {
    const copy = tempFolder();
    chmodSync(copy, 0o755);
    for (const name of ['dist', 'prebuilds', 'package.json'])
      cpSync(join(projectRoot, name), join(copy, name), { recursive: true });
    const source = "process.setuid(12345); console.log('ready'); for (;;);";
    const { pid } = await startTarget(process.execPath, ['--inspect-port=0', '-e', source]);
    const args = [join(copy, 'dist/cli/main.js'), 'attach', pid, '--inject', '--for', '200ms'];
    symlinkSync(join(projectRoot, 'node_modules'), join(copy, 'node_modules'));
    expect((await succeeded(runNode(args, { cwd: copy }))).stderr).toContain('samples of busy time');
    expect(await portsOf(pid)).toEqual([]);
  });

  test('lets a process exit while its debugger is open, and says that it has', async () => {
    const target = await unprepared('exitsOnOpening');
    expect(await refusalOf(target.pid, '--inject')).toContain(`Process ${target.pid} has ended.`);
    expect((await target.ended).code).toBe(3);
  });

  test('is needed for --unchecked', PORTABLE, async () => {
    expect(await refusalOf('1', '--unchecked')).toContain('--unchecked is for --inject');
  });
});
