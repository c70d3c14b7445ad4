import { describe, expect, test } from 'vitest';
import { croppedToRange } from '../../src/analysis/select/time-window';
import type { ProfileData } from '../../src/profile/model';
import { RecordType } from '../../src/profile/records';
import { ask, type OptionsOf } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { read } from '../support/drawn';
import { began, ended, fileWithTests } from '../support/drawn-tests';

const testsIn = (data: ProfileData, options: OptionsOf<'tests'> = {}) =>
  ask(new Reader(data), 'tests', options);
const timesIn = (data: ProfileData, options?: OptionsOf<'tests'>) =>
  testsIn(data, options).tests.map(({ name, ms, busyMs }) => [
    name,
    Math.round(ms),
    busyMs && Math.round(busyMs),
  ]);
const samplesIn = (data: ProfileData, ...label: string[]) =>
  ask(new Reader(data), 'status', { label }).overview.samples;

const FILE = [began(0, 50, '/srv/a.test.js')];

describe('tests in turn', () => {
  const records = [
    ...FILE,
    ...[began(1, 100, 'flaky'), ended(2, 100, 150), began(1, 150, 'flaky'), ended(3, 150, 220)],
    ...[began(1, 300, 'parent'), began(4, 400, 'child'), ended(5, 400, 500), ended(4, 300, 600)],
    ended(1, 20, 900),
  ];
  const data = read(fileWithTests(records));

  test('are summed by name, and a parent includes its child', () => {
    expect(timesIn(data)).toEqual([
      ['parent', 300, 300],
      ['flaky', 120, 120],
      ['child', 100, 100],
    ]);
    expect(testsIn(data).files).toMatchObject([{ file: 'a.test.js', tests: 3, ms: 880, outsideMs: 460 }]);
  });

  test('label their samples, and are narrowed by those labels', () => {
    const filters = [['test=flaky'], ['test=parent'], ['test-file=a.test.js', 'test='], ['test-file=']];
    expect(filters.map((label) => samplesIn(data, ...label))).toEqual([120, 200, 460, 120]);
    expect(testsIn(data, { label: ['test=child'] })).toMatchObject({
      testCount: 1,
      fileCount: 0,
      notices: [],
    });
  });

  test("leave the program's own labels as they are", () => {
    const labelled = read(fileWithTests(records, '{route=/a,test=mine}'));
    expect(samplesIn(labelled, 'route=/a', 'test=mine', 'test-file=a.test.js')).toBe(880);
    expect(timesIn(labelled)).toEqual(timesIn(data));
  });

  test('count in a range of time only if they lie wholly in it', () => {
    expect(timesIn(data, { from: 0.35, to: 0.7 })).toEqual([['child', 100, 100]]);
    const { startedAt } = data.streams[0];
    const cropped = croppedToRange({ ...data, range: { from: startedAt + 350, to: startedAt + 700 } });
    expect(timesIn(cropped)).toEqual([['child', 100, 100]]);
  });

  test('say which filters they do not apply, and are then left out of the report', () => {
    expect(testsIn(data, { focus: ['work'] }).notices).toMatchObject([{ code: 'unapplied-filter' }]);
    expect(ask(new Reader(data), 'report', { focus: ['work'] }).tests).toBeNull();
  });
});

describe('tests that overlap', () => {
  const starts = [...FILE, began(1, 100, 'one'), began(1, 100, 'other')];

  test('get the samples of their stretches, and count once in their file', () => {
    const data = read(
      fileWithTests([...starts, ended(2, 100, 300, [100, 130, 200, 210]), ended(3, 100, 400, [])]),
    );
    expect(timesIn(data)).toEqual([
      ['other', 300, 100],
      ['one', 200, 40],
    ]);
    expect(testsIn(data).files[0].outsideMs).toBeCloseTo(650, 1);
  });

  test('have no busy part unless they were followed', () => {
    const data = read(fileWithTests([...starts, ended(2, 100, 300), ended(3, 100, 400)]));
    expect(testsIn(data).tests.map(({ busyMs }) => busyMs)).toEqual([null, null]);
  });
});

test('a test with no end lasts as long as its file', () => {
  const data = read(fileWithTests([...FILE, began(1, 100, 'hangs'), ended(1, 50, 700)]));
  expect(testsIn(data).tests).toMatchObject([{ ms: 600, outcome: 'unfinished' }]);
});

test.each([
  [began(2, 0, 'orphan'), /refers to test 2/],
  [ended(2, 0, 1), /refers to test 2/],
  [[RecordType.testEnd, 1, 0, 1, 0, 0, 2 ** 40] as const, /stretches run past/],
])('a damaged record is refused: %j', (record, message) => {
  expect(() => read(fileWithTests([...FILE, record]))).toThrow(message);
});
