import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { callsOf } from '../../src/analysis/calls/summary';
import { croppedToRange } from '../../src/analysis/select/time-window';
import { select } from '../../src/analysis/shares/selection';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { RecordType, SampleKind, type Usage, USAGE_FIELDS } from '../../src/profile/records';
import { Terminal } from '../../src/report/terminal';
import { fileHeader } from '../../src/wire/file-header';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, drawStream, fileOf, read } from '../support/drawn';
import { drawSeries, START } from '../support/drawn-series';
import { tempFolder, writeFiles } from '../support/folders';
import { jsonReport, textReport } from '../support/printed';
import type { JsonReport } from '../support/reports';
import { recordsFrom } from './tracked-records';

/** A second, in ten rows. */
const second = (name: string) => `${name}:1 x100\n`.repeat(10);
const SECONDS = ['a', 'b', 'c', 'd'].map(second);
const at = (seconds: number) => new Date(START + 1000 * seconds);
const reportOf = (data: ProfileData, options = {}) => JSON.parse(jsonReport(data, options)) as JsonReport;
const hitsOf = (data: ProfileData, options = {}) =>
  Object.fromEntries(reportOf(data, options).sites.map((site) => [site.function, site.hits]));
const codesOf = (data: ProfileData) => (reportOf(data).notices as { code: string }[]).map(({ code }) => code);
const textOf = (data: ProfileData) => textReport(data, {}, new Terminal({ columns: 300 }));

/** Breaks a checksum, and leaves the description and the end record. */
function damage(file: Buffer): Buffer {
  file[file.length - 45] ^= 1;
  return file;
}

