import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findingsOf } from '../../../src/analysis/findings/findings';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { type SampleChoice, select } from '../../../src/analysis/shares/selection';
import { perCallPhrase } from '../../../src/analysis/views/count-wording';
import { countNotices } from '../../../src/analysis/views/counts';
import { viewOf, type ViewOptions } from '../../../src/analysis/views/views';
import { ProfilerError } from '../../../src/base/errors';
import type { ProfileData } from '../../../src/profile/model';
import { RecordType } from '../../../src/profile/records';
import { clopperPearson } from '../../../src/stats/share';
import { ByteWriter } from '../../../src/wire/byte-writer';
import { sideStreamWriter } from '../../../src/wire/side-stream';
import { describeStream, draw, drawStream, fileOf, read } from '../../support/drawn';

/** The counts of functions as `drawStream` places them. Null is unknown. */
function drawCounts(calls: Record<string, number | null>, countsFor?: string[], description = {}) {
  const writer = sideStreamWriter(describeStream(description), { holds: 'counts', countsFor });
  const body = new ByteWriter();
  for (const [name, count] of Object.entries(calls)) {
    const script = writer.script({ name: `/srv/${name}.js` });
    body.uint(writer.function({ name, script, start: { line: 1, column: 1 } })).uint((count ?? -1) + 1);
  }
  writer.copy(RecordType.counts, body.take());
  writer.end(0);
  return writer;
}

const counted = (drawing: string, calls: Record<string, number | null>) =>
  read(fileOf(drawStream(drawing, { run: 'a' }), drawCounts(calls, ['a'])));

function rowsOf(data: ProfileData, options: ViewOptions & SampleChoice = {}) {
  return Object.fromEntries(viewOf(select(data, options), options).map((row) => [row.function!, row]));
}

const DRAWING = `
  main:2 > parse:2 x300
  main:2 > parse:3 > scan:2 x600
  main:3 > old:2 x100
  - x1000 idle`;
const CALLS = { main: 1, parse: 100, scan: 60_000, old: null, quiet: 5000 };

describe('the view by function', () => {
  const data = counted(DRAWING, CALLS);

  test('divides time by calls, with the interval of a share of all instants', () => {
    const { parse, old, quiet } = rowsOf(data);
    expect([parse.calls, parse.selfPerCall?.ms, parse.totalPerCall?.ms]).toEqual([100, 3, 9]);
    expect(parse.totalPerCall?.interval).toEqual(
      clopperPearson(900, 2000).map((share) => expect.closeTo(share * 20, 9) as number),
    );
    expect(old).toMatchObject({ calls: null, selfPerCall: null, totalPerCall: null });
    expect(quiet).toMatchObject({ calls: 5000, inFunction: null, totalPerCall: { ms: 0 } });
    expect(perCallPhrase(quiet.totalPerCall!)).toBe('<738 ns');
    expect(perCallPhrase(parse.totalPerCall!)).toBe('9.0 ms (8.5–9.5)');
  });

  test.each([
    ['calls', ['scan', 'quiet', 'parse', 'main', 'old']],
    ['self-per-call', ['parse', 'scan', 'main', 'quiet', 'old']],
    ['total-per-call', ['main', 'parse', 'scan', 'quiet', 'old']],
  ] as const)('sorts by %s, with unknown counts last', (sort, names) => {
    expect(Object.keys(rowsOf(data, { sort }))).toEqual(names);
    expect(() => rowsOf(draw(DRAWING), { sort })).toThrow('has no counts');
    expect(() => rowsOf(data, { sort, by: 'file' })).toThrow('only the view by function');
  });

  test.each([{ from: 0.2 }, { to: 1 }, { focus: ['scan'] }, { kind: ['gc' as const] }])(
    'knows no count under %j',
    (filter) => {
      expect(Object.values(rowsOf(data, filter)).filter(({ calls }) => calls !== null)).toEqual([]);
      expect(countNotices(select(data, filter))[0].message).toContain('counts are of whole runs');
    },
  );

  test('keeps counts when frames are hidden, and gives their time to the caller', () => {
    expect(rowsOf(data, { hide: ['scan'] }).parse).toMatchObject({ calls: 100, selfPerCall: { ms: 9 } });
    expect(rowsOf(data, { hide: ['scan'] })).not.toHaveProperty('scan');
  });

  test('does not divide the time of a run with no counts by the calls of another', () => {
    const files = fileOf(
      drawStream(DRAWING, { run: 'a' }),
      drawCounts(CALLS, ['a']),
      drawStream('scan:2 x50'),
    );
    expect(rowsOf(read(files))).toMatchObject({ scan: { calls: null }, parse: { calls: 100 } });
  });

  test('gives the same time per call however many runs and threads did the same work', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 4 }), (runCount, threadCount) => {
        const runs = Array.from({ length: runCount }, (_, run) => `run ${run}`);
        const streams = Array.from({ length: threadCount }, (_, threadId) => [
          ...runs.map((run) => drawStream(DRAWING, { run, threadId })),
          drawCounts(CALLS, runs, { threadId }),
        ]);
        const { parse } = rowsOf(read(fileOf(...streams.flat())));
        expect(parse.calls).toBe(100 * threadCount);
        expect(parse.totalPerCall?.ms).toBeCloseTo(9, 9);
      }),
      { seed: 3, numRuns: 16 },
    );
  });

  test('reads any bytes in a record of counts, or refuses them clearly', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 12 }), (bytes) => {
        const writer = drawCounts(CALLS, ['a']);
        writer.copy(RecordType.counts, bytes);
        try {
          expect(rowsOf(read(fileOf(drawStream(DRAWING, { run: 'a' }), writer)))).toHaveProperty('parse');
        } catch (error) {
          expect(error).toBeInstanceOf(ProfilerError);
        }
      }),
      { seed: 4, numRuns: 200 },
    );
  });
});

describe('advice', () => {
  const adviceOn = (data: ProfileData) =>
    findingsOf(new SiteTable(select(data, {}))).findings[0].advice?.map(
      (one) => `${one.code} ${one.function}`,
    );
  const NESTED = 'main:2 > job:2 > step:2 x950\nmain:2 > job:3 x50';

  test.each([
    [{ main: 1, job: 1, step: 1e8 }, ['small-callee step']],
    [{ main: 1, job: 1, step: 1e4 }, ['body step']],
    [{ main: 1, job: 500, step: 1e4 }, ['body step', 'worker job']],
    [{ main: 1, job: 1e4, step: 1e4 }, ['body step']],
    [{ main: 1, job: 2, step: 2 }, ['callees job']],
    [{ main: null, job: null, step: null }, []],
  ])('for the calls %j is %j', (calls, advice) => {
    expect(adviceOn(counted(NESTED, calls))).toEqual(advice);
  });

  test('is absent without counts, and does not call a function small by distorted times', () => {
    expect(adviceOn(draw(NESTED))).toBeUndefined();
    const distorted = read(fileOf(drawStream(NESTED, { counting: true }), drawCounts({ step: 1e8 })));
    expect(adviceOn(distorted)).toEqual(['body step']);
  });
});
