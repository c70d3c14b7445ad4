import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, type TestContext } from 'vitest';
import { faults } from '../../scripts/lib/pyroscope-stand-in.mjs';
import { SampleKind, ThreadState } from '../../src/profile/records';
import { StreamWriter } from '../../src/wire/stream-writer';
import { runCli, start } from '../support/children';
import { describeStream, drawStream, fileOf } from '../support/drawn';
import { cliPath } from '../support/paths';
import { describePart, folderFor, localTotals, serve, until, WORK, writePart } from './support';

const push = (path: string, url: string, ...flags: string[]) =>
  runCli(['push', path, '--url', url, ...flags]);

function watch({ onTestFinished }: TestContext, folder: string, url: string) {
  const child = start(process.execPath, [cliPath, 'push', folder, '--url', url, '--watch']);
  onTestFinished(() => void child.process.kill('SIGKILL'));
  return {
    pid: child.process.pid,
    stop: (signal: NodeJS.Signals = 'SIGTERM') => (child.process.kill(signal), child.ended),
  };
}

function ledgerIn(folder: string): { path: string; text: string } {
  const books = join(folder, '.push');
  const name = existsSync(books) && readdirSync(books).find((one) => one.endsWith('.json'));
  return name
    ? { path: join(books, name), text: readFileSync(join(books, name), 'utf8') }
    : { path: '', text: '' };
}

