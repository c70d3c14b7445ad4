import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { listenersOf } from '../../src/attach/processes';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { attach, placeOf, read } from './captures';
import { attachAtLength, descriptorsOf, resourcesOf, SCENES, standBy, startTarget, until } from './support';

const hasSamples = (path: string) => existsSync(path) && read(path).samples > 0;

describe.runIf(platformHasAddon)('profiler attach', () => {
  test('names the site of an endless loop', async () => {
    const { pid } = await standBy('endless');
    const { sites, stderr, streams } = await attach(pid);
    const place = placeOf('endless', 'findRoot');
    expect(sites.find(({ line }) => line === place.line)).toMatchObject({
      ...place,
      text: 'findRoot(node)',
      fraction: expect.toSatisfy((fraction: number) => fraction > 0.9),
    });
    expect(stderr).toMatch(/1[.=] .*\n.*scenes\.cjs:\d+:\d+ in (findRoot|serveForever)/);
    expect(stderr).toMatch(/The event loop is stuck: [^]*\n +from: /);
    expect(streams).toMatchObject([{ pid: Number(pid), threadId: 0, rate: 1000, ended: true }]);
  });

  test.each([
    ['exec', 'execSync'],
    ['read', 'readSync'],
    ['regexp', 'test'],
  ])('names the call that holds a thread: %s', async (scene, callee) => {
    const { sites, kinds, states, samples } = await attach((await standBy(scene)).pid);
    const place = placeOf(scene, callee);
    const site = sites.find(({ file, line }) => file === SCENES && line === place.line);
    expect(site).toMatchObject(place);
    expect(site?.fraction).toBeGreaterThan(0.9);
    expect(scene === 'regexp' ? kinds.regexp : states.blocked).toBeGreaterThan(samples / 2);
  });

  test('accounts for all the time of an idle process, at the rate and clock asked for', async () => {
    const { instants, streams, stderr } = await attach(
      (await standBy('idle')).pid,
      '--rate',
      '2000.5',
      '--clock',
      'cpu',
    );
    expect(streams).toMatchObject([{ rate: 2000.5, clock: 'cpu' }]);
    // A Poisson count with a mean of 1,000 is below 700 less than once in 10^20 runs.
    expect(instants.idle).toBeGreaterThan(700);
    expect(stderr).toContain('The event loop was idle');
  });

  test.each([
    ['the process', { PROFILER_SOURCES: '0' }, []],
    ['the client', {}, ['--no-sources']],
  ])('gets no source text if %s says so', async (_, env, flags) => {
    const { bytes, stderr, functions } = await attach((await standBy('read', env)).pid, ...flags);
    expect(functions).toContain('read');
    expect(bytes.includes('mkfifo')).toBe(false);
    expect(stderr).not.toContain('holds source text');
  });

  test('covers workers, also one that starts and ends meanwhile, and keeps all on Ctrl+C', async () => {
    const target = await standBy('workers');
    const client = await attachAtLength(target.pid);
    target.process.kill('SIGUSR2');
    await target.printed('worker ended');
    client.process.kill('SIGINT');
    await succeeded(client.ended);
    const { streams, functions } = read(client.output);
    expect(streams.map(({ threadId, ended }) => [threadId, ended]).sort()).toEqual([
      [0, true],
      [1, true],
      [2, true],
    ]);
    expect(functions).toEqual(expect.arrayContaining(['waitInWorker', 'computeBriefly']));
  });

  test('takes the processes under one that does not stand by, and those forked meanwhile', async () => {
    const shell = await startTarget('sh', ['-c', '"$0" "$1" cluster; true', process.execPath, SCENES], {
      env: { PROFILER_MODE: 'standby', NODE_OPTIONS: `--require ${JSON.stringify(registerPath)}` },
    });
    const client = await attachAtLength(shell.pid);
    const pids = [...client.said().matchAll(/(\d+) \(/g)].map(([, pid]) => Number(pid));
    expect(pids).toHaveLength(2);
    const primary = pids.find((pid) =>
      readFileSync(`/proc/${pid}/status`, 'utf8').includes(`PPid:\t${shell.pid}\n`),
    );
    process.kill(primary as number, 'SIGUSR2');
    await until(() => client.said().includes('Also sampling'));
    client.process.kill('SIGINT');
    await succeeded(client.ended);
    const { streams } = read(client.output);
    expect(new Set(streams.map(({ pid }) => pid)).size).toBe(3);
    expect(new Set(streams.map(({ run }) => run)).size).toBe(1);
  });

  test.each([
    ['exits', 7],
    ['ends', 0],
  ])('does not hold up a process that %s, though its client is frozen', async (scene, code) => {
    const target = await standBy(scene);
    const client = await attachAtLength(target.pid);
    client.process.kill('SIGSTOP');
    target.process.kill('SIGUSR2');
    expect(await target.ended).toMatchObject({ code, stderr: '' });
    client.process.kill('SIGCONT');
    await succeeded(client.ended);
    expect(read(client.output).functions).toContain('computeBriefly');
  });

  test('keeps what there is when the process is killed, which leaves no file', async () => {
    const target = await standBy('read');
    const client = await attachAtLength(target.pid);
    await until(() => hasSamples(client.output));
    target.process.kill('SIGKILL');
    const { stderr } = await succeeded(client.ended);
    expect(stderr).toContain(`Process ${target.pid} has ended.`);
    expect(read(client.output).functions).toContain('read');
    expect(readdirSync(target.folder)).toEqual(['pipe']);
  });

  test('samples a process in continuous mode at another rate, and leaves its files alone', async () => {
    const folder = tempFolder();
    const env = {
      PROFILER_MODE: 'continuous',
      PROFILER_ROTATE: '1s',
      PROFILER_RATE: '100',
      PROFILER_OUTPUT: folder,
    };
    const target = await standBy('exits', env);
    const { streams, instants } = await attach(target.pid, '--rate', '5000');
    expect(streams).toMatchObject([{ rate: 5000, ended: true }]);
    // Its own rate would give 50.
    expect(instants.idle).toBeGreaterThan(300);
    target.process.kill('SIGUSR2');
    await target.ended;
    const own = read(folder);
    expect(own.streams.filter(({ rate, ended }) => rate !== 100 || !ended)).toEqual([]);
    // Over six standard deviations of a Poisson count, and far below what the faster rate would add.
    const expected = own.streams.reduce((sum, { durationMicros }) => sum + durationMicros / 10_000, 0);
    expect(own.samples + own.instants.idle).toBeLessThan(expected + 7 * Math.sqrt(expected) + 10);
  });

  test('answers when the process has run out of descriptors', async () => {
    const { pid } = await startTarget(
      'sh',
      [
        '-c',
        'ulimit -n 64; exec "$@"',
        'sh',
        process.execPath,
        '-r',
        registerPath,
        SCENES,
        'runsOutOfDescriptors',
      ],
      { env: { PROFILER_MODE: 'standby' } },
    );
    expect((await attach(pid)).functions).toContain('serveForever');
  });
});

describe.runIf(platformHasAddon)('a process in standby', () => {
  function switchesOf(pid: string): number {
    const statuses = readdirSync(`/proc/${pid}/task`).map((id) =>
      readFileSync(`/proc/${pid}/task/${id}/status`),
    );
    return [...statuses.join('').matchAll(/ctxt_switches:\t(\d+)/g)].reduce(
      (sum, [, n]) => sum + Number(n),
      0,
    );
  }

  /** V8's own threads take a while to come to rest. Of ours, only the listener wakes, and seldom. */
  async function comesToRest(pid: string): Promise<boolean> {
    for (let tries = 0; tries < 30; tries++) {
      const before = switchesOf(pid);
      await sleep(1500);
      if (switchesOf(pid) === before) return true;
    }
    return false;
  }

  test('comes to rest, and is left as it was by attaches that end in any way', async () => {
    const { pid } = await standBy('idle');
    expect(await comesToRest(pid)).toBe(true);
    const before = resourcesOf(pid);
    await attach(pid);
    for (const signal of ['SIGINT', 'SIGKILL'] as const) {
      const client = await attachAtLength(pid);
      expect(resourcesOf(pid).descriptors).toBeGreaterThan(before.descriptors);
      client.process.kill(signal);
      await client.ended;
    }
    expect(await comesToRest(pid)).toBe(true);
    expect(resourcesOf(pid)).toEqual(before);
  });

  test('has only Unix sockets, and hands none to its children', async () => {
    const target = await standBy('listsChildDescriptors');
    await attachAtLength(target.pid);
    const sockets = descriptorsOf(target.pid).flatMap((link) => /^socket:\[(\d+)/.exec(link)?.[1] ?? []);
    const table = readFileSync(`/proc/${target.pid}/net/unix`, 'utf8');
    expect(table).toContain(`@${listenersOf(Number(target.pid))[0]}`);
    for (const kind of ['tcp', 'tcp6', 'udp', 'udp6']) {
      const path = `/proc/${target.pid}/net/${kind}`;
      const rows = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
      expect(rows.filter((row) => sockets.includes(row.trim().split(/\s+/)[9]))).toEqual([]);
    }
    target.process.kill('SIGUSR2');
    const listing = await target.printed('listed');
    expect(listing).toContain('/dev/null');
    expect(listing).not.toContain('socket:');
  });
});
