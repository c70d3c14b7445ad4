import fc from 'fast-check';
import { expect, test } from 'vitest';
import { STATES, TallyRows } from '../../../src/analysis/select/tally-rows';
import type { SampleTable } from '../../../src/profile/model';

const everySort = new Uint8Array(64).fill(1);
const run = fc.record({
  stack: fc.integer({ min: -1, max: 3 }),
  sort: fc.constantFrom(0, 1, 12, 52),
  weight: fc.constantFrom(1, 1, 1, 0.25, 7),
  times: fc.constantFrom(1, 1, 2, 5, 1022, 1023, 1024, 2500),
});

test('gives one row for each stack and sort, in order of stack, with the sum of its weights', () => {
  fc.assert(
    fc.property(fc.array(run, { maxLength: 30 }), (runs) => {
      const rows = new TallyRows(4);
      const expected: Record<string, number> = {};
      for (const { stack, sort, weight, times } of runs) {
        const table = {
          stack: new Int32Array(times).fill(stack),
          kind: new Uint8Array(times).fill(sort / STATES),
          state: new Uint8Array(times).fill(sort % STATES),
          weight: new Float64Array(times).fill(weight),
        } as SampleTable;
        for (let row = 0; (row = rows.addUsual(table, row, everySort)) < times; row++)
          rows.add(stack, sort, weight);
        expected[`${stack} ${sort}`] = (expected[`${stack} ${sort}`] ?? 0) + weight * times;
      }
      const { stack, kind, state, weight } = rows.finish((sum) => sum);
      const found = [...weight].map((sum, row) => [`${stack[row]} ${kind[row] * STATES + state[row]}`, sum]);
      expect(found.toSorted()).toEqual(Object.entries(expected).toSorted());
      expect(stack).toEqual(stack.toSorted());
    }),
    { seed: 1, numRuns: 300 },
  );
});