describe.concurrent('profiler push', () => {
  test('sends each file once, also when two run at once', async (context) => {
    const { url, totals, samples, server } = await serve(context);
    const folder = folderFor(context, { 'notes.txt': 'not a profile' });
    // Threads rotate together, so these begin in the same millisecond.
    for (const pid of [10, 11])
      for (const part of [0, 1, 2]) writePart(folder, { pid, part, run: `run ${pid}` });
    const flags = ['--service', 'shop', '--add-label', 'region=eu', '--add-label', 'hostname=other'];
    const both = await Promise.all([push(folder, url, ...flags), push(folder, url, ...flags)]);
    expect(both).toMatchObject([
      { code: 0, stderr: '' },
      { code: 0, stderr: '' },
    ]);
    expect((await push(folder, url)).stdout).toMatch(
      /^Sent 0 files \(0 samples\)\. All were dealt with before/,
    );
    expect([totals(), server.requests]).toEqual([{ wall: 600, cpu: 420 }, 12]);
    expect(samples()[0].labels).toMatchObject({ service_name: 'shop', region: 'eu', hostname: 'other' });
  });

  test('the totals arrive through refusals, time-outs and a restart of the server', async (context) => {
    const times: number[] = [];
    const script = [
      faults.status(429, { 'retry-after': '2' }), undefined,
      faults.storeAndHang, undefined,
      faults.pyroscope('resource_exhausted', 'push rate limit'), undefined,
      faults.storeAndReset, undefined,
      faults.status(401),
    ]; // prettier-ignore
    const { url, totals, server } = await serve(
      context,
      ({ index }) => (times.push(performance.now()), script[index]),
    );
    const folder = folderFor(context);
    for (const part of [0, 1, 2]) writePart(folder, { part });
    const watcher = watch(context, folder, url);
    await until(() => server.requests > script.length);
    await server.stop();
    writePart(folder, { part: 3 });
    await until(() => ledgerIn(folder).text.includes('ECONNREFUSED'));
    await server.start();
    await until(() => totals().cpu === 280);
    expect(await watcher.stop()).toMatchObject({ code: 0, stdout: 'Sent 4 files (400 samples).\n' });
    expect(totals()).toEqual(localTotals(folder));
    expect(server.repeats).toBeGreaterThanOrEqual(2);
    expect(server.violations).toEqual([]);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
  });

  test('counts what is refused, too old or unreadable, and remembers it', async (context) => {
    const { url, totals, server } = await serve(context, ({ index }) =>
      index === 0 ? faults.pyroscope('invalid_argument', 'bad label') : undefined,
    );
    const folder = folderFor(context);
    writePart(folder, { part: 0, startedAt: Date.now() - 3_700_000 });
    const [, damaged] = [1, 2, 3].map((part) => writePart(folder, { part }));
    const bytes = readFileSync(damaged);
    bytes[bytes.length - 40] ^= 1;
    writeFileSync(damaged, bytes);
    const losses = '1 file (100 samples) refused as invalid; 1 file (100 samples) too old for the server';
    const { code, stdout, stderr } = await push(folder, url);
    expect([code, stdout]).toEqual([1, 'Sent 1 file (100 samples).\n']);
    expect(stderr).toContain(`Not sent: ${losses}; 1 file (samples unknown) unreadable.`);
    expect([totals().wall, server.requests]).toEqual([100, 4]);
    expect((await runCli(['push', folder, '--status'])).stdout).toContain(
      `Sent 1 file (100 samples). Not sent: ${losses}; 1 file (samples unknown) unreadable.`,
    );
    // Once it is mended, only the damaged file is sent.
    writePart(folder, { part: 2 });
    expect(await push(folder, url)).toMatchObject({ code: 0, stdout: 'Sent 1 file (100 samples).\n' });
  });

  test.for([
    ['1.14', 'resource_exhausted', 'push rate limit (4.0 MiB) exceeded while adding 1.0 KiB'],
    ['1.15', 'resource_exhausted', 'push rate limit (4.0 MiB) exceeded while adding 1.0 KiB'],
    ['2.2', 'resource_exhausted', 'push rate limit (4.0 MiB) exceeded while adding 1.0 KiB'],
    ['2.2', 'unknown', 'rpc error: code = Unavailable desc = service is unavailable'],
  ])("release %s's %s is retried", async ([version, code, reason], context) => {
    const { url, totals } = await serve(context, ({ index }) =>
      index === 0 ? faults.pyroscope(code, reason, version) : undefined,
    );
    const folder = folderFor(context);
    writePart(folder);
    expect(await push(folder, url)).toMatchObject({ code: 0, stderr: '' });
    expect(totals()).toEqual({ wall: 100, cpu: 70 });
  });

  test('only the server says what is too old', async (context) => {
    const { url, total } = await serve(context, undefined, { pastMillis: 86_400_000 });
    const folder = folderFor(context);
    writePart(folder, { startedAt: Date.now() - 7_200_000 });
    expect([(await push(folder, url)).code, total()]).toEqual([0, 100]);
  });

  test('files that another process holds and does not send are not a success', async (context) => {
    const { url, server } = await serve(context, () => faults.status(503));
    const folder = folderFor(context);
    writePart(folder);
    watch(context, folder, url);
    await until(() => server.requests > 0);
    expect(await push(folder, url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Another process holds 1 file that it has not sent.'),
    });
  });

  test('a file that grew after a failed request is sent whole in the next pass', async (context) => {
    const { url, total } = await serve(context, ({ index }) =>
      index === 0 ? faults.status(401) : undefined,
    );
    const { name, description } = describePart();
    const writer = new StreamWriter(describeStream(description));
    writer.sample({ kind: SampleKind.gc, state: ThreadState.user, timeMicros: 5, weight: 5 });
    const path = join(folderFor(context, { [name]: fileOf(writer.flush()) }), name);
    await push(path, url);
    writer.sample({ kind: SampleKind.gc, state: ThreadState.user, timeMicros: 20, weight: 20 });
    writer.end(100);
    appendFileSync(path, writer.flush());
    expect([(await push(path, url)).stdout, total()]).toEqual(['Sent 1 file (25 samples).\n', 25]);
  });

  test('a folder that cannot be listed is reported', async (context) => {
    const { url } = await serve(context);
    const folder = join(folderFor(context), 'profiles');
    const child = start(process.execPath, [cliPath, 'push', folder, '--url', url, '--watch']);
    context.onTestFinished(() => void child.process.kill('SIGKILL'));
    let stderr = '';
    child.process.stderr.on('data', (text: string) => (stderr += text));
    await until(() => stderr.includes('as they are finished'));
    writeFileSync(folder, '');
    await until(() => stderr.includes(`Cannot read the folder ${folder}`));
    child.process.kill('SIGTERM');
    expect((await child.ended).code).toBe(1);
  });

  test('counts files that are removed while the server is away', async (context) => {
    let isAway = true;
    const { url, totals } = await serve(context, () => (isAway ? faults.status(503) : undefined));
    const folder = folderFor(context);
    const paths = [0, 1, 4].map((part) => writePart(folder, { part }));
    const watcher = watch(context, folder, url);
    await until(() => ledgerIn(folder).text.includes('abcdef01/4'));
    rmSync(paths[0]);
    await until(() => ledgerIn(folder).text.includes('"removed":{"files":3'));
    isAway = false;
    const { code, stdout, stderr } = await watcher.stop();
    expect([code, stdout, totals().wall]).toEqual([1, 'Sent 2 files (200 samples).\n', 200]);
    expect(stderr).toContain(
      '3 files (100 samples, and an unknown number in 2 of the files) removed by the disk cap',
    );
  });

  test('what a wrong token or a kill leaves is sent later, from the request that was cut off', async (context) => {
    const { url, totals, server } = await serve(
      context,
      ({ index }) => [faults.status(401), undefined, faults.hang][index],
    );
    const folder = folderFor(context);
    for (const part of [0, 1]) writePart(folder, { part });
    const denied = await push(folder, url);
    expect(denied.code).toBe(1);
    expect(denied.stderr).toContain(
      '401; check the credentials and the tenant. Not sent: 2 files (200 samples) left at exit.',
    );
    const watcher = watch(context, folder, url.replace('//', '//ann:hunter2@'));
    await until(() => server.requests === 3);
    if (process.platform === 'linux')
      expect(readFileSync(`/proc/${watcher.pid}/cmdline`, 'latin1')).not.toContain('hunter2');
    await watcher.stop('SIGKILL');
    expect(await push(folder, url)).toMatchObject({ code: 0, stdout: 'Sent 2 files (200 samples).\n' });
    expect([totals(), server.repeats]).toEqual([{ wall: 200, cpu: 140 }, 0]);
    expect((await runCli(['push', folder, '--status'])).stdout).not.toContain('left');
  });

  test('a file without an end is sent as it stands, and then only what it gains', async (context) => {
    const { url, total, server } = await serve(context);
    const { name, description } = describePart();
    const writer = new StreamWriter(describeStream(description));
    const grown = (weight: number) => {
      writer.sample({ kind: SampleKind.gc, state: ThreadState.user, timeMicros: weight, weight });
      return writer.flush();
    };
    const path = join(folderFor(context, { [name]: fileOf(grown(5)) }), name);
    await push(path, url);
    appendFileSync(path, grown(20));
    writer.end(100);
    appendFileSync(path, writer.flush());
    expect((await push(path, url)).stdout).toContain('(20 samples)');
    expect([total(), server.repeats]).toEqual([25, 0]);
  });

  test('a plain profile of several threads is sent, and its gzipped copy is not', async (context) => {
    const { url, samples } = await serve(context);
    const bytes = fileOf(
      ...[0, 1].map((threadId) =>
        drawStream(WORK, { threadId, startedAt: Date.now(), main: '/nowhere/job.js' }),
      ),
    );
    const folder = folderFor(context, { 'run.prof': bytes, 'run.prof.gz': gzipSync(bytes) });
    expect((await push(folder, url)).stdout).toContain('(200 samples)');
    expect(new Set(samples().map(({ labels }) => `${labels.service_name} ${labels.thread}`))).toEqual(
      new Set(['job undefined', 'job 1']),
    );
  });

  test('a file that crashed two readers is passed over once', async (context) => {
    const { url, total } = await serve(context, ({ index }) =>
      index === 0 ? faults.status(404) : undefined,
    );
    const folder = folderFor(context);
    for (const part of [0, 1]) writePart(folder, { part });
    await push(folder, url);
    const { path, text } = ledgerIn(folder);
    writeFileSync(path, text.replace('"crashes":0', '"crashes":2'));
    expect((await push(folder, url)).stderr).toContain('takes too much memory');
    expect(total()).toBe(100);
    await push(folder, url);
    expect(total()).toBe(200);
  });

  test('bookkeeping is bounded, and a folder that cannot hold any is still sent', async (context) => {
    const { url, total } = await serve(context);
    const [crowded, closed] = [folderFor(context), folderFor(context, { '.push': '' })];
    mkdirSync(join(crowded, '.push'));
    for (let index = 0; index < 150; index++) {
      const path = join(crowded, '.push', `${'0'.repeat(12)}-${String(index).padStart(12, '0')}.json`);
      writeFileSync(path, '{');
      utimesSync(path, 0, Date.now() / 1000 - 7200);
    }
    writePart(crowded);
    writePart(closed, { pid: 11 });
    const [, unsaved] = await Promise.all([push(crowded, url), push(closed, url)]);
    expect(readdirSync(join(crowded, '.push'))).toHaveLength(101);
    expect(unsaved).toMatchObject({ code: 0, stderr: expect.stringContaining('cannot be written down') });
    expect(total()).toBe(200);
  });

  test('says what is missing', async (context) => {
    const { url } = await serve(context);
    const folder = folderFor(context, { 'a.folded': 'main;work 5\n' });
    const endings = await Promise.all([
      runCli(['push', folder]),
      push(folder, url),
      push(join(folder, 'a.folded'), url),
      push(join(folder, 'b'), url),
    ]);
    expect(endings).toMatchObject(
      [/no default/, /holds no profile/, /no other kind is pushed/, /no such file/].map((message) => ({
        code: 1,
        stderr: expect.stringMatching(message),
      })),
    );
  });
});
