import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { Selection } from '../../../src/analysis/shares/selection';
import type { Clock, ProfileData } from '../../../src/profile/model';
import { clopperPearson } from '../../../src/stats/share';
import { draw, drawStream, fileOf, read } from '../../support/drawn';

/** By `function:line`. */
function sitesOf(data: ProfileData, clock?: Clock) {
  const table = new SiteTable(new Selection(data, { clock }));
  const sites = table.ranking.map((site) => table.describe(site));
  return Object.fromEntries(sites.map((site) => [`${site.function}:${site.line}`, site]));
}

const near = (value: number) => expect.closeTo(value, 5.7) as unknown;

describe('hits', () => {
  test('count busy samples only, once under recursion, by weight', () => {
    const sites = sitesOf(draw('a:1 > b:2 > b:2 > b:3 x18\na:5 x2\n- x70 idle\n- x9 own\n- x4 missed'));
    expect(Object.keys(sites)).toEqual(['a:1', 'b:2', 'b:3', 'a:5']);
    expect(sites['b:2']).toMatchObject({
      hits: 18,
      selfHits: 0,
      fraction: 0.9,
      interval: [near(0.683017), near(0.987651)],
      speedup: near(10),
      speedupInterval: [expect.closeTo(3.1547, 3), expect.closeTo(80.981, 2)],
    });
    expect(sites['b:3'].selfHits).toBe(18);
  });

  test('a site on every stack has no limit to its speedup', () => {
    expect(sitesOf(draw('a:1 x20'))['a:1']).toMatchObject({
      speedup: null,
      speedupInterval: [expect.closeTo(5.937, 2), null],
    });
  });

  test('a position is one site whatever it called, awaiting or not', () => {
    const sites = sitesOf(draw('a:1 > b:1 x1\nawait a:1 > c:1 x2'));
    expect(sites['a:1']).toMatchObject({ hits: 3, awaiting: true, precision: 'exact' });
    expect(sites['c:1'].awaiting).toBe(false);
  });

  test('a stack 100,000 frames deep', () => {
    const sites = sitesOf(draw(`main:1 > ${'f:2 > g:3 > '.repeat(50_000)}f:4 x7`));
    expect(Object.values(sites).map((site) => site.hits)).toEqual([7, 7, 7, 7]);
  });

  test('equal those counted stack by stack, however the samples are spread over streams', () => {
    const frames = fc.constantFrom('a:1', 'a:2', 'a', 'b:1', 'c:1', 'builtin/map');
    const sample = fc.record({
      stack: fc.array(frames, { minLength: 1, maxLength: 8 }),
      weight: fc.integer({ min: 1, max: 9 }),
      kind: fc.constantFrom('builtin', 'gc'),
      state: fc.constantFrom('user', 'kernel', 'blocked'),
    });
    const streams = fc.array(fc.array(sample, { maxLength: 12 }), { minLength: 1, maxLength: 3 });
    const property = fc.property(streams, fc.constantFrom<Clock>('wall', 'cpu'), (drawn, clock) => {
      const lines = drawn.map((one) =>
        one.map((s) => `${s.stack.join(' > ')} x${s.weight} ${s.kind} ${s.state}`),
      );
      const data = read(fileOf(...lines.map((one) => drawStream(one.join('\n')))));
      const kept = drawn.flat().filter((s) => clock === 'wall' || s.state !== 'blocked');
      const total = (keep: (s: (typeof kept)[0]) => boolean) =>
        kept.filter(keep).reduce((n, s) => n + s.weight, 0);
      const sites = sitesOf(data, clock);
      expect(Object.keys(sites).sort()).toEqual(
        [...new Set(kept.flatMap((s) => s.stack))].filter((name) => name.includes(':')).sort(),
      );
      for (const [name, site] of Object.entries(sites)) {
        const hits = total((s) => s.stack.includes(name));
        expect(site).toMatchObject({
          hits,
          fraction: hits / total(() => true),
          selfHits: total((s) => s.stack.findLast((frame) => frame !== 'builtin/map') === name),
          kinds: { gc: total((s) => s.stack.includes(name) && s.kind === 'gc') },
          states: { kernel: total((s) => s.stack.includes(name) && s.state === 'kernel') },
        });
        const atMost = total((s) => s.stack.includes(name) || s.stack.includes(site.function));
        expect(site.interval[1]).toBeGreaterThanOrEqual(
          clopperPearson(
            atMost,
            total(() => true),
          )[1],
        );
      }
      const { sites: occurrences, totals } = new Selection(data, { clock });
      const names = data.sites.map((site) => `${data.functions[site.function].name}:${site.line}`);
      for (const [a, b] of names.flatMap((_, first) => names.map((_, second) => [first, second]))) {
        expect(occurrences.sharedHits(a, b, totals)).toBe(
          total((s) => [a, b].every((x) => s.stack.includes(names[x]))),
        );
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('intervals', () => {
  test('drops widen them and leave the estimate', () => {
    expect(sitesOf(draw('a:1 x300\nb:1 x700\n- x50 dropped'))['a:1']).toMatchObject({
      fraction: 0.3,
      interval: [near(0.258546), near(0.36276)],
    });
  });

  test('a frame without a position widens only the sites of its function', () => {
    const sites = sitesOf(draw('m:1 > a:1 x300\nm:1 > a x100\nb:1 x600'));
    expect(sites['a:1'].interval).toEqual([clopperPearson(300, 1000)[0], clopperPearson(400, 1000)[1]]);
    expect(sites['m:1']).toMatchObject({ interval: clopperPearson(400, 1000), selfHits: 0 });
  });

  test('unreadable frames widen every site that was not seen with them', () => {
    const sites = sitesOf(draw('unreadable/ > a:1 x100\na:1 x200\nb:1 x690\n- x10'));
    expect(sites['a:1'].interval[1]).toBe(clopperPearson(310, 1000)[1]);
    expect(sites['b:1'].interval[1]).toBe(clopperPearson(800, 1000)[1]);
  });

  test('different rates merge by time, as if all were sampled at the slowest', () => {
    const data = read(
      fileOf(drawStream('a:1 x300\nb:1 x700'), drawStream('a:1 x25\nb:1 x225', { rate: 250 })),
    );
    expect(sitesOf(data)['a:1']).toMatchObject({
      hits: 100,
      fraction: 0.2,
      interval: [near(0.1658), near(0.237792)],
    });
  });

  test('a site on every stack stays at exactly 1 when rates do not divide', () => {
    const drawing = 'm:1 > a:1 x7\nm:1 > b:1 x11\nm:1 > a:1 x13 gc';
    const data = read(fileOf(...[997, 331, 7919].map((rate) => drawStream(drawing, { rate }))));
    expect(sitesOf(data)['m:1']).toMatchObject({ fraction: 1, speedup: null });
  });
});

describe('clocks', () => {
  const drawing = 'a:1 x20\na:1 x10 native kernel\nb:1 x60 native blocked\nb:1 x10 javascript waitingForCpu';

  test('one recording serves both, and names the default', () => {
    expect(sitesOf(draw(drawing))['a:1'].fraction).toBe(0.3);
    expect(Object.keys(sitesOf(draw(drawing), 'cpu'))).toEqual(['a:1']);
    expect(sitesOf(draw(drawing, { clock: 'cpu' }))['a:1'].fraction).toBe(1);
    expect(sitesOf(draw(drawing, { clock: 'cpu' }), 'wall')['a:1'].fraction).toBe(0.3);
  });

  test('an unknown state widens CPU intervals as a drop does', () => {
    const data = draw('a:1 x300\nb:1 x700\nb:1 x50 javascript unknown');
    expect(sitesOf(data, 'cpu')['a:1'].interval).toEqual([near(0.258546), near(0.36276)]);
  });
});

test("leaves go to the site above them, and through Node's frames to the program's", () => {
  const sites = sitesOf(
    draw(`m:1 > zip:2 > write:3@node:zlib > native/Write > native/deflate x8 native
          m:1 > zip:2 > gc/scavenge x2 gc
          m:1 > builtin/ArrayMap > each:4 x5`),
  );
  const deflate = { kind: 'native', name: 'deflate', library: null, entry: 'Write', hits: 8 };
  expect(sites['write:3']).toMatchObject({ selfHits: 8, leaves: [deflate] });
  expect(sites['zip:2'].leaves).toEqual([
    deflate,
    { kind: 'gc', name: 'scavenge', library: null, entry: null, hits: 2 },
  ]);
  expect(sites['m:1']).toMatchObject({ leaves: [], kinds: { javascript: 5, native: 8, gc: 2 } });
});
