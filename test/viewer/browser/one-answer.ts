// Each question under each filter, through the API, the commands' JSON and the page. All must give the same figures.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../../src/analysis/shares/selection';
import type { Share } from '../../../src/analysis/shares/share';
import { bound, count, plural, size, span } from '../../../src/base/numbers';
import { loadProfileData } from '../../../src/formats/load';
import { headline } from '../../../src/phrases/run';
import { leakRatePhrase } from '../../../src/phrases/memory';
import { bytesPhrase, hasBytes, sharePhrase } from '../../../src/phrases/sites';
import { FILTER_RULES, type FilterName } from '../../../src/query/filters';
import type { AnswerTo, QuestionName } from '../../../src/query/questions';
import { formatState, type State } from '../../../src/viewer/state';
import { drawnTraceId } from '../../support/drawn';
import { drawSigns } from '../../support/drawn-signs';
import { makeFolder, removeFolder } from '../../support/folders';
import { indexPath } from '../../support/paths';
import { tipAt } from './canvas';
import { leakyStream } from './leaky';
import { browserTest, json, open, profiler, type Report, text, texts, visit } from './session';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../../src/index');

/** Two threads, with labels, tracked calls and stalls. */
const RECORDED = join(__dirname, '../../golden/fixtures/before.prof');
const [{ pid: PID, startedAt }] = loadProfileData([RECORDED]).streams;

/** The same, with allocations, causes and spans in its main thread. */
const folder = makeFolder();
const FILE = join(folder, 'with-memory.prof');
const SIGNED = [
  'listen:1 > accept:1 > route:1 > get:1 x30 builtin {tenant=b,@a1=GET} !manyShapes',
  'fail:1 x20 native {tenant=a,@a2=fail} !stackTrace',
  'listen:1 > accept:1 > route:2 > get:2 > find:1 x9 {@b1=GET}',
].join('\n');
const added = [
  leakyStream({ pid: PID, startedAt }, undefined, 'tenant=a,@a1=GET'),
  drawSigns(SIGNED, { pid: PID, startedAt }),
];
writeFileSync(FILE, Buffer.concat([readFileSync(RECORDED), ...added.map((stream) => stream.flush())]));
afterAll(() => removeFolder(folder));
const profile = loadProfile(FILE);

interface Filter {
  readonly options: SampleChoice;
  /** The page has no control for the filters that lack this. */
  readonly state?: State;
}

const FILTERS: Record<FilterName | 'none', Filter> = {
  none: { options: {}, state: {} },
  metric: { options: { metric: 'allocated' }, state: { metric: 'allocated' } },
  clock: { options: { clock: 'cpu' }, state: { clock: 'cpu' } },
  from: { options: { from: 0.6 }, state: { from: 0.6 } },
  to: { options: { to: 0.9 }, state: { to: 0.9 } },
  thread: { options: { thread: [0] }, state: { thread: 0 } },
  pid: { options: { pid: [PID] }, state: { pid: PID } },
  kind: { options: { kind: ['javascript'] }, state: { kind: 'javascript' } },
  label: { options: { label: ['tenant=a'] }, state: { label: ['tenant=a'] } },
  trace: { options: { trace: [drawnTraceId('a')] }, state: { trace: drawnTraceId('a') } },
  span: { options: { span: ['GET'] }, state: { span: 'GET' } },
  focus: { options: { focus: ['price'] } },
  hide: { options: { hide: ['price'] } },
  call: { options: { call: ['order'] } },
  duration: { options: { duration: '50ms..' } },
};

const flagsOf = (options: SampleChoice) =>
  Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);

const without = (options: SampleChoice, ...names: FilterName[]): SampleChoice =>
  Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name as FilterName)));

/** A function that has samples under the filters. Only the drawn samples have spans. */
const calledUnder = ({ trace, span }: SampleChoice) => ((trace ?? span) ? 'get' : 'burn');
const viewFlags = (name: string) => ['--callers', name, '--callees', name, '--tree', 'top-down'];
const printedReport = (filters: SampleChoice) =>
  json<Report & { labels?: unknown; calls?: unknown }>(
    'report',
    FILE,
    ...viewFlags(calledUnder(filters)),
    ...flagsOf(filters),
  );
