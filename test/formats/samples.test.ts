import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteReader } from '../../src/formats/read/byte-reader';
import { SampleStore } from '../../src/formats/read/sample-store';
import { decodeSamples } from '../../src/formats/read/samples';
import { BUSY_KINDS, SampleHead } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';

const IDS = 2 ** 30;
/** Numbers on both sides of each length of their encoding. */
const number = fc.constantFrom(
  0,
  1,
  ...[6, 7, 13, 14, 20, 21, 27, 28].flatMap((bits) => [2 ** bits - 1, 2 ** bits]),
);
const sample = fc.record({
  kind: fc.integer({ min: 0, max: 8 }),
  state: fc.integer({ min: 0, max: 2 }),
  step: fc.tuple(number, fc.boolean()).map(([size, isBack]) => (isBack ? 0 - size : size)),
  stack: number,
  weight: fc.constantFrom(1, 1, 1, 1, 1, 1, 300, 65_535, 65_536),
  context: fc.oneof(fc.constant(0), number),
  labelSet: fc.oneof(fc.constant(0), number),
  newTurn: fc.boolean(),
});
type Sample = typeof sample extends fc.Arbitrary<infer One> ? One : never;

function decoded(samples: readonly Sample[], store = new SampleStore(), ids = IDS) {
  const writer = new ByteWriter();
  for (const { kind, state, step, stack, weight, context, labelSet, newTurn } of samples) {
    const flags =
      (weight > 1 ? SampleHead.hasWeight : 0) +
      (context ? SampleHead.hasContext : 0) +
      (labelSet ? SampleHead.hasLabels : 0) +
      (newTurn ? SampleHead.newTurn : 0);
    writer
      .uint(kind + SampleHead.stateUnit * state + flags)
      .int(step)
      .uint(stack);
    if (weight > 1) writer.uint(weight).uint(weight);
    if (context) writer.uint(context);
    if (labelSet) writer.uint(labelSet);
  }
  const body = new ByteReader(Buffer.from(writer.take()), 'It');
  return decodeSamples([{ body, stacks: ids, labelSets: ids }], 'It', store);
}

test('streams that share a store each get their own samples and columns, for numbers of every length', () => {
  fc.assert(
    fc.property(fc.array(fc.array(sample, { maxLength: 40, size: 'max' })), (streams) => {
      const store = new SampleStore();
      const tables = streams.map((samples) => decoded(samples, store));
      streams.forEach((samples, at) => {
        const column = (valueOf: (one: Sample) => number) => samples.map(valueOf);
        let time = 0;
        const found = Object.entries(tables[at]).map(([name, values]) => [name, [...(values as Int32Array)]]);
        expect(Object.fromEntries(found)).toEqual({
          timeMicros: column(({ step }) => (time += step)),
          stack: column(({ kind, stack }) => (kind < BUSY_KINDS ? stack - 1 : -1)),
          kind: column(({ kind }) => kind),
          state: column(({ state }) => state),
          weight: column(({ weight }) => weight),
          spanMicros: column(({ weight }) => (weight > 1 ? weight : 0)),
          context: column(({ context }) => context),
          ...(samples.some(({ newTurn }) => newTurn) && {
            newTurn: column(({ newTurn }) => Number(newTurn)),
          }),
          ...(samples.some(({ labelSet }) => labelSet) && { labelSet: column(({ labelSet }) => labelSet) }),
        });
      });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  [{ stack: 6 }, /stack 6, which is not defined/],
  [{ labelSet: 6 }, /label set 6, which is not defined/],
  [{ kind: 15 }, /unknown sort/],
])('refuses %o amid many valid samples', (fault, message) => {
  const valid = {
    kind: 0,
    state: 0,
    step: 900,
    stack: 5,
    weight: 1,
    context: 0,
    labelSet: 5,
    newTurn: false,
  };
  const many = new Array<Sample>(50).fill(valid);
  expect(() => decoded([...many, { ...valid, ...fault }, ...many], undefined, 5)).toThrow(message);
});
