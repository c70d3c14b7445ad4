import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../src/analysis/shares/selection';
import { loadProfileData } from '../../src/formats/load';
import { ask, QUESTION_NAMES } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';

const reader = new Reader(loadProfileData([join(__dirname, '../golden/fixtures/before.prof')]));

/** Each of these changes the samples of that profile. */
const FILTERS: SampleChoice[] = [
  { clock: 'cpu' },
  { from: 0.6 },
  { to: 0.9 },
  { thread: [1] },
  { pid: [1] },
  { kind: ['javascript'] },
  { label: ['tenant=a'] },
  { focus: ['price'] },
  { hide: ['burn', 'rebuild'] },
  { call: ['report'] },
  { duration: '50ms..' },
];

const OWN_OPTIONS = {
  callers: { pattern: 'burn' },
  callees: { pattern: 'price' },
  randomSamples: { seed: 1 },
  compareCalls: { duration: '20ms..' },
};

// Hiding frames leaves every sample counted, and with its labels.
const isExempt = (name: string, filter: SampleChoice) => filter.hide && ['status', 'labels'].includes(name);

// test/analysis/memory/ has the filters of the question on memory, which this profile cannot answer.
test.for(QUESTION_NAMES.filter((name) => name !== 'memory'))(
  'the answer to %s applies each filter, or says that it does not',
  (name) => {
    const own = OWN_OPTIONS[name as keyof typeof OWN_OPTIONS];
    const answer = (filter: SampleChoice) => JSON.stringify(ask(reader, name, { ...own, ...filter }));
    const dropped = FILTERS.filter((filter) => !isExempt(name, filter) && answer(filter) === answer({}));
    expect(dropped).toEqual([]);
  },
);

test('a notice names every filter that was not applied, and the figures are those without them', () => {
  const { notices, ...figures } = ask(reader, 'stalls', { label: ['tenant=a'], clock: 'cpu', thread: [0] });
  expect(notices[0]).toEqual({
    code: 'unapplied-filter',
    message: expect.stringMatching(/^The filters "clock" and "label" are not applied: /),
  });
  expect(ask(reader, 'stalls', { thread: [0] })).toMatchObject(figures);
});

test('a stall gives the time of hidden frames to their callers', () => {
  const culprits = (filter: SampleChoice) =>
    ask(reader, 'stalls', filter).stalls.map(({ sites }) => sites[0].function);
  expect(culprits({})).toContain('rebuild');
  expect(culprits({ hide: ['rebuild'] })).not.toContain('rebuild');
});

describe('the number of findings worth showing', () => {
  test('is absent unless calls were chosen', () => {
    expect(ask(reader, 'findings', {})).not.toHaveProperty('worthShowing');
  });

  test('is 0 for calls that mostly waited', () => {
    const report = ask(reader, 'report', { call: ['health'], duration: '50ms..' });
    expect(report).toMatchObject({ worthShowing: 0, comparison: { mostlyWaited: true } });
  });

  test('is all of them for calls that ran', () => {
    const { findings, worthShowing } = ask(reader, 'findings', { call: ['order'], duration: '50ms..' });
    expect([findings.length > 0, worthShowing]).toEqual([true, findings.length]);
  });
});
