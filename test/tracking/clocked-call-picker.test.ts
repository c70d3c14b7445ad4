import { expect, test } from 'vitest';
import { seededRandom } from '../../src/base/seeded-random';
import { ClockedCallPicker } from '../../src/tracking/clocked-call-picker';

test('the first calls are all drawn, and so are those that come slowly', () => {
  const picker = Object.assign(new ClockedCallPicker(seededRandom(1)), { wanted: 50 });
  expect(new Set(Array.from({ length: 1000 }, () => picker.draw()))).toEqual(new Set([1]));
  picker.nextPeriod();
  picker.nextPeriod();
  expect(new Set(Array.from({ length: 50 }, () => picker.draw()))).toEqual(new Set([1]));
});

test('every part of an uneven load gets its own weight, from few draws', () => {
  const picker = Object.assign(new ClockedCallPicker(seededRandom(2)), { wanted: 50 });
  const [PERIODS, PART] = [600, 1000];
  const weights = new Float64Array(8);
  let drawn = 0;
  for (let period = 0; period < PERIODS; period++, picker.nextPeriod()) {
    for (let call = 0; call < (period % 3 === 0 ? 8 * PART : 100); call++) {
      const weight = picker.draw();
      if (period % 3 === 0) weights[Math.floor(call / PART)] += weight;
      if (weight > 0) drawn++;
    }
  }
  // The last part has about 1,300 draws, so 15% is over five deviations.
  for (const weight of weights) expect(weight / ((PERIODS / 3) * PART)).toBeCloseTo(1, 0.52);
  expect(drawn).toBeLessThan(PERIODS * 150);
});
