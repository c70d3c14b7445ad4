import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parseTimeRange } from '../../src/profile/typed-times';
import { runCli, succeeded } from '../support/children';
import { drawSeries, START } from '../support/drawn-series';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';

const { diffProfiles, loadProfile } = createRequire(__filename)(
  indexPath,
) as typeof import('../../src/index');

describe('times as typed', () => {
  const local = (day: number, hours: number, minutes = 0) => new Date(2026, 2, day, hours, minutes);
  const now = local(10, 14, 30);

  test.each([
    ['2.5..300ms', 2.5, 0.3],
    ['-15m..', local(10, 14, 15), undefined],
    ['-1d..-1.5h', local(9, 14, 30), local(10, 13)],
    ['14:00..15:00', local(10, 14), local(10, 15)],
    ['23:00..1:00', local(9, 23), local(10, 1)],
    ['..15:00', undefined, local(9, 15)],
    ['2026-03-01 9:00..10:00', local(1, 9), local(1, 10)],
    ['9:00..2026-03-01T10:00', local(1, 9), local(1, 10)],
    ['2026-03-01..2026-03-02', local(1, 0), local(2, 0)],
    ['2026-03-01T14:00:01.5Z..14:10 UTC', new Date(START + 1500), new Date(START + 600_000)],
    ['2026-03-01T19:30+05:30..2026-03-01t06:01-0800', new Date(START), new Date(START + 60_000)],
  ])('%s', (text, from, to) => expect(parseTimeRange(text, now)).toEqual({ from, to }));

  test.each([
    '..',
    '14:00',
    '-15..',
    '24:00..',
    '2026-02-30..',
    '2026-13-01..',
    '01/03/2026..',
    '2026-03-01T..',
    '5 minutes..',
  ])('%s is refused', (text) => expect(() => parseTimeRange(text, now)).toThrow(/^Give|no such day/));
});

describe('every command takes a folder and a range', () => {
  const second = (slow: number) =>
    `main:1 > steady:2 x10\nmain:2 > slow:2 x${slow}\n^ - x${90 - slow} idle\n`.repeat(10);
  const folder = makeFolder(drawSeries([10, 10, 10, 70, 70].map(second)));
  afterAll(() => removeFolder(folder));
  const cli = async (...args: string[]) =>
    (await succeeded(runCli(args, { env: { TZ: 'Europe/Berlin' } }))).stdout;
  const json = async (...args: string[]) => JSON.parse(await cli(...args, '--json')) as unknown;
  const deploy = '2026-03-01T15:00:03';

  test('report, in local time', async () => {
    expect(await json('report', folder, '--from', deploy, '--to', '15:00:04.5')).toMatchObject({
      samples: 1200,
      period: { from: START + 3000, to: START + 4500 },
    });
  });

  test('samples, whose times count from the start of the folder', async () => {
    const times = [...(await cli('samples', folder, '--from', '4')).matchAll(/at (\d)\.\d+ s/g)];
    expect(times.map(([, seconds]) => seconds)).toEqual(Array(10).fill('4'));
  });

  test('export', async () => {
    const folded = await cli('export', folder, '--format', 'folded', '--to', '2026-03-01T14:00:00.5Z');
    expect(folded.match(/\d+$/gm)).toEqual(['50', '50']);
  });

  test('diff, per second of each side', async () => {
    const sides = ['--before-range', `..${deploy}`, '--after-range', `${deploy}..`];
    expect(await json('diff', folder, ...sides)).toMatchObject({
      unit: 'second',
      before: { runs: 1, units: 3 },
      after: { runs: 1, units: 2 },
      total: { beforeMs: 200, afterMs: 800, change: 'slower' },
      causes: [{ beforeMs: 100, afterMs: 700 }],
    });
    expect((await runCli(['diff', folder, ...sides.slice(2)])).stderr).toContain(
      'give --before-range and --after-range',
    );
  });

  test('html', async () => {
    const page = await cli('html', folder, '-o', '-', '--from', deploy, '--before-range', `..${deploy}`);
    expect(page).toMatch(/^<!doctype html>/i);
  });

  test('a range that is empty, told with a time ago', async () => {
    const { code, stderr } = await runCli(['report', folder, '--to', '-36500d']);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('The files cover 2026-03-01 14:00:00 to 14:00:05 UTC.'),
    ]);
  });

  test('the API', () => {
    const [before, after] = [{ to: new Date(START + 3000) }, { from: 3 }].map((range) =>
      loadProfile(folder, range),
    );
    expect([before.samples, after.samples]).toEqual([600, 1600]);
    expect(after.callSites({ to: new Date(START + 4000) })[0].hits).toBe(700);
    expect(diffProfiles(before, after, { units: { before: 300, after: 800 } }).total).toMatchObject({
      beforeMs: 2,
      afterMs: 2,
    });
    const saved = join(tempFolder(), 'after.prof');
    after.save(saved);
    expect(loadProfile(saved).samples).toBe(1600);
    expect(() => loadProfile(folder, { from: new Date(NaN) })).toThrow(
      'must be a Date, or a number of seconds',
    );
  });
});