describe('the additions of rotation and labels', () => {
  test('turns and label sets come back, and equal sets of two streams are one', () => {
    const data = read(
      fileOf(drawStream('^ a:1 x1 {b=2,a=1}\na:1 x1'), drawStream('a:1 x1 {c=3}\n^ a:1 x1 {a=1,b=2}')),
    );
    expect(data.labelSets?.map((set) => [...set].join(' '))).toEqual(['', 'a,1 b,2', 'c,3']);
    expect(data.streams.map(({ samples }) => [...samples.newTurn!, ...samples.labelSet!])).toEqual([
      [1, 0, 1, 0],
      [0, 1, 2, 1],
    ]);
  });

  test('a stream without them has no columns for them', () => {
    const { streams, labelSets } = read(fileOf(drawStream('a:1 x1')));
    expect([streams[0].samples.newTurn, streams[0].samples.labelSet, labelSets]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test('a label set that is not defined is damage', () => {
    const writer = new StreamWriter(describeStream());
    writer.sample({ kind: SampleKind.native, timeMicros: 0, labelSet: 1 });
    expect(() => read(fileOf(writer))).toThrow('refers to label set 1');
  });

  test('frame 0 repeats the last callee of the same caller', () => {
    const writer = new StreamWriter(describeStream());
    for (const name of 'abc') writer.frame({ function: writer.function({ name }), precision: 0 });
    writer.append(recordsFrom([RecordType.stacks, 0, 2, 1, 2, 0, 3, 3, 1, 0]));
    expect([...read(fileOf(writer)).stacks.frame]).toEqual([0, 1, 2, 0, 1]);
  });

  test('the longest pause is the longest of any stream, and unknown unless all measured it', () => {
    const pauseOf = (...pauses: (number | undefined)[]) => {
      const totals = Object.fromEntries(USAGE_FIELDS.map((field) => [field, 1000])) as unknown as Usage;
      const writers = pauses.map((longestPauseMicros, pid) => {
        const writer = drawStream('a:1 x1', { pid });
        writer.usage({ ...totals, longestPauseMicros });
        return writer;
      });
      return read(fileOf(...writers));
    };
    expect(reportOf(pauseOf(300, 1200)).cost).toMatchObject({ longestPauseMs: 1.2 });
    expect(textOf(pauseOf(300, 1200))).toContain('(longest pause 1.20 ms)');
    expect(reportOf(pauseOf(300, undefined)).cost).toMatchObject({ longestPauseMs: null });
  });
});

describe('a range of time', () => {
  test.each([
    [
      { from: at(1.5), to: at(3) },
      { b: 500, c: 1000 },
    ],
    [
      { from: 1.5, to: 3 },
      { b: 500, c: 1000 },
    ],
    [{ from: 1, to: at(1.2) }, { b: 200 }],
  ])('%o counts its samples, and does not read the other files', (range, hits) => {
    const files = drawSeries(SECONDS);
    for (const part of [0, 3]) damage(Object.values(files)[part]);
    const folder = tempFolder(files);
    expect(hitsOf(loadProfileData([folder], range))).toEqual(hits);
    expect(hitsOf(loadProfileData([folder], range), range)).toEqual(hits);
    expect(() => loadProfileData([folder])).toThrow('fails its checksum');
  });

  test('gives the same whether it is read, filtered or cropped, from files as written, gzipped or joined', () => {
    const files = {
      ...drawSeries(SECONDS),
      ...drawSeries(SECONDS, { series: '0000000b', pid: 11, startedAt: START + 730.25 }),
    };
    const gzipped = Object.fromEntries(
      Object.entries(files).map(([name, bytes]) => [`${name}.gz`, gzipSync(bytes)]),
    );
    const folders = [files, gzipped, { 'all.prof': Buffer.concat(Object.values(files).reverse()) }].map(
      tempFolder,
    );
    const whole = loadProfileData([folders[0]]);
    const property = fc.property(
      fc.nat(3900),
      fc.integer({ min: 1, max: 2000 }),
      fc.boolean(),
      (ms, length, isDate) => {
        const [from, to] = [ms, ms + length].map((time) => (isDate ? new Date(START + time) : time / 1000));
        const starts = [0, 730.25].flatMap((shift) =>
          Array.from({ length: 40 }, (_, row) => shift + 100 * row),
        );
        const expected = 100 * starts.filter((time) => time >= ms && time < ms + length).length;
        const read = folders.map((folder) => loadProfileData([folder], { from, to }));
        const counts = [select(whole, { from, to }), ...read.map((data) => select(data, {}))].map(
          ({ tally }) => tally.samples,
        );
        const weights = croppedToRange(read[0]).streams.flatMap(({ samples }) => [...samples.weight]);
        expect([...counts, weights.reduce((a, b) => a + b, 0)]).toEqual(Array(5).fill(expected));
      },
    );
    fc.assert(property, { seed: 8, numRuns: 25 });
  });

  test('with nothing in it says what the folder covers', () => {
    const folder = tempFolder(drawSeries(SECONDS));
    const covers = '2026-03-01 14:00:00 to 14:00:04 UTC';
    expect(() => loadProfileData([folder], { from: at(60) })).toThrow(
      `14:01:00 UTC onward. The files cover ${covers}.`,
    );
    expect(() => loadProfileData([folder], { from: at(2), to: 1 })).toThrow('must end after it starts');
    expect(JSON.stringify(reportOf(loadProfileData([folder]), { from: at(60) }).notices)).toContain(covers);
  });
});

describe('the parts of a series', () => {
  test('are one thread, and equal pids of two machines are two processes', () => {
    const files = {
      ...drawSeries(SECONDS, { host: 'x' }),
      ...drawSeries(SECONDS, { host: 'y', run: 'two', series: '0000000b' }),
    };
    const data = loadProfileData([tempFolder(files)]);
    expect(reportOf(data)).toMatchObject({
      processes: 2,
      period: { from: START, to: START + 4000 },
      threads: ['x', 'y'].map((host) => ({ host, pid: 10, durationMs: 4000, cutOff: false })),
      notices: [],
    });
    expect(textOf(data)).toMatch(
      /on 2 threads in 2 processes.*\n.*\nFrom 2026-03-01 14:00:00 to 14:00:04 UTC \(4.0 s\), in 8 files/,
    );
  });

  test('are missed from the middle, even at the edge of a range, but not from the start', () => {
    const files = drawSeries([...SECONDS, second('e')]);
    const folder = tempFolder(files);
    rmSync(join(folder, Object.keys(files)[0]));
    expect(codesOf(loadProfileData([folder]))).toEqual([]);
    rmSync(join(folder, Object.keys(files)[2]));
    expect(textOf(loadProfileData([folder]))).toMatch(
      /A file is missing.* from\s+2026-03-01 14:00:02 to 14:00:03 UTC/,
    );
    expect(codesOf(loadProfileData([folder], { from: at(2.5) }))).toEqual(['missing-parts']);
    expect(codesOf(loadProfileData([folder], { from: at(3) }))).toEqual([]);
  });

  test('share a call that goes on through them', () => {
    const nanos = 2_500_000_000;
    const records = [
      recordsFrom(
        [RecordType.callName, 'http'],
        [RecordType.openCalls, 1, 1],
        [RecordType.calls, 0, 7, 1, 0, 0, 2 * 100],
      ),
      recordsFrom(),
      recordsFrom(
        [RecordType.callName, 'GET /'],
        [RecordType.durations, 1, nanos, nanos, nanos, 2 * nanos + 1, 1],
        [RecordType.calls, 1, 7, 1, 0, 0, 2 * 1_999_900 - 1, 2_500_000, nanos],
      ),
    ];
    const writers = records.map((bytes, part) => {
      const writer = new StreamWriter(
        describeStream({ run: 'one', series: 'a', part, startedAt: START + 1000 * part }),
      );
      writer.append(bytes);
      for (const context of [7, 0]) writer.sample({ kind: SampleKind.native, timeMicros: 200, context });
      writer.end(1e6);
      return writer;
    });
    const data = read(fileOf(...writers));
    expect(select(data, { call: ['GET /'], duration: '2s..' }).tally.samples).toBe(3);
    expect(callsOf(data).names).toMatchObject([
      { name: 'GET /', count: 1, open: 0, slowest: [{ ms: 2500 }] },
    ]);
    expect(callsOf(data, { to: 1 }).names[0]).toMatchObject({ name: 'http', open: 1 });
    // A sliver of the first file does not bring it in.
    expect(callsOf(data, { from: 0.99, to: 2.5 })).toMatchObject({
      captures: [{ startedAt: START + 1000, durationMs: 2000 }],
      notices: [{ code: 'whole-files', message: expect.stringContaining('14:00:01 to 14:00:03') }],
    });
  });
});

describe('a live folder', () => {
  const unborn = (part: number) => `profile-20260301-140000-11-0000000b-${part}.prof`;

  test('raises no notice for files that are growing, empty or hidden', () => {
    const files = drawSeries(SECONDS, { isOpen: true, startedAt: Date.now() - 3000, rotate: 600_000 });
    const [name, last] = Object.entries(files)[3];
    const folder = tempFolder({
      ...files,
      [name]: Buffer.concat([last, last.subarray(12, 20)]),
      [unborn(0)]: '',
      [unborn(1)]: fileHeader(),
      [unborn(2)]: last.subarray(0, 50),
      '.pushed': 'x',
      '.push/state': 'x',
    });
    for (const range of [{}, { from: 1 }]) expect(codesOf(loadProfileData([folder], range))).toEqual([]);
    expect(textOf(loadProfileData([folder]))).toContain('in 4 files; the last may still be growing');
  });

  test('tells of a file that was left without an end', () => {
    expect(codesOf(loadProfileData([tempFolder(drawSeries(SECONDS, { isOpen: true }))]))).toEqual([
      'cut-off',
    ]);
  });

  test.each([{}, { from: 0 }])('passes over a file that is deleted after the listing, with %o', (range) => {
    const files = drawSeries(SECONDS);
    const folder = tempFolder(files);
    const onFile = () => rmSync(join(folder, Object.keys(files)[3]), { force: true });
    expect(hitsOf(loadProfileData([folder], { ...range, onFile }))).toEqual({ a: 1000, b: 1000, c: 1000 });
  });

  test('with nothing to read yet says so', () => {
    const folder = tempFolder();
    expect(() => loadProfileData([join(folder, unborn(0))])).toThrow('no such file');
    writeFiles(folder, { [unborn(0)]: '' });
    expect(() => loadProfileData([folder])).toThrow('nothing has been written to it yet');
  });
});