const printedTable = async (filters: SampleChoice) =>
  (await json('report', FILE, '--by', 'function', ...flagsOf(filters))).view;
const printedCauses = async (filters: SampleChoice) =>
  ((await printedReport(filters)) as { causes?: AnswerTo<'causes'> }).causes ?? [];
/** Bytes have no clock, and none of these are in a tracked call. */
const forBytes = (filters: SampleChoice) =>
  ({ ...without(filters, 'clock', 'call', 'duration'), metric: 'allocated' }) as const;
const printedTypes = async (filters: SampleChoice) =>
  (await json<{ types: AnswerTo<'types'> }>('report', FILE, '--by', 'type', ...flagsOf(forBytes(filters))))
    .types;
/** A report says nothing of memory under a filter that picks some of a thread's time. */
const printedMemory = async (filters: SampleChoice) =>
  (await printedReport(without(filters, 'kind', 'call', 'duration'))) as unknown as Pick<
    AnswerTo<'memory'>,
    'leaks'
  > & {
    memory: AnswerTo<'memory'>;
  };
const printed = <Name extends QuestionName>(command: string, filters: SampleChoice, ...flags: string[]) =>
  json<AnswerTo<Name>>(command, FILE, ...flags, ...flagsOf(filters));

/** The rows that a list of the page has before the reader asks for more. */
const FIRST = { table: 50, neighbours: 6 };
const shares = (rows: readonly { total: Share }[]) => rows.map(({ total }) => sharePhrase(total));
const cellOf = (share: Share) => sharePhrase(share) + (hasBytes(share) ? bytesPhrase(share) : '');
const unapplied = ({ notices }: Pick<Report, 'notices'>) =>
  notices.filter(({ code }) => code === 'unapplied-filter').map(({ message }) => message);
const unappliedIn = (page: Page) => texts(page.locator('[data-code=unapplied-filter]'));

/** Two things that must be equal. */
type Pair = [unknown, unknown];

interface Ways {
  /** What the API returns, and what the command prints. */
  readonly api: (filters: SampleChoice) => Promise<Pair>;
  /** The view that answers the question. */
  readonly state: State;
  /** What that view shows, and the same from what the command prints. */
  readonly page: (page: Page, filters: SampleChoice) => Promise<Pair>;
}

const neighbours = (side: 'callers' | 'callees'): Ways => ({
  api: async (filters) => [
    profile[side](calledUnder(filters), filters),
    (await printedReport(filters))[side],
  ],
  state: { view: 'functions' },
  async page(page, filters) {
    await page.getByRole('button', { name: calledUnder(filters), exact: true }).click();
    const list = page.getByRole('region', { name: side });
    await list.waitFor();
    const { rows, noCaller, self } = (await printedReport(filters))[side];
    const rest = [side === 'callers' ? noCaller : self].filter(({ hits }) => hits > 0);
    return [
      await texts(list.locator('.share')),
      [...shares(rows.slice(0, FIRST.neighbours)), ...rest.map(sharePhrase)],
    ];
  },
});

/** The type makes a new question fail to compile until it has a row. `compareCalls` has tests of its own below. */
function ofSpans(name: 'spans' | 'traces', by: string, card: string): Ways {
  const printedRows = async (filters: SampleChoice) =>
    (await json<Record<string, { total: Share }[]>>('report', FILE, '--by', by, ...flagsOf(filters)))[name];
  return {
    api: async (filters) => [profile[name](filters), await printedRows(filters)],
    state: { view: 'traces' },
    page: async (page, filters) => [
      await texts(page.locator(`[aria-label=${card}] .share`)),
      shares(await printedRows(filters)),
    ],
  };
}

