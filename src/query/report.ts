// A whole report as plain data. The terminal, Markdown, the JSON, the page and the report at exit all lay this out.
import type { CallComparison } from '../analysis/calls/comparison';
import { type CallTotals, callTotalsOf } from '../analysis/calls/summary';
import type { Finding, Findings } from '../analysis/findings/findings';
import type { CollectionSummary } from '../analysis/memory/collection-summary';
import { heapGrowthRemarks } from '../analysis/memory/heap-growth';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import { narrows } from '../analysis/select/filter';
import { groupStreams } from '../analysis/select/usage';
import type { SiteTable } from '../analysis/shares/call-sites';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Selection } from '../analysis/shares/selection';
import type { SampleChoice } from '../analysis/shares/selection';
import { stallsInBrief, type StallSummary } from '../analysis/stalls/stalls';
import { type CauseRow, causeRowsOf } from '../analysis/views/causes';
import { ChainFolder } from '../analysis/views/chains';
import { type LabelRow, labelRowsOf } from '../analysis/views/labels';
import { noticesOf } from '../analysis/views/notices';
import type { Overview } from '../analysis/views/overview';
import { type SpanRow, spanRowsOf } from '../analysis/views/spans';
import { hasTests, isTestLabel, type Tests } from '../analysis/views/tests';
import { firstRows } from '../base/cut-lists';
import { NONE, type Notice, type Stream } from '../profile/model';
import { type Limits, limitsOf } from './bottleneck';
import { judgedFindings } from './findings';
import { memoryInReport } from './memory';
import type { Scope } from './reader';
import { askTests, testsInReport } from './tests';
import { type TreeView, treeView, type ViewChoice, type Views, viewsOf } from './views';

/**
 * - `brief`: the findings and the facts about the run, as at exit and on the page's first screen.
 * - `readable`: also as many other sites and rows as a person would read.
 * - `complete`: every site and row, for a program.
 */
export const REPORT_SIZES = ['brief', 'readable', 'complete'] as const;

export interface ReportOptions extends SampleChoice, ViewChoice {
  /** By default, 'readable'. */
  readonly size?: (typeof REPORT_SIZES)[number];
  readonly split?: 'thread' | 'process';
}

/** What a report says about one set of samples. */
export interface Section extends Findings, Limits {
  readonly overview: Overview;
  /** What to know before trusting these samples. */
  readonly notices: Notice[];
  /** Null unless the native engine sampled allocations, or under a filter that they cannot apply. */
  readonly memory: MemoryAccount | null;
  /** Null for bytes, or if no sample fell in a collection. */
  readonly collections: CollectionSummary | null;
  readonly comparison: CallComparison | null;
  /** Null if there were none, for bytes, or under a filter that stalls cannot apply. */
  readonly stalls: StallSummary | null;
  /** Null if nothing was tracked, for bytes, or under a filter that durations cannot apply. */
  readonly tracked: CallTotals | null;
  /** The slowest few, or `top` in a complete report. Null if none was timed, or under a filter that tests cannot apply. */
  readonly tests: Tests | null;
  /** In a complete report, every value of each key. Otherwise the few largest. */
  readonly labels: LabelRow[];
  /** The names of spans. In a complete report, `top` of them. Otherwise the few largest. */
  readonly spans: SpanRow[];
  /** Why V8 is slow, over all sites. Empty for bytes. */
  readonly causes: CauseRow[];
  /** Null unless the samples are from the files of a continuous recording. */
  readonly rotation: { readonly files: number; readonly isGrowing: boolean } | null;
  /** Samples in Node's own JavaScript under no site of the program. 0 with `nodeFrames`, which gives them rows. */
  readonly hitsInNodeAlone: number;
  readonly views: Views;
  /** In a readable report on captured calls with no view: their call tree. */
  readonly callGraph: TreeView | null;
  /** In a complete report, every site. In a readable one with no view, the large ones that are no finding. */
  readonly sites: CallSite[];
}

export interface Group extends Section {
  readonly thread: Pick<Stream, 'host' | 'pid' | 'threadId' | 'main'>;
}

export interface Report extends Section {
  /** About the files that were read, and about filters that match nothing. */
  readonly inputNotices: readonly Notice[];
  /** With `split`: a section for each thread or process. */
  readonly groups?: Group[];
}

export const READABLE = {
  otherSites: 8,
  rows: 20,
  findingsAboveAView: 3,
  trackedNames: 3,
  labelValues: 4,
  tests: 5,
};
/** These say nothing to a reader who is shown no share of the samples. */
export const NOTICES_ABOUT_SHARES = ['few-samples', 'crowded', 'missed', 'unplaced'];
const CALL_GRAPH = { by: 'site', min: 0.05 } as const;
/** Unless `top` is given, a smaller site is left to the complete report. */
const SMALLEST_OTHER_SITE = { share: 0.01, hits: 2 };

/** The heaviest sites, without those that only pass a call on. A chain of calls with the same samples gives one. */
export function largestSites(
  table: SiteTable,
  count: number,
  nodeFrames: boolean,
  leastHits = 0,
): CallSite[] {
  return new ChainFolder(table, nodeFrames)
    .top(count, (site) => table.hits[site] >= leastHits)
    .map(({ site }) => table.describe(site));
}

