import { describe, expect, test } from 'vitest';
import type { CallsJson, DoctorJson, ReportJson } from '../../src/index';
import { bounded } from '../../src/json/bounded';
import { callsJson } from '../../src/json/documents';
import { Reader } from '../../src/query/reader';
import { drawCalls } from '../support/drawn-calls';
import { commandsOn } from './commands';
import { type Holder, listsIn, listsOver } from './lists';

const commands = commandsOn();
type Name = keyof typeof commands;
const NAMES = Object.keys(commands) as Name[];
const ALL = 1e6;

const made = new Map<string, unknown>();
function json<Json = Holder>(name: Name, top?: number): Json {
  const key = `${name} ${top}`;
  if (!made.has(key)) made.set(key, JSON.parse(commands[name]({ top })));
  return made.get(key) as Json;
}

/** What tells an entry from the others of its list, whatever was cut from its own lists. */
const identityOf = (entry: unknown) =>
  JSON.stringify(entry, (key, value: unknown) =>
    Array.isArray(value) || ['omitted', 'omittedNotices', 'worthShowing'].includes(key) ? undefined : value,
  );

/** The paths at which the entries and the count of omitted ones do not add up to those of `whole`. */
function miscounted(cut: Holder, whole: Holder, path = ''): string[] {
  return Object.entries(cut).flatMap(([key, value]) => {
    if (typeof value !== 'object' || value === null || key.startsWith('omitted')) return [];
    // A cause of slowness gets a remark only if the findings that are shown do not name it.
    if (key === 'remarks') return [];
    if (!Array.isArray(value)) return miscounted(value as Holder, whole[key] as Holder, `${path}.${key}`);
    const total = (holder: Holder) => (holder[key] as unknown[]).length + (holder.omitted?.[key] ?? 0);
    const inner = (value as Holder[])
      .filter((entry) => listsIn(entry).length > 0)
      .flatMap((entry) => {
        const twins = (whole[key] as Holder[]).filter((one) => identityOf(one) === identityOf(entry));
        const faults = twins.map((twin) => miscounted(entry, twin, `${path}.${key}`));
        return faults.find((one) => one.length === 0) ?? faults.at(0) ?? [`${path}.${key} has a new entry`];
      });
    return total(cut) === total(whole) ? inner : [`${path}.${key}`, ...inner];
  });
}

describe.for(NAMES)('%s', (name) => {
  test.for([1, 3])('has no list longer than --top %i, and counts what each lost', (top) => {
    expect(listsOver(top, json(name, top))).toEqual([]);
    expect(miscounted(json(name, top), json(name, ALL))).toEqual([]);
  });

  test('loses nothing without --top', () => {
    expect(JSON.stringify(json(name))).not.toContain('"omitted');
  });
});

test('the profile is rich enough to have each kind of list cut', () => {
  const cut = NAMES.flatMap((name) => listsIn(json(name, 1))).filter(({ omitted }) => omitted > 0);
  const expected = [
    ...['threads', 'notices', 'unplacedFunctions', 'outsideJavaScript.leaves', 'sites', 'pool.sites'],
    ...['findings', 'findings.path', 'findings.types', 'groups.sites', 'findings.leaves'],
    ...['leaks', 'leaks.types', 'memory.allocators', 'memory.live.sites', 'types', 'labels', 'tests'],
    ...[
      'spans',
      'traces',
      'testFiles',
      'causes.sites',
      'view',
      'view.contexts',
      'callers.rows',
      'callees.rows',
      'tree',
    ],
    ...['calls.names', 'calls.chosen.waiting.awaits', 'captures', 'names', 'names.slowest', 'names.captures'],
    ...[
      'stalls',
      'causes.path',
      'stalls.sites.path',
      'samples',
      'samples.frames',
      'gate.regressions',
      'checks',
    ],
  ];
  expect(expected.filter((path) => !cut.some((list) => list.path === path))).toEqual([]);
});

describe('what is kept', () => {
  test('of a path is the callers nearest to the site', () => {
    const [cut, whole] = [3, ALL].map((top) => json<ReportJson>('report --by type', top).findings[0].path);
    expect(whole.length).toBeGreaterThan(3);
    expect(cut).toEqual(whole.slice(-3));
  });

  test("of a path through a package includes the program's own call", () => {
    const files = ['/a/main.js', '/a/own.js', '/a/node_modules/x/1.js', '/a/node_modules/x/2.js'];
    const kept = (top: number) => bounded({ path: files.map((file) => ({ file })) }, top).path;
    expect([kept(1), kept(2)]).toEqual([[{ file: files[3] }], [{ file: files[1] }, { file: files[3] }]]);
  });

  test('of labels is the largest value of each key', () => {
    const [cut, whole] = [3, ALL].map((top) => json<ReportJson>('report --by label', top).labels!);
    const largest = whole.filter(({ key }, index) => key !== whole[index - 1]?.key);
    expect(largest.length).toBeGreaterThanOrEqual(3);
    expect(cut).toEqual(largest.slice(0, 3));
  });

  test('of groups is all, as --split asks for a report on each', () => {
    const [cut, whole] = [1, ALL].map((top) => json<ReportJson>('report --split', top).groups!);
    expect(whole.length).toBeGreaterThan(1);
    expect(cut.map(({ samples }) => samples)).toEqual(whole.map(({ samples }) => samples));
  });

  test.for([1, 2])('of notices is one of each code that matters, and the codes of the rest, at %i', (top) => {
    const notices = [{ code: 'a', minor: true }, { code: 'b' }, { code: 'b' }, { code: 'c' }];
    expect(bounded({ notices }, top)).toEqual({
      notices: [{ code: 'b' }, { code: 'c' }],
      omitted: { notices: 2 },
      omittedNotices: { a: 1, b: 1 },
    });
  });

  test("of the doctor's checks is the worst", () => {
    expect(json<DoctorJson>('doctor', 1).checks).toMatchObject([{ status: 'failed' }]);
  });

  test('of a histogram and the quantiles is all', () => {
    const [cut, whole] = [1, ALL].map((top) => json<CallsJson>('calls', top).names[0]);
    expect([cut.histogram, cut.quantiles]).toEqual([whole.histogram, whole.quantiles]);
  });

  test('of captures is those of the slowest calls, whose indexes still hold', () => {
    const captures = [10, 20, 40, 30].map((ms, index) =>
      drawCalls([{ name: 'job', at: 0, steps: [['run', 'main:1', ms]] }], {
        ...{ id: `${index}`, pid: index, run: `run ${index}`, startedAt: 1000 * index },
      }),
    );
    const data = { ...captures[0], streams: captures.flatMap(({ streams }) => streams) };
    expect(callsJson(new Reader(data), { top: 2 })).toMatchObject({
      captures: [{ startedAt: 2000 }, { startedAt: 3000 }],
      omitted: { captures: 2 },
      names: [
        {
          count: 4,
          slowest: [
            { ms: 40, capture: 0 },
            { ms: 30, capture: 1 },
          ],
          captures: [{ longestMs: 40 }, { longestMs: 30 }],
          omitted: { slowest: 2, captures: 2 },
        },
      ],
    });
  });
});
