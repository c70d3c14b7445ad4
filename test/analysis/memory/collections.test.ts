import { describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../../src/analysis/shares/selection';
import { speedupFromBox } from '../../../src/query/follow-ups';
import { ask } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import type { StreamWriter } from '../../../src/wire/stream-writer';
import { drawStream, fileOf, read } from '../../support/drawn';
import { type DrawnAllocation, drawMemory } from '../../support/drawn-memory';
import { type DrawnUsage, withUsage } from '../../support/drawn-usage';

const MB = 1e6;
const [KEEP, CHURN] = ['main:1 > keep:1', 'main:2 > churn:1'];
/** `churn` sets off every collection. */
const SAMPLES = `${KEEP} x100\n${CHURN} x300\nmain:3 > work:1 x100\n${CHURN} > gc/scavenge x400 gc\n${CHURN} > gc/mark-compact x100 gc`;
const MUCH_SURVIVES = [10, 1000 * MB, 1000 * MB];

const readerOf = (writer: StreamWriter, usage: Partial<DrawnUsage>) =>
  new Reader(read(fileOf(withUsage(writer, { at: 1000, process: 1000, thread: 1000, ...usage }))));

function reportOn(reader: Reader, filters: SampleChoice = {}) {
  const report = ask(reader, 'report', { size: 'complete', ...filters });
  const siteIn = (name: string) => report.sites.find((site) => site.function === name)!;
  const remark = report.remarks.find(({ code }) => code === 'gc')?.message;
  return { ...report, siteIn, remark };
}

/** `churn` allocates three quarters of the bytes, and they die in a scavenge every 100 ms. */
function withMemory(
  kept: Partial<DrawnAllocation>,
  usage: Partial<DrawnUsage> = {},
  more: DrawnAllocation[] = [],
  samples = SAMPLES,
) {
  const garbage = Array.from({ length: 8 }, (_, index) => ({
    stack: CHURN,
    times: 15,
    bornMicros: 100_000 * index + 1000,
    diedMicros: 100_000 * (index + 1),
  }));
  const allocations = [{ stack: KEEP, times: 40, ...kept }, ...garbage, ...more];
  const collections = [{ beganMicros: 850_000, endedMicros: 900_000, heapBytes: 10 * MB }];
  const writer = drawMemory({ allocations, collections, samples });
  return readerOf(writer, { survivors: MUCH_SURVIVES, ...usage });
}

describe('with allocations', () => {
  test('collections go to the call whose objects survive', () => {
    const { findings, siteIn, collections, remark } = reportOn(withMemory({}));
    expect(findings[0].site.hits).toBeCloseTo(600, 0);
    expect(findings[0].below[0]?.function ?? findings[0].site.function).toBe('keep');
    expect(findings[0].leaves.map(({ name }) => name)).toEqual(['scavenge', 'mark-compact']);
    // A site's share stays the time that it was on the stack.
    expect([siteIn('keep').hits, siteIn('churn').hits]).toEqual([100, 800]);
    expect(siteIn('keep').speedup).toBeCloseTo(2.5, 2);
    expect(siteIn('churn').speedup).toBeCloseTo(1 / 0.7, 2);
    expect(collections).toMatchObject({ fraction: 0.5, youngFraction: 0.4, fullFraction: 0.1 });
    expect(collections!.costliest!.site.function).toBe('keep');
    expect(remark).toContain('the findings charge it to the calls whose objects did');
  });

  test("so does the collecting on V8's helpers, under the CPU clock", () => {
    const reader = withMemory({}, { process: 2000, helpers: [1000, 0, 300, 500, 200] });
    const { siteIn } = reportOn(reader, { clock: 'cpu' });
    expect(siteIn('keep').speedup).toBeCloseTo(2000 / (2000 - 600 - 800), 1);
    expect(siteIn('churn').speedup).toBeCloseTo(2000 / 1700, 2);
  });

  test('which also decides the order of the findings', () => {
    const samples = `${KEEP} x100\n${CHURN} x700\n${CHURN} > gc/scavenge x200 gc`;
    const reader = withMemory({}, { process: 2000, helpers: [1000, 0, 1000, 0, 0] }, [], samples);
    const hitsBy = (clock: 'wall' | 'cpu') =>
      reportOn(reader, { clock }).findings.map(({ site }) => Math.round(site.hits));
    expect([hitsBy('wall'), hitsBy('cpu')]).toEqual([
      [700, 300],
      [300, 700],
    ]);
  });

  test('a call that only churns still sets how often brief objects are copied', () => {
    const { siteIn } = reportOn(withMemory({ diedMicros: 200_000 }, { survivors: [10, 1000 * MB, 0] }));
    expect(siteIn('keep').speedup).toBeCloseTo(1 / (1 - 0.1 - 0.4), 2);
    // The one full collection is not explained by promotion, and stays where it was set off.
    expect(siteIn('churn').speedup).toBeCloseTo(1 / (1 - 0.3 - 0.1 - 0.75 * 0.4), 1);
  });

  test('garbage that was born while a full collection marked is no survivor', () => {
    const floating = { stack: CHURN, times: 100, bornMicros: 860_000 };
    expect(reportOn(withMemory({}, {}, [floating])).siteIn('keep').speedup).toBeCloseTo(2.5, 2);
  });

  test('survivors with no known line go to the call of their function', () => {
    const { sites, remark } = reportOn(withMemory({ stack: 'main:1 > keep' }));
    expect(sites.find((site) => site.function === 'main' && site.line === 1)!.speedup).toBeCloseTo(2.5, 2);
    expect(remark).toContain('at no known line of keep');
  });

  test('a few sampled survivors do not take the whole cost', () => {
    const { collections } = reportOn(withMemory({ times: 1 }));
    expect(collections!.unchargedFraction).toBeGreaterThan(0.4);
  });

  test('hidden frames give it to their callers, and a box of the flame graph gains what its site does', () => {
    const reader = withMemory({});
    const { sites } = reportOn(reader, { hide: ['keep'] });
    expect(sites.find((site) => site.function === 'main' && site.line === 1)!.speedup).toBeCloseTo(2.5, 2);

    const scope = reader.scope({});
    const keep = reader.data.sites.findIndex(({ file }) => file.endsWith('keep.js'));
    const ends = Array.from(scope.selection.sites.nodesOf(keep));
    expect(speedupFromBox(scope, 100, true, () => ({ ends })).speedup).toBeCloseTo(2.5, 2);
  });
});

describe('without allocations', () => {
  test.each([
    ['much survives', MUCH_SURVIVES],
    ['an older engine did not measure what survives', undefined],
  ])('no gain is promised for setting collections off if %s', (_, survivors) => {
    const { siteIn, findings, remark, collections } = reportOn(readerOf(drawStream(SAMPLES), { survivors }));
    expect(siteIn('churn').hits).toBe(800);
    for (const { speedup, speedupInterval } of [siteIn('churn'), findings[0].site]) {
      expect(speedup).toBeCloseTo(1 / 0.7, 2);
      // They might be its own objects.
      expect(speedupInterval[1]).toBeGreaterThan(5);
    }
    expect(collections!.unchargedFraction).toBeCloseTo(0.5, 3);
    expect(remark).toMatch(
      /^Garbage collection takes 50%: 40% young and 10% full\..* 50% is in no .*--memory/,
    );
  });

  test('nor does that put a call first', () => {
    const drawing = 'main:1 > work:1 x400\nmain:2 > churn:1 x100\nmain:2 > churn:1 > gc/scavenge x500 gc';
    const { findings } = reportOn(readerOf(drawStream(drawing), { survivors: MUCH_SURVIVES }));
    expect(findings.map(({ site }) => site.hits)).toEqual([400, 600]);
    expect(findings[1].joint.speedup).toBeCloseTo(2, 2);
  });

  test('scavenges that copy nothing belong to the call that sets them off', () => {
    const drawing = `${CHURN} x500\n${CHURN} > gc/scavenge x300 gc\nmain:3 x200`;
    const { siteIn, remark } = reportOn(readerOf(drawStream(drawing), { survivors: [5000, 0, 0] }));
    expect(siteIn('churn').speedup).toBeCloseTo(5);
    expect(remark).toContain('allocate less');
  });

  test('a filter that picks samples keeps them where the thread stood', () => {
    const { findings, remark } = reportOn(readerOf(drawStream(SAMPLES), {}), { kind: ['gc'] });
    expect(findings[0].site.hits).toBe(500);
    expect(remark).toContain('here it counts for the calls that set it off');
  });
});

test('without allocations, the collections that loading sets off go to the import', () => {
  const loading = 'main:1 > load:1@node:internal/modules/esm/loader';
  const samples = `${loading} x400\n${loading} > gc/scavenge x400 gc\n${CHURN} x100\n${CHURN} > gc/scavenge x100 gc`;
  const { findings } = reportOn(readerOf(drawStream(samples), { survivors: MUCH_SURVIVES }));
  expect(findings[0].site.speedup).toBeCloseTo(5, 2);
  expect(findings[1].site.speedup).toBeCloseTo(1 / 0.9, 2);
});
