import { expect, test } from 'vitest';
import { roughWidthOf, widthOf } from '../../src/base/printable';

test.each([
  ['plain', 5],
  ['日本語のテスト。', 16],
  ['한글', 4],
  ['ＡＢ', 4],
  ['Привет', 6],
  ['cafe\u0301', 4],
  ['ok 🎉', 5],
])('%s is %i columns wide, also on a Node that cannot require string-width', (text, width) => {
  expect([widthOf(text), roughWidthOf(text)]).toEqual([width, width]);
});
