import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALL_LOST, LabelTable, NO_LABELS } from '../../src/labels/label-table';
import { LABEL_LIMITS, OTHER } from '../../src/profile/labels';

const read = (table: LabelTable, set: number) =>
  Object.fromEntries(table.pairsOf(set).map(({ key, value }) => [key, value]));

function merged(...nested: object[]) {
  const table = new LabelTable();
  return read(
    table,
    nested.reduce((set: number, labels) => table.merge(set, labels), NO_LABELS),
  );
}

test('nested labels merge as objects do, and equal sets have one number', () => {
  const labels = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'y', 'z'));
  const table = new LabelTable();
  fc.assert(
    fc.property(fc.array(labels), (nested) => {
      const set = nested.reduce((outer, inner) => table.merge(outer, inner), NO_LABELS);
      const expected = Object.assign({}, ...nested) as object;
      expect(read(table, set)).toEqual(expected);
      expect(table.merge(NO_LABELS, Object.fromEntries(Object.entries(expected).reverse()))).toBe(set);
    }),
    { seed: 8 },
  );
});

test('plain values become text, and missing ones leave the outer label', () => {
  expect(merged({ a: 'kept' }, { a: undefined, b: null, c: '', d: 0, e: false, f: 7n })).toEqual({
    ...{ a: 'kept', d: '0', e: 'false', f: '7' },
  });
});

test('no object is asked for its text', () => {
  const toString = () => expect.unreachable();
  const values = { a: { toString }, b: ['x', 'y'], c: Symbol('c'), d: Object.create(null) as object };
  expect(merged(values)).toEqual({ a: OTHER, b: OTHER, c: OTHER, d: OTHER });
});

test('a getter that throws leaves no label that it might have replaced', () => {
  const throwing = {
    get a(): string {
      throw new Error('no');
    },
  };
  expect(merged({ a: 'outer' }, throwing)).toEqual({ [OTHER]: OTHER });
});

test('long text is cut between characters, and a key loses its equals signs', () => {
  expect(merged({ ['k'.repeat(1e6)]: '😀'.repeat(1e6), 'a=b': 'c=d' })).toEqual({
    [`${'k'.repeat(63)}…`]: `${'😀'.repeat(99)}…`,
    a_b: 'c=d',
  });
});

test('values past the limit fold into one, and earlier ones stay', () => {
  const table = new LabelTable();
  const userOf = (user: number) => read(table, table.merge(NO_LABELS, { user, route: '/' }));
  const users = Array.from({ length: LABEL_LIMITS.values + 2 }, (_, user) => userOf(user).user);
  expect(users.slice(-3)).toEqual([String(LABEL_LIMITS.values - 1), OTHER, OTHER]);
  expect([userOf(0), userOf(-1)]).toEqual([
    { user: '0', route: '/' },
    { user: OTHER, route: '/' },
  ]);
});

test('keys past the limit are marked as lost', () => {
  const pairs = Array.from({ length: 1000 }, (_, key) => [`k${key}`, 'v'] as const);
  expect(merged(Object.fromEntries(pairs))).toEqual({
    ...Object.fromEntries(pairs.slice(0, LABEL_LIMITS.keys)),
    [OTHER]: OTHER,
  });
});

test('past the limit on sets, a set is bounded in number and never has a wrong label', () => {
  const table = new LabelTable();
  let [highest, marked] = [0, 0];
  for (let turn = 0; turn < 40_000; turn++) {
    const outer = { a: String(turn % 199), b: String(turn % 211) };
    const inner = turn % 2 ? { c: String(turn % 7) } : { a: String(turn % 197) };
    const wanted: Record<string, string | undefined> = { ...outer, ...inner };
    const set = table.merge(table.merge(NO_LABELS, outer), inner);
    const { [OTHER]: isMarked, ...kept } = read(table, set);
    const isTrue = Object.entries(kept).every(([key, value]) => wanted[key] === value);
    if (!isTrue || (!isMarked && Object.keys(kept).length !== Object.keys(wanted).length))
      expect(kept).toEqual(wanted);
    highest = Math.max(highest, set);
    marked += Number(isMarked !== undefined && set !== ALL_LOST);
  }
  expect(marked).toBeGreaterThan(0);
  expect(highest).toBeLessThanOrEqual(2 * LABEL_LIMITS.sets + ALL_LOST);
});
