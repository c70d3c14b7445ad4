import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { RawSample } from '../../src/analysis/views/random-samples';
import { runCli, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { makeFolder, removeFolder, writeFiles } from '../support/folders';
import { indexPath, platformHasAddon } from '../support/paths';
import { readReport } from '../support/reports';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../src/index');

const cwd = makeFolder({
  'plain.prof': fileOf(drawStream('main:1 x50')),
  'app.js': `
    const { track } = require(${JSON.stringify(indexPath)});
    function spin(ms) { for (const end = performance.now() + ms; performance.now() < end; ); }
    function usual() { spin(1); }
    function rare() { spin(300); }
    function untracked() { spin(100); }
    const job = track('a job', (index) => (index % 50 ? usual() : rare()));
    for (let index = 0; index < 100; index++) job(index);
    untracked();`,
});
const file = join(cwd, 'out.prof');
const cli = async (...args: string[]) => (await succeeded(runCli(args, { cwd }))).stdout;
beforeAll(() => cli('run', '-o', file, 'app.js'));
afterAll(() => removeFolder(cwd));

test('the commands that `calls` suggests can be run', async () => {
  const [, name, range] = /profiler report out\.prof --call '(.*)' --duration (\S+)/.exec(
    await cli('calls', 'out.prof'),
  )!;
  expect(await cli('report', 'out.prof', '--call', name, '--duration', range)).toMatch(/calls of a job took/);
  expect(await cli('calls', 'out.prof', '--markdown', '--scale', 'log')).toMatch(/```text\n[^`]*└[^`]*```/);
});

test('a gzipped profile, and one given twice, read as the file does', async () => {
  writeFiles(cwd, { 'out.gz': gzipSync(readFileSync(file)) });
  expect(JSON.parse(await cli('calls', 'out.gz', 'out.prof', '--json'))).toEqual(loadProfile(file).calls());
});

describe.runIf(platformHasAddon)('--duration', () => {
  const slow = { duration: '200ms..' };

  test('gives the same in the API as in JSON', async () => {
    const report = await readReport(file, '--duration', slow.duration);
    const profile = loadProfile(file);
    expect(report.calls).toEqual(profile.compareCalls(slow));
    expect(report.sites).toEqual(profile.callSites(slow));
    expect(profile.compareCalls(slow).sites[0].text).toBe('rare()');
  });

  test('restricts exports and raw samples', async () => {
    const folded = await cli('export', 'out.prof', '--format', 'folded', '--duration', slow.duration);
    expect(folded).toContain('rare');
    expect(folded).not.toContain('untracked');
    expect(await cli('export', 'out.prof', '--format', 'folded')).toContain('untracked');
    loadProfile(file).export(join(cwd, 'slow.folded'), { format: 'folded', ...slow });
    expect(readFileSync(join(cwd, 'slow.folded'), 'utf8')).toBe(folded);

    const json = await cli('samples', 'out.prof', '-n', '200', '--json', '--duration', slow.duration);
    const names = (JSON.parse(json) as { samples: RawSample[] }).samples.flatMap(({ frames }) =>
      frames.map((frame) => frame.function),
    );
    expect(names).toContain('rare');
    expect(names).not.toContain('untracked');
  });
});

test.each([
  [['calls', 'plain.prof'], 'no tracked call. Record with --track'],
  [['report', 'plain.prof', '--duration', '1ms..'], 'no tracked call'],
  [['report', 'out.prof', '--duration', '50'], 'must be a range such as 50ms..'],
  [['calls', 'out.prof', '--scale', 'cubic'], 'linear, log'],
  [['export', 'out.prof', '--format', 'folded', '--call', 'no job'], 'no sample fell in such a call'],
])('%j fails in one line', async (args, cause) => {
  const { code, stdout, stderr } = await runCli(args, { cwd });
  expect([code, stdout, stderr.trimEnd().split('\n')]).toEqual([1, '', [expect.stringContaining(cause)]]);
});

test.each([
  ['"duration" must be a range', () => loadProfile(file).view({ duration: '50ms' })],
  ['"call" must be a list', () => loadProfile(file).compareCalls({ call: 'a job' as never })],
  ['no option "over"', () => loadProfile(file).calls({ over: '1s' } as never)],
  ['"append" must be true or false', () => loadProfile(file).save(join(cwd, 'x'), { append: 1 as never })],
])('the API refuses: %s', (message, use) => expect(use).toThrow(message));
