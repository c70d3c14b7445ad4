import { expect, test } from 'vitest';
import { checksum } from './checksum.js';
import { waitAtGate } from './gate.js';

waitAtGate();

test('writes a snapshot', () => {
  const sum = checksum('vitest');
  expect(sum).toMatchSnapshot();
});

test('fails, with a stack that is printed', () => {
  expect([1, 2]).toEqual([1, 3]);
});
