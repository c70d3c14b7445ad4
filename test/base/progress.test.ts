import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { advanceTo, beginStep, inPart, watchProgress, type WorkProgress } from '../../src/base/progress';
import { loadProfileData } from '../../src/formats/load';

function watched(): WorkProgress[] {
  const seen: WorkProgress[] = [];
  watchProgress((progress) => seen.push(progress));
  onTestFinished(() => watchProgress());
  return seen;
}

test('parts nest, never go back, and end even if they throw', () => {
  const seen = watched();
  beginStep('reading');
  inPart(0, 2, () => inPart(1, 2, () => [0.5, 0.1].forEach(advanceTo)));
  expect(() => inPart(1, 2, () => JSON.parse('{') as unknown)).toThrow(SyntaxError);
  advanceTo(0.75);
  expect(seen.map(({ done }) => done)).toEqual([undefined, 0.375, 0.5, 0.75]);
});

test('a million advances call the watcher a few hundred times', () => {
  const seen = watched();
  beginStep('reading');
  for (let row = 0; row < 1e6; row++) advanceTo(row / 1e6);
  expect(seen.length).toBeLessThan(300);
});

test('reading a folder reports each file', () => {
  const seen = watched();
  loadProfileData([join(__dirname, '../formats/fixtures/format-1-rotated')]);
  expect(seen).toContainEqual({ step: 'reading', done: 0.5 });
  expect(seen.slice(-2)).toEqual([{ step: 'reading', done: 1 }, { step: 'merging' }]);
});
