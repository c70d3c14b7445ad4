import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../src/analysis/shares/selection';
import { loadProfileData } from '../../src/formats/load';
import { METRICS } from '../../src/profile/memory';
import { ask, QUESTION_NAMES } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';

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
  { trace: ['1'.repeat(32)] },
  { span: ['GET'] },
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

// That profile has no allocations. test/analysis/memory/ has the filters of the question on memory.
// It has no causes, tests or spans either. Their own test files have their filters.
test.for(
  QUESTION_NAMES.filter((name) => !['memory', 'types', 'causes', 'tests', 'spans', 'traces'].includes(name)),
)('the answer to %s applies each filter, or says that it does not', (name) => {
  const own = OWN_OPTIONS[name as keyof typeof OWN_OPTIONS];
  const answer = (filter: SampleChoice) => JSON.stringify(ask(reader, name, { ...own, ...filter }));
  const dropped = FILTERS.filter((filter) => !isExempt(name, filter) && answer(filter) === answer({}));
  expect(dropped).toEqual([]);
});

describe('the metric', () => {
  const allocations = [
    { stack: 'price:1 > burn:2', times: 30, labels: 'tenant=a,@a1=GET', type: 'Price' },
    { stack: 'price:3 > burn:4', times: 50, labels: 'tenant=b,@b1=PUT', type: 'Line', diedMicros: 5 },
  ];
  const withMemory = new Reader(
    read(fileOf(drawMemory({ allocations, samples: 'price:1 > burn:2 x9 {tenant=a,@a1=GET}' }))),
  );
  const IGNORING = ['calls', 'callTotals', 'compareCalls', 'stalls'] as const;

  test.for(QUESTION_NAMES.filter((name) => !['causes', 'tests', ...IGNORING].includes(name)))(
    'changes the answer to %s',
    (name) => {
      const own = OWN_OPTIONS[name as keyof typeof OWN_OPTIONS];
      const metrics = name === 'types' ? METRICS.slice(1) : METRICS;
      const answers = metrics.map((metric) => JSON.stringify(ask(withMemory, name, { ...own, metric })));
      // The question on memory says that it applies neither metric of bytes.
      expect(new Set(answers).size).toBe(name === 'memory' ? 2 : metrics.length);
    },
  );

  test('of bytes is refused by the question on causes', () => {
    expect(() => ask(withMemory, 'causes', { metric: 'allocated' })).toThrow(/^Only time has a cause/);
  });

  test.for(IGNORING)('is ignored by %s, which says so', (name) => {
    const own = OWN_OPTIONS[name as keyof typeof OWN_OPTIONS];
    const { notices, ...figures } = ask(reader, name, { ...own, metric: 'allocated' });
    expect(notices[0].message).toMatch(/^The filter "metric" is not applied/);
    expect(ask(reader, name, { ...own, metric: 'time' })).toEqual({ ...figures, notices: notices.slice(1) });
  });
});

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
