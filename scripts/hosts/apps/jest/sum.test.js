const { expect, test } = require('@jest/globals');
const { checksum } = require('./checksum');
const { waitAtGate } = require('./gate');

waitAtGate();

test('writes a snapshot', () => {
  const sum = checksum('jest');
  expect(sum).toMatchSnapshot();
});

test('fails, with a stack that is printed', () => {
  expect([1, 2]).toEqual([1, 3]);
});