const QUESTIONS: Record<Exclude<QuestionName, 'compareCalls'>, Ways> = {
  status: {
    // The API's own count takes no filter, but each of its shares gives the denominator away.
    async api(filters) {
      const [{ hits, fraction }] = profile.callSites(filters);
      return [Math.round(hits / fraction), Math.round((await printedReport(filters)).samples)];
    },
    state: {},
    page: async (page, filters) => [
      await text(page.locator('.headline')),
      headline(await printedReport(filters)),
    ],
  },
  report: {
    api: async (filters) => [profile.findings(filters).remarks, (await printedReport(filters)).remarks],
    state: {},
    page: async (page, filters) => [
      await page.evaluate(
        "[...document.querySelectorAll('li[data-code]:not(.leaks *)')].map((item) => item.dataset.code)",
      ),
      (await printedReport(filters)).notices
        .toSorted((a, b) => Number(a.minor ?? 0) - Number(b.minor ?? 0))
        .map(({ code }) => code),
    ],
  },
  findings: {
    async api(filters) {
      const { findings, remarks, worthShowing } = await printedReport(filters);
      return [profile.findings(filters), { findings, remarks, worthShowing }];
    },
    state: {},
    page: async (page, filters) => [
      await texts(page.locator('.gain > .share')),
      (await printedReport(filters)).findings.map(({ site }) => sharePhrase(site)),
    ],
  },
  callSites: {
    api: async (filters) => [profile.callSites(filters), (await printedReport(filters)).sites],
    state: { view: 'sites', search: 'burn(' },
    page: async (page, filters) => [
      await texts(page.locator('td.total')),
      (await printedReport(filters)).sites.filter((site) => site.text?.includes('burn(')).map(cellOf),
    ],
  },
  view: {
    api: async (filters) => [profile.view({ by: 'function', ...filters }), await printedTable(filters)],
    state: { view: 'functions' },
    page: async (page, filters) => [
      await texts(page.locator('td.total')),
      (await printedTable(filters)).slice(0, FIRST.table).map(({ total }) => cellOf(total)),
    ],
  },
  labels: {
    api: async (filters) => [profile.labels(filters), (await printedReport(filters)).labels],
    state: { view: 'labels' },
    page: async (page, filters) => [
      await texts(page.locator('.labels .share')),
      shares((await printedReport(filters)).labels as AnswerTo<'labels'>),
    ],
  },
  spans: ofSpans('spans', 'span', 'Spans'),
  traces: ofSpans('traces', 'trace', 'Traces'),
  types: {
    api: async (filters) => [profile.types(forBytes(filters)), await printedTypes(filters)],
    state: { view: 'functions', by: 'type', metric: 'allocated' },
    page: async (page, filters) => [
      await texts(page.locator('td.total')),
      (await printedTypes(filters)).map(({ total }) => cellOf(total)),
    ],
  },
  causes: {
    api: async (filters) => [
      profile.causes(without(filters, 'metric')),
      await printedCauses(without(filters, 'metric')),
    ],
    state: { view: 'findings' },
    page: async (page, filters) => [
      (await texts(page.locator('.causes summary'))).map((summary) => summary.split(':')[0]),
      shares((await printedCauses(filters)).filter(({ total }) => total.fraction >= 0.01)),
    ],
  },
  callers: neighbours('callers'),
  callees: neighbours('callees'),
  tree: {
    api: async (filters) => [profile.tree(filters), (await printedReport(filters)).tree],
    state: { view: 'flame', folded: true },
    async page(page, filters) {
      // The heaviest path runs down the left edge of the graph. Its root is left out: the graph has one box for a
      // function that awaits and another for the same function running, where the tree has one row.
      const path = (await printedReport(filters)).tree.slice(1, 4);
      const tips = [];
      for (const { depth } of path) tips.push((await tipAt(page, 0.005, depth + 1))[1]);
      return [tips, shares(path)];
    },
  },
  randomSamples: {
    api: async (filters) => [
      profile.randomSamples({ count: 20, seed: 1, ...filters }),
      (await printed<'randomSamples'>('samples', filters, '-n', '20', '--seed', '1')).samples,
    ],
    state: { view: 'samples' },
    async page(page, filters) {
      const { samples } = await printed<'randomSamples'>('samples', filters, '-n', '20', '--seed', '1');
      return [
        await texts(page.locator('.sample-list span')),
        samples.map(({ time }) => `${time!.toFixed(3)} s`),
      ];
    },
  },
  calls: {
    api: async (filters) => [profile.calls(filters), await printed('calls', filters)],
    state: { view: 'calls' },
    async page(page, filters) {
      const answer = await printed<'calls'>('calls', filters);
      const figures = await texts(page.locator('.figures dd'));
      const [first] = answer.names;
      return [
        [figures[0], figures.at(-1), await unappliedIn(page)],
        [count(first.count), span(first.longestMs!), unapplied(answer)],
      ];
    },
  },
  callTotals: {
    api: async (filters) => [
      profile.calls(filters).names.map((named) => named.count),
      (await printed<'calls'>('calls', filters)).names.map((named) => named.count),
    ],
    state: { view: 'calls' },
    page: async (page, filters) => [
      await texts(page.getByLabel('Tracked name').locator('option')),
      (await printed<'calls'>('calls', filters)).names.map(
        (named) => `${named.name}  ·  ${plural(named.count, 'call')}`,
      ),
    ],
  },
  memory: {
    async api(filters) {
      const [{ leaks, memory }, returned] = [await printedMemory(filters), profile.memory(filters)];
      return [
        [returned.leaks, returned.allocators, returned.live, returned.resident],
        [leaks, memory.allocators, memory.live, memory.resident],
      ];
    },
    state: { view: 'memory' },
    async page(page, filters) {
      const { leaks, memory } = await printedMemory(filters);
      const shown = ['.leak .rate', 'td.amount', '.live .all b'].map((part) => texts(page.locator(part)));
      return [
        [...(await Promise.all(shown)), await unappliedIn(page)],
        [
          leaks.map(leakRatePhrase),
          memory.allocators.map(bytesPhrase),
          [size(memory.live.bytes.at(-1)!)],
          unapplied(profile.memory(filters)),
        ],
      ];
    },
  },
  stalls: {
    api: async (filters) => [profile.stalls(filters), await printed('stalls', filters)],
    state: { view: 'stalls' },
    async page(page, filters) {
      const answer = await printed<'stalls'>('stalls', filters);
      return [
        [await texts(page.locator('.stalls li:not(.outside) .when b')), await unappliedIn(page)],
        [answer.stalls.map(({ ms }) => bound(ms)), unapplied(answer)],
      ];
    },
  },
};

