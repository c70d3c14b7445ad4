import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withLinks } from '../../src/viewer/flag-links';
import { linearScale, logScale, roundValueAt } from '../../src/viewer/scale';
import { filterKey, formatState, parseState, type State, VIEWS, withChange } from '../../src/viewer/state';
import { colourLine } from '../../src/viewer/syntax';

const seeded = { seed: 7, numRuns: 300 };

test('a state reads back from its fragment', () => {
  const state: fc.Arbitrary<State> = fc.record(
    {
      view: fc.constantFrom(...VIEWS),
      search: fc.string({ unit: 'binary', minLength: 1 }),
      from: fc.double({ min: 0, max: 1, noNaN: true }),
      to: fc.double({ min: 2, max: 1e25, noNaN: true }),
      thread: fc.nat(),
      label: fc.array(
        fc.string({ unit: 'binary' }).map((value) => `key=${value}`),
        { minLength: 1 },
      ),
      zoom: fc.array(fc.nat(), { minLength: 1 }),
      folded: fc.constant(true),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(state, (one) => void expect(parseState(formatState(one))).toEqual(one)),
    seeded,
  );
});

test('what is not valid in a fragment is dropped', () => {
  expect(
    parseState('#view=nope&at=-1&zoom=1..2&from=5&to=2&page=1e3&shortest=1e999&kind=gc&%&__proto__=1'),
  ).toEqual({ kind: 'gc' });
  expect(formatState({ folded: false, search: '', ticked: [], thread: 0 })).toBe('#thread=0');
});

test('another view keeps the filters and the chosen frame, and forgets the search, the zoom and Node’s frames', () => {
  const state: State = { view: 'flame', from: 1, at: 4, search: 'x', zoom: [1], nodeFrames: true };
  expect(withChange(state, { view: 'flame' })).toEqual(state);
  expect(withChange(state, { view: 'sites' })).toEqual({ view: 'sites', from: 1, at: 4 });
  expect([filterKey(state), filterKey({ view: 'diff' })]).toEqual(['from=1', '']);
});

test('ticks are round, few and on the axis, and a drag rounds by under a thousandth of it', () => {
  expect(linearScale(0, 0.7).ticks(7)).toEqual([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]);
  expect(logScale(3, 400).ticks(8)).toEqual([5, 10, 20, 50, 100, 200]);
  const exponent = fc.integer({ min: -300, max: 600 }).map((hundredths) => 10 ** (hundredths / 100));
  fc.assert(
    fc.property(
      exponent,
      exponent,
      fc.integer({ min: 3, max: 20 }),
      fc.nat(100),
      (low, length, most, percent) => {
        for (const scale of [
          linearScale(low, low + Math.max(length, low / 1e6)),
          logScale(low, low + Math.max(length, low / 1e6)),
        ]) {
          const places = scale.ticks(most).map((value) => scale.place(value));
          expect(places.length).toBeLessThanOrEqual(most + 1);
          expect(places.every((place, at) => place > (places[at - 1] ?? -1e-4) && place < 1.0001)).toBe(true);
          expect(Math.abs(scale.place(roundValueAt(scale, percent / 100)) - percent / 100)).toBeLessThan(
            0.001,
          );
        }
      },
    ),
    seeded,
  );
});

test('syntax colours follow tokens across pieces, and never change the text', () => {
  const sorts = (pieces: string[]) =>
    colourLine(pieces)
      .flat()
      .flatMap(({ text, sort }) => (sort ? `${sort} ${text}` : []));
  expect(sorts(["return a.new('x /", "/ y', iffy, 1) // if"])).toEqual([
    'keyword return',
    "string 'x /",
    "string / y'",
    'literal 1',
    'comment // if',
  ]);
  fc.assert(
    fc.property(fc.array(fc.string()), (pieces) => {
      expect(colourLine(pieces).map((tokens) => tokens.map(({ text }) => text).join(''))).toEqual(pieces);
    }),
    seeded,
  );
});

test('flags in advice become links, and flags for recording stay', () => {
  const worded = (text: string) =>
    withLinks(text)
      .map((part) => (part.link ? `[${part.text}](${formatState(part.link)})` : part.text))
      .join('');
  expect(worded('Busy. The CPU clock (--clock cpu) leaves it out.')).toBe(
    'Busy. [The CPU clock](#clock=cpu) leaves it out.',
  );
  expect(worded('See --by function. --duration includes them.')).toBe(
    'See [the table of functions](#view=functions). [A range of durations](#view=calls) includes them.',
  );
  expect(worded('Use `profiler run --counts` on a--kind gc.')).toBe(
    'Use profiler run --counts on a--kind gc.',
  );
});
