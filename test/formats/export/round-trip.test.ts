import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Precision, SampleKind } from '../../../src/profile/records';
import { StreamWriter } from '../../../src/wire/stream-writer';
import { describeStream, draw, drawStream, fileOf, read } from '../../support/drawn';
import { exported, imported, seen, SHOP, TIME_FORMATS } from '../exchange';

const awkward = fc
  .array(
    fc.constantFrom(
      'a',
      '7',
      ' ',
      ';',
      ' (',
      ')',
      ':3',
      '#',
      '// ',
      '%3B',
      '%',
      '\n',
      '\0',
      '"',
      '{',
      'é',
      '😀',
      '\u00a0',
      '_[k]',
    ),
    { maxLength: 4 },
  )
  .map((parts) => parts.join(''));
const site = fc.record({
  name: awkward,
  file: fc
    .tuple(fc.constantFrom('/srv/x', 'C:\\app\\x', 'node:x'), awkward)
    .map(([folder, name]) => `${folder}${name.replaceAll('/', '')}.js`),
  column: fc.option(fc.integer({ min: 1, max: 3 }), { nil: 0 }),
});
const sample = fc.record({
  frames: fc.array(fc.nat(), { minLength: 1, maxLength: 6 }),
  kind: fc.constantFrom(...Object.values(SampleKind).filter((kind) => kind <= SampleKind.compile)),
  weight: fc.integer({ min: 1, max: 30 }),
});

describe.each(TIME_FORMATS)('%s', (format) => {
  test('gives back the hits of every site and kind', () => {
    const profiles = fc.tuple(
      fc.array(site, { minLength: 1, maxLength: 5 }),
      fc.array(fc.array(sample, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 2 }),
      fc.constantFrom(7, 1000, 3000),
    );
    fc.assert(
      fc.property(profiles, ([sites, threads, rate]) => {
        const writers = threads.map((samples, threadId) => {
          const writer = new StreamWriter(describeStream({ rate, threadId }));
          const ids = sites.map(({ name, file, column }, index) =>
            writer.frame({
              function: writer.function({
                name,
                script: writer.script({ name: file }),
                start: { line: 1, column: 1 },
              }),
              position: { line: index + 2, column },
              precision: Precision.exact,
            }),
          );
          for (const { frames, kind, weight } of samples) {
            const stack = frames.reduce((parent, frame) => writer.stack(parent, ids[frame % ids.length]), 0);
            writer.sample({ kind, stack, weight, timeMicros: 0 });
          }
          return writer;
        });
        const data = read(fileOf(...writers));
        const [before, after] = [data, imported(exported(data, format))].map(seen);
        expect([after.samples, after.hits, after.kinds]).toEqual([before.samples, before.hits, before.kinds]);
        if (format !== 'folded') expect(after.rate).toBeCloseTo(rate, 1);
      }),
      { seed: 5, numRuns: 200 },
    );
  });

  test('holds what a report counts under each clock', () => {
    expect(seen(imported(exported(draw(SHOP), format))).hits).toEqual(seen(draw(SHOP)).hits);
    expect(seen(imported(exported(draw(SHOP), format, 'cpu'))).samples).toBe(800);
  });

  test('weighs streams of different rates by time', () => {
    const data = read(
      fileOf(drawStream('a:2 x100', { rate: 100 }), drawStream('b:2 x3000', { threadId: 1 })),
    );
    expect(seen(imported(exported(data, format))).hits).toEqual({
      'a /srv/a.js:2:1': 100,
      'b /srv/b.js:2:1': 300,
    });
  });

  test('claims no more of an import than its file did', () => {
    const data = imported('a (a.js:2);b (a.js:3) 700\na (a.js:2) 300');
    const [before, after] = [data, imported(exported(data, format))].map(seen);
    expect([after.sites, after.rate, after.idleFraction]).toEqual([before.sites, null, null]);
  });

  test('does not turn weights into counts', () => {
    const data = imported('a (a.js:2);b (a.js:3) 0.75\na (a.js:2) 0.25');
    if (format === 'cpuprofile') return expect(() => exported(data, format)).toThrow('without sample counts');
    const { fraction, interval } = seen(imported(exported(data, format))).sites[1];
    expect(fraction).toBe(0.75);
    // Folded text has no way to say what its numbers are.
    if (format !== 'folded') expect(interval).toEqual([0, 1]);
  });

  test('takes a stack 20,000 frames deep', () => {
    const data = draw(`${Array<string>(20_000).fill('f:2').join(' > ')} x2`);
    const { streams, stacks } = imported(exported(data, format));
    let depth = 0;
    for (let row = streams[0].samples.stack[0]; row >= 0; row = stacks.parent[row]) depth++;
    expect(depth).toBe(20_000);
  });
});
