import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isInStandby, processTreesOf } from '../../src/attach/processes';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';
import { attach, placeOf, read } from './captures';
import { attachAtLength, startTarget, until } from './support';
import { freePort, openingsIn, portsOf, UNPREPARED, unprepared } from './unprepared';

const lineOf = (comment: string) => ({ file: UNPREPARED, line: placeOf(comment, '', UNPREPARED).line });
const holding = (comment: string): unknown => expect.objectContaining(lineOf(comment));

describe.runIf(platformHasAddon && canRun('ss', '--version'))('attach --inject', () => {
  test.each(['loop', 'regexp', 'atomics'])('names the line of a stuck process: %s', async (scene) => {
    const { pid } = await unprepared(scene);
    const ports = await portsOf(pid);
    const { sites, streams, stderr } = await attach(pid, '--inject');
    expect(sites.filter(({ fraction }) => fraction > 0.9)).toContainEqual(holding(scene));
    expect(streams).toMatchObject([{ pid: Number(pid), threadId: 0, main: UNPREPARED, ended: true }]);
    expect(stderr).toMatch(/Injecting the engine into \d+.*"Debugger listening on/);
    expect(await portsOf(pid)).toEqual(ports);
  });

  test('an idle server lives on, is asked nothing, and stands by from then on', async () => {
    const target = await unprepared('idle', [`--inspect-port=${await freePort()}`]);
    const [port] = await portsOf(target.pid);
    await attach(target.pid, '--inject');
    await attach(target.pid);
    await attach(target.pid, '--inject', '--memory');
    expect(await portsOf(target.pid)).toEqual([port]);
    expect(openingsIn(target.said())).toBe(1);
    await fetch(`http://127.0.0.1:${port}/after`);
    expect(await target.printed('/after')).toBe('ready\nasked for /after\n');
  });

  test('the port does not open again when a stuck loop turns, but still does for the operator', async () => {
    const target = await unprepared('loop');
    const ports = await portsOf(target.pid);
    await attach(target.pid, '--inject');
    writeFileSync(join(target.folder, 'go'), '');
    await target.printed('turned');
    expect([await portsOf(target.pid), openingsIn(target.said())]).toEqual([ports, 1]);
    target.process.kill('SIGUSR1');
    await until(() => openingsIn(target.said()) === 2);
    expect(await portsOf(target.pid)).toHaveLength(2);
  });

  test("leaves the program's last match of a regular expression alone", async () => {
    const target = await unprepared('lastMatch');
    await attach(target.pid, '--inject');
    writeFileSync(join(target.folder, 'go'), '');
    expect(await target.printed('last match')).toContain('last match: kept\n');
  });

  test('finds a debugger whose port the flags do not show', PORTABLE, async () => {
    const { pid } = await unprepared('ownPort', [`--inspect-port=${await freePort()}`]);
    const ports = await portsOf(pid);
    await attach(pid, '--inject');
    expect(await portsOf(pid)).toEqual(ports);
  });

  test.each([
    ['at a known port', freePort],
    ['at any port', () => Promise.resolve(0)],
  ])("uses the operator's debugger %s, and leaves it open", async (_, port) => {
    // With a listener of the program's own, a signal would end it.
    const { pid } = await unprepared('listener', [`--inspect=${await port()}`]);
    const ports = await portsOf(pid);
    await attach(pid, '--inject');
    expect(ports).toHaveLength(2);
    expect(await portsOf(pid)).toEqual(ports);
  });

  test('covers workers, nested ones too, and a later one when it is run again', async () => {
    const target = await unprepared('workers');
    const threadsIn = ({ streams }: ReturnType<typeof read>) =>
      streams.map(({ threadId }) => threadId).sort();
    const first = await attach(target.pid, '--inject');
    expect([threadsIn(first), first.sites]).toEqual([[0, 1, 2], expect.arrayContaining([holding('nested')])]);
    target.process.kill('SIGUSR2');
    await target.printed('started');
    const second = await attach(target.pid, '--inject');
    expect([threadsIn(second), await portsOf(target.pid)]).toEqual([[0, 1, 2, 3], []]);
    expect(second.sites).toContainEqual(holding('later'));
  });

  test('loses no `terminate` that comes while workers are injected', async () => {
    const target = await unprepared('terminating');
    await attach(target.pid, '--inject');
    expect(await target.printed('ended')).toContain('restored: true');
  });

  test.each([
    ['come and go', 'churn', 'new threads keep starting', 'still churning'],
    ['are blocked in a native call', 'withBlockedWorker', 'blocked in a native call', 'ended'],
  ])('leaves out workers that %s, and says so', async (_, scene, reason, sign) => {
    const target = await unprepared(scene);
    const { code, stderr } = await runCli(['attach', target.pid, '--inject', '--for', '200ms'], {
      cwd: tempFolder(),
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`${reason}[^]*Sampling`))]);
    if (scene === 'churn') writeFileSync(join(target.folder, 'go'), '');
    else target.process.kill('SIGUSR2');
    await target.printed(sign);
    expect(await portsOf(target.pid)).toEqual([]);
  });

  test.each([
    ['a main thread with only loader hooks beside it', 'logging', [0]],
    ['a worker', 'loggingWorker', [0, 1]],
  ])('leaves no session in %s', async (_, scene, threads) => {
    const target = await unprepared(scene, ['--inspect-port=0', '--expose-gc']);
    const { streams } = await attach(target.pid, '--inject');
    expect(streams.map(({ threadId }) => threadId).sort()).toEqual(threads);
    writeFileSync(join(target.folder, 'go'), '');
    expect(await target.printed('kept: ')).toContain('kept: false');
  });

  test('three commands at once open the debugger once', PORTABLE, async () => {
    const target = await unprepared('loop');
    const ports = await portsOf(target.pid);
    const profiles = await Promise.all([1, 2, 3].map(() => attach(target.pid, '--inject')));
    expect(profiles.map(({ streams }) => streams.length)).toEqual([1, 1, 1]);
    expect([openingsIn(target.said()), await portsOf(target.pid)]).toEqual([1, ports]);
  });

  test('covers a cluster that shares one port, and a process that joins it', async () => {
    const target = await unprepared('cluster', [], { NODE_OPTIONS: `--inspect-port=${await freePort()}` });
    const client = await attachAtLength(target.pid, '--inject');
    await until(() => client.said().includes('Sampling'));
    target.process.kill('SIGUSR2');
    await until(() => client.said().includes('Also sampling'));
    client.process.kill('SIGINT');
    expect((await client.ended).code).toBe(0);
    const [tree] = processTreesOf([Number(target.pid)]);
    expect(
      read(client.output)
        .streams.map(({ pid }) => pid)
        .sort(),
    ).toEqual(tree.sort());
    // The primary passed the signal on, and no worker answered it.
    expect([tree.length, openingsIn(target.said()), await portsOf(target.pid)]).toEqual([4, 4, []]);
    expect(target.said()).not.toContain('failed');
  });

  test('covers a primary that forks while its workers are injected', PORTABLE, async () => {
    const { pid } = await unprepared('growingCluster');
    await attach(pid, '--inject');
    expect([processTreesOf([Number(pid)])[0].map(isInStandby), await portsOf(pid)]).toEqual([
      [true, true, true],
      [],
    ]);
  });

  test('samples a worker once, if it stood by before its primary was injected', PORTABLE, async () => {
    const target = await unprepared('cluster');
    const [[, worker]] = processTreesOf([Number(target.pid)]);
    await attach(String(worker), '--inject');
    const { streams } = await attach(target.pid, '--inject');
    expect(new Set(streams.map(({ pid }) => pid)).size).toBe(3);
    expect([streams.length, await portsOf(target.pid)]).toEqual([3, []]);
    // Only its primary's one signal was ignored.
    process.kill(worker, 'SIGUSR1');
    await until(() => openingsIn(target.said()) === 5);
  });

  test('gives up SIGPROF when the program listens for it', PORTABLE, async () => {
    const target = await unprepared('sigprof');
    const client = await attachAtLength(target.pid, '--inject');
    await until(() => client.said().includes('Sampling'));
    target.process.kill('SIGUSR2');
    expect(await target.printed('listened')).not.toContain('got SIGPROF');
  });

  test('works beside a recording that `register` makes', PORTABLE, async () => {
    const { pid } = await unprepared('loop', ['--inspect-port=0', '--require', registerPath]);
    const { sites, streams } = await attach(pid, '--inject');
    expect(streams).toHaveLength(1);
    expect(sites).toContainEqual(holding('loop'));
  });

  test('gets no source text from a process that withholds it', PORTABLE, async () => {
    const { pid } = await unprepared('loop', undefined, { PROFILER_SOURCES: '0' });
    const { bytes, samples } = await attach(pid, '--inject');
    expect([samples > 0, bytes.includes('spinUntil(')]).toEqual([true, false]);
  });

  test('passes through npm and a shell, and injects neither', PORTABLE, async () => {
    const scripts = { start: `node --inspect-port=0 ${UNPREPARED} idle` };
    const folder = tempFolder({ 'package.json': JSON.stringify({ scripts }) });
    const { pid } = await startTarget('npm', ['start', '--prefix', folder, '--no-update-notifier']);
    expect((await attach(pid, '--inject')).streams).toMatchObject([{ main: UNPREPARED }]);
    expect(processTreesOf([Number(pid)])[0].filter(isInStandby)).toHaveLength(1);
  });

  test('top injects too', PORTABLE, async () => {
    const { pid } = await unprepared('loop');
    const { stdout } = await succeeded(runCli(['top', pid, '--inject', '--for', '1500ms']));
    expect(stdout).toMatch(/unprepared\.cjs:\d+:\d+ +fs\.existsSync\(file\)/);
  });
});
