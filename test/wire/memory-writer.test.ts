import { expect, test } from 'vitest';
import { NONE } from '../../src/profile/model';
import { fileOf, read } from '../support/drawn';
import { DRAWN_GAP, drawMemory } from '../support/drawn-memory';

test('the reader gets back the allocations and collections that were written', () => {
  const collection = { beganMicros: -5, endedMicros: 70, heapBytes: 9, externalBytes: 8, residentBytes: 7 };
  const writer = drawMemory({
    allocations: [
      { stack: 'main:1 > old:2', number: 4, bornMicros: -20, carried: true, type: 'Map' },
      { stack: 'main:1 > young:3', bornMicros: 10, diedMicros: 70, labels: 'route=/a', context: 3 },
      { stack: '-', number: 9, size: 1234, objects: 2, type: 'Map' },
      { stack: 'main:1', size: 100 * DRAWN_GAP, offHeap: true },
    ],
    collections: [collection],
  });
  const [{ allocations, collections }] = read(fileOf(writer)).streams;
  const { rows, types } = allocations!;
  expect(collections).toEqual([collection]);
  expect([...rows.number]).toEqual([4, 5, 9, 10]);
  expect([...rows.bornMicros]).toEqual([-20, 10, 0, 0]);
  expect([...rows.diedMicros]).toEqual([Infinity, 70, Infinity, Infinity]);
  expect([...rows.bytes].map(Math.round)).toEqual([DRAWN_GAP + 50, DRAWN_GAP + 50, 1234, 100 * DRAWN_GAP]);
  expect([...rows.type].map((type) => types[type])).toEqual(['Map', undefined, 'Map', '(buffer)']);
  expect([...rows.stack].map((stack) => stack === NONE)).toEqual([false, false, true, false]);
  expect([...rows.carried]).toEqual([1, 0, 0, 0]);
  expect([...rows.context]).toEqual([0, 3, 0, 0]);
  expect([...rows.labelSet].map(Boolean)).toEqual([false, true, false, false]);
  expect(rows.objects[2]).toBe(2);
});
