import { expect, test } from 'vitest';
import { diffRuns } from '../../../src/analysis/diff/diff';
import { type RunInput, runsIn } from '../../../src/analysis/diff/runs';
import { askDiff } from '../../../src/query/diff';
import { diffMarkdown } from '../../../src/report/diff-markdown';
import { diffText } from '../../../src/report/diff-text';
import { Terminal } from '../../../src/report/terminal';
import { draw, fileOf, read } from '../../support/drawn';
import { drawMemory } from '../../support/drawn-memory';

const [ROWS, COPY] = ['main:1 > rows:2', 'main:3 > copy:4'];
const ALLOCATED = { metric: 'allocated', gate: {} } as const;
const terminal = new Terminal({ columns: 200 });

/** Three runs, each with so many samples of each stack. */
function runsOf(samples: Record<string, number>, description: object = {}): RunInput[] {
  const allocations = Object.entries(samples).map(([stack, times]) => ({ stack, times }));
  return [0, 1, 2].flatMap((pid) =>
    runsIn(read(fileOf(drawMemory({ allocations, description: { pid, node: '24.1.0', ...description } })))),
  );
}

test('names an added allocation, and fails the gate', () => {
  const diff = diffRuns(
    { before: runsOf({ [ROWS]: 1000 }), after: runsOf({ [ROWS]: 1000, [COPY]: 400 }) },
    ALLOCATED,
  );
  expect(diff).toMatchObject({
    metric: 'allocated',
    verdict: 'more',
    total: { ratio: expect.closeTo(1.4), beforeBytes: expect.closeTo(250e6, -6) },
    gate: { passed: false, regressions: [{ after: { function: 'copy' }, beforeBytes: 0, change: 'more' }] },
  });
  expect(JSON.stringify(diff)).not.toMatch(/Ms"|clock|collections/);
  for (const text of [diffText(diff, {}, terminal), diffMarkdown([diff], {}, terminal)]) {
    expect(text).toContain('More memory: bytes allocated per run went from 250 MB to 350 MB');
    expect(text).not.toMatch(/time|slow|fast/i);
  }
});

test('passes what allocates less, down to nothing', () => {
  const [some, none] = [runsOf({ [ROWS]: 1000 }), runsOf({})];
  const diff = diffRuns({ before: some, after: none }, ALLOCATED);
  expect(diff).toMatchObject({ verdict: 'less', gate: { passed: true } });
  expect(diffText(diff, {}, terminal)).toContain('What allocates less');
  expect(diffRuns({ before: none, after: some }, ALLOCATED).gate?.passed).toBe(false);
  const neither = diffRuns({ before: none, after: runsOf({}) }, ALLOCATED);
  expect(neither).toMatchObject({ verdict: 'no-clear-change', gate: { passed: true } });
  expect(diffText(neither, {}, terminal)).not.toMatch(/NaN|Infinity|new/);
});

test('takes a few samples for chance, however alike the runs are', () => {
  const diff = diffRuns({ before: runsOf({ [ROWS]: 2 }), after: runsOf({ [ROWS]: 4 }) }, ALLOCATED);
  expect(diff).toMatchObject({ verdict: 'no-clear-change', causes: [], gate: { passed: true } });
});

test('compares bytes per iteration, whatever the gaps', () => {
  const before = runsOf({ [ROWS]: 1000 }, { iterations: 1e6 });
  const after = runsOf({ [ROWS]: 4000 }, { iterations: 2e6, memoryGap: 125_000 });
  expect(diffRuns({ before, after }, ALLOCATED)).toMatchObject({
    unit: 'iteration',
    verdict: 'no-clear-change',
    total: { beforeBytes: expect.closeTo(250, 0), afterBytes: expect.closeTo(250, 0) },
    notices: expect.not.arrayContaining([expect.objectContaining({ code: 'mixed-recordings' })]),
  });
});

test.for([
  ['24.1.0', 'main:1 > rows'],
  ['20.19.0', 'main'],
])('on Node %s, bytes that only gained a position are no change', ([node, unplaced]) => {
  const before = runsOf({ [ROWS]: 200, [unplaced]: 800 }, { node });
  const diff = diffRuns({ before, after: runsOf({ [ROWS]: 1000 }, { node }) }, ALLOCATED);
  expect(diff).toMatchObject({ verdict: 'no-clear-change', causes: [], gate: { passed: true } });
});

test('compares what a service retains by the run, and not by the second', () => {
  const service = (times: number, endMicros: number) => {
    const description = { series: `s${endMicros}`, part: 0, rotate: 60_000 };
    return runsIn(
      read(fileOf(drawMemory({ allocations: [{ stack: ROWS, times }], description, endMicros }))),
    );
  };
  const diff = diffRuns({ before: service(900, 1e6), after: service(900, 5e6) }, { metric: 'retained' });
  expect(diff).toMatchObject({ unit: 'run', verdict: 'no-clear-change' });
});

test('refuses a side without allocations, and a clock', () => {
  const before = runsOf({ [ROWS]: 10 });
  expect(() => askDiff({ before, after: runsIn(draw('main:1 x10')) }, { metric: 'allocated' })).toThrow(
    'A run after the change has no allocations',
  );
  expect(() => askDiff({ before, after: before }, { metric: 'allocated', clock: 'cpu' })).toThrow(
    'no clock applies',
  );
});