function otherSites(
  { table, overview }: Scope,
  findings: readonly Finding[],
  options: ReportOptions,
): CallSite[] {
  const { top, nodeFrames = false } = options;
  const leastHits = top
    ? 0
    : Math.max(SMALLEST_OTHER_SITE.hits, SMALLEST_OTHER_SITE.share * overview.samples);
  const isFinding = ({ file, line, column }: CallSite) =>
    findings.some(({ site }) => site.file === file && site.line === line && site.column === column);
  return largestSites(table, top ?? READABLE.otherSites, nodeFrames, leastHits).filter(
    (site) => !isFinding(site),
  );
}

export function allSites({ table, findText }: Scope, top?: number): CallSite[] {
  return firstRows(table.ranking, top, (site) => table.describe(site, findText));
}

function hitsInNodeAlone({ facts, totals, ends }: Selection): number {
  return ends.reduce(
    (sum, node) =>
      facts.selfSite[node] !== NONE && facts.lastSiteOutsideNode[node] === NONE
        ? sum + totals[node + 1] - totals[node]
        : sum,
    0,
  );
}

/** Durations are kept for a stream as a whole, so only a filter that keeps or drops whole streams can apply. */
function trackedIn({ data, filters, selection: { streams } }: Scope): CallTotals | null {
  const picksSamples = narrows({
    ...filters,
    from: undefined,
    to: undefined,
    thread: undefined,
    pid: undefined,
  });
  if (picksSamples || streams.some(({ clip }) => clip)) return null;
  const totals = callTotalsOf({ ...data, streams, range: undefined }, { top: READABLE.trackedNames });
  return totals.nameCount > 0 ? totals : null;
}

/** The labels of tests have a passage of their own, so they are given only to one who asks for labels. */
function labelsIn({ selection }: Scope, { size, byLabel }: ReportOptions): LabelRow[] {
  const rows = labelRowsOf(selection, size === 'complete' ? byLabel : { top: READABLE.labelValues });
  return byLabel || !hasTests(selection.streams) ? rows : rows.filter(({ key }) => !isTestLabel(key));
}

function rotationOf(streams: readonly Stream[]): Section['rotation'] {
  if (!streams.some(({ series }) => series !== undefined)) return null;
  return { files: streams.length, isGrowing: streams.some(({ inProgress }) => inProgress) };
}

function sectionOf(scope: Scope, options: ReportOptions): Section {
  const { size = 'readable', top, nodeFrames, byTest } = options;
  const { data, filters, selection, overview, comparison } = scope;
  const isComplete = size === 'complete';
  const rows = isComplete ? undefined : READABLE.rows;
  const views = {
    ...viewsOf(selection, options, rows),
    ...(byTest && { tests: askTests(scope, { top: top ?? rows }) }),
  };
  const hasView = Object.keys(views).length > 0;
  const found = judgedFindings(scope, {
    nodeFrames,
    top: hasView && !isComplete ? READABLE.findingsAboveAView : top,
  });
  const isAllPool = !comparison && found.worthShowing === 0;
  const showsShares = isComplete || hasView || !(comparison?.onlyWaited ?? isAllPool);
  const needless = showsShares ? [] : isAllPool ? NOTICES_ABOUT_SHARES : ['few-samples'];
  const addsMore = size === 'readable' && !hasView && showsShares;
  const isCapture = comparison !== null && comparison.until.length > 0 && overview.samples > 0;
  return {
    overview,
    ...limitsOf(scope),
    notices: noticesOf(overview, selection).filter(({ code }) => !needless.includes(code)),
    ...found,
    remarks: [
      ...found.remarks,
      ...heapGrowthRemarks(selection.streams, overview.kinds.gc / (overview.samples || 1)),
    ],
    memory: isComplete || !hasView ? memoryInReport(scope, { top }) : null,
    collections: scope.collections,
    comparison,
    stalls: overview.metric ? null : stallsInBrief(data, selection, filters),
    tracked: overview.metric ? null : trackedIn(scope),
    tests: overview.metric ? null : testsInReport(scope, { top: isComplete ? top : READABLE.tests }),
    labels: labelsIn(scope, options),
    spans: spanRowsOf(selection, { top: isComplete ? top : READABLE.labelValues }),
    causes: overview.metric ? [] : causeRowsOf(selection, { top, nodeFrames }),
    rotation: rotationOf(selection.streams),
    hitsInNodeAlone: nodeFrames ? 0 : hitsInNodeAlone(selection),
    views,
    callGraph:
      addsMore && isCapture ? treeView(selection, 'top-down', { ...CALL_GRAPH, top, nodeFrames }) : null,
    sites: isComplete
      ? allSites(scope, top)
      : addsMore && !comparison
        ? otherSites(scope.apart.serving, found.findings, options)
        : [],
  };
}

export function reportOf(scope: Scope, options: ReportOptions): Report {
  const { selection } = scope;
  const groupOf = (streams: readonly Stream[]): Group => {
    const [{ host, pid, threadId, main }] = streams;
    return { ...sectionOf(scope.within(streams), options), thread: { host, pid, threadId, main } };
  };
  return {
    ...sectionOf(scope, options),
    inputNotices: selection.data.notices,
    ...(options.split && { groups: groupStreams(selection.streams, options.split).map(groupOf) }),
  };
}