const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

let written: Promise<unknown> | undefined;

async function openPage(state: State): Promise<Page> {
  await (written ??= profiler('html', FILE, '-o', 'one-answer.html'));
  return open('one-answer.html', formatState(state).slice(1));
}

test('every filter is tried, and each but the process changes the figures', () => {
  expect(Object.keys(FILTERS)).toEqual(['none', ...Object.keys(FILTER_RULES)]);
  const answers = Object.values(FILTERS).map(({ options }) => JSON.stringify(profile.callSites(options)));
  expect(new Set(answers).size).toBe(answers.length - 1);
});

describe.for(Object.entries(FILTERS))('under the filter %s', ([, { options, state }]) => {
  // Calls are compared by time alone, and a report of bytes leaves them out.
  const ofTime = without(options, 'metric');

  browserTest('the API and the commands agree', async () => {
    for (const [name, ways] of Object.entries(QUESTIONS)) {
      const [returned, shown] = await ways.api(options);
      expect.soft(asJson(returned), name).toEqual(shown);
    }
  });

  browserTest('the API and the command agree on the slow calls', async () => {
    const filters = { call: ['order'], duration: '20ms..', ...ofTime };
    expect(asJson(profile.compareCalls(filters))).toEqual((await printedReport(filters)).calls);
  });

  if (!state) return;

  browserTest('the page and the commands agree', async () => {
    const page = await openPage(state);
    for (const [name, ways] of Object.entries(QUESTIONS)) {
      await visit(page, formatState({ ...state, ...ways.state }));
      const [shown, expected] = await ways.page(page, options);
      expect.soft(shown, name).toEqual(expected);
    }
  });

  browserTest('the page and the command agree on the slow calls', async () => {
    const page = await openPage({ ...state, view: 'calls', shortest: 20_000 });
    const [name] = (await page.getByLabel('Tracked name').locator(':checked').innerText()).split(' ');
    const { calls } = await printedReport({ call: [name], duration: '20ms..', ...ofTime });
    const { sites } = calls as AnswerTo<'compareCalls'>;
    expect(await texts(page.locator('.compared td.total'))).toEqual(
      sites.map(({ chosen }) => sharePhrase(chosen)),
    );
  });
});
