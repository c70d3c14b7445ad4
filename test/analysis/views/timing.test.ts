import { describe, expect, test } from 'vitest';
import { RecordType, SIGNAL_DELAY_BINS } from '../../../src/profile/records';
import { Reader } from '../../../src/query/reader';
import { reportJson } from '../../../src/json/documents';
import { ByteWriter } from '../../../src/wire/byte-writer';
import { drawSamples, fileOf, read } from '../../support/drawn';
import { withUsage } from '../../support/drawn-usage';

/** `delays` has the count of signals under each power of two of microseconds. */
function reportWith(stepMicros: number, delays: Record<number, number | undefined>) {
  const { writer, endMicros } = drawSamples('main:3 > parse:9 x1000', {});
  withUsage(writer, { at: 1000, process: 1100, thread: 1000 });
  const body = new ByteWriter().uint(stepMicros);
  for (let bin = 0; bin < SIGNAL_DELAY_BINS; bin++) body.uint(delays[2 ** bin] ?? 0);
  writer.copy(RecordType.timing, body.take());
  writer.end(endMicros);
  const report = reportJson(new Reader(read(fileOf(writer))), {});
  return { ...report, timing: report.notices.find(({ code }) => code === 'timing')?.message };
}

const TRUSTED = { approximate: false, timing: undefined, bottleneck: { kind: 'code' } };

describe("the system's timing", () => {
  test('is trusted with a smooth clock and prompt signals', () => {
    expect(reportWith(0, { 8: 1000 })).toMatchObject({ ...TRUSTED, cpu: { sampledThreadsMs: 1000 } });
  });

  test.each([
    ['most signals are late, but a tenth are prompt', { 128: 100, 4096: 900 }],
    ['too few signals came to tell', { 4096: 49 }],
  ])('is trusted if %s', (_, delays) => {
    expect(reportWith(0, delays)).toMatchObject(TRUSTED);
  });

  test('makes a profile approximate if nearly all signals are late, and keeps its CPU time', () => {
    const report = reportWith(0, { 128: 99, 512: 901 });
    expect(report).toMatchObject({ approximate: true, cpu: { sampledThreadsMs: 1000 } });
    expect(report.timing).toMatch(/: half of its signals came 256 µs late or more\. .*guaranteed\.$/);
  });

  test('withholds all that rests on a coarse clock', () => {
    const report = reportWith(10_000, {});
    expect(report).toMatchObject({ approximate: true, cpu: null, cost: null, bottleneck: null });
    expect(report.timing).toMatch(/: its CPU clock moves in steps of 10.0 ms\. .* are left out/);
  });
});
