import { expect, test } from 'vitest';
import { StartTimes } from '../../src/tracking/start-times';

test('a million starts take a few thousand groups, and keep their total age within 0.5%', () => {
  const calls = 1e6;
  const starts = new StartTimes();
  for (let start = 0; start < calls; start++) starts.add(start);
  const seen = { groups: 0, calls: 0, age: 0 };
  starts.forEach((start, count) => {
    seen.groups++;
    seen.calls += count;
    seen.age += count * (calls - start);
  });
  expect(seen.calls).toBe(calls);
  expect(seen.groups).toBeLessThan(10_000);
  expect(seen.age / (calls ** 2 / 2)).toBeCloseTo(1, 2);
});
