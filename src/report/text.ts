import { type CallComparison, comparisonFor } from '../analysis/calls/comparison';
import { type Findings, findingsOf } from '../analysis/findings/findings';
import { SiteRoles } from '../analysis/findings/site-roles';
import { ofThreads } from '../analysis/select/filter';
import { groupStreams } from '../analysis/select/usage';
import { SiteTable } from '../analysis/shares/call-sites';
import { select, type Selection } from '../analysis/shares/selection';
import { stallsInBrief } from '../analysis/stalls/stalls';
import { ChainFolder } from '../analysis/views/chains';
import { noticesOf } from '../analysis/views/notices';
import { type Overview, overviewOf } from '../analysis/views/overview';
import { count, duration, percent, plural, span } from '../base/numbers';
import { amountPhrase } from '../phrases/amounts';
import { kindPhrases, leafPhrases, statePhrases } from '../phrases/kinds';
import { jointPhrases, locationOf } from '../phrases/sites';
import { timeAt } from '../profile/metric';
import { NONE, type ProfileData, type Stream } from '../profile/model';
import { stretchPhrase } from '../profile/stretch';
import { trackedSentences } from './calls';
import { comparisonBlocks } from './comparison-blocks';
import { labelSentences } from './label-blocks';
import { joinBlocks, type Layout, messagesOf } from './layout';
import { MarkdownLayout } from './markdown-layout';
import type { ReportOptions } from './options';
import { stallSentences } from './stalls';
import type { Terminal } from './terminal';
import { TerminalLayout } from './terminal-layout';
import { viewBlocks } from './view-blocks';

const DEFAULT_ROWS = 8;
/** Above a view, findings take little room. */
const FINDINGS_ABOVE_A_VIEW = 3;
const SMALLEST_BESIDE_HELD_UP = 0.05;
/** A captured call's own call graph. */
const CALL_GRAPH = { tree: 'top-down', by: 'site', min: 0.05 } as const;
/** Shares of the whole below this are left to the JSON. */
const WORTH_SAYING = 0.01;

export function headline(overview: Overview): string {
  const { samples, clock, rate, idleFraction, instants, threads, approximate, filteredOut } = overview;
  const time = rate === null ? '' : ` (${amountPhrase(timeAt(rate, 'ms'), samples)})`;
  const { processes } = overview;
  const where =
    threads.length > 1
      ? ` on ${threads.length} threads${processes > 1 ? ` in ${processes} processes` : ''}`
      : '';
  const parts = [`${plural(samples, 'sample')} of ${clock === 'cpu' ? 'CPU' : 'busy'} time${time}${where}`];
  if (filteredOut !== null) {
    parts.push(
      filteredOut > 0
        ? `filtered to ${percent(samples / (samples + filteredOut))} of ${count(samples + filteredOut)}`
        : 'filtered',
    );
  }
  if (idleFraction !== null) parts.push(`idle ${percent(idleFraction)} of the time`);
  if (instants.offCpu > 0) parts.push(`${plural(instants.offCpu, 'busy sample')} off the CPU left out`);
  return `${parts.join(', ')}${approximate ? ' (approximate)' : ''}`;
}

/** When it was, for recordings that go on for days. */
export function periodSentences({ period }: Overview, { streams }: Selection): string[] {
  if (!period || !streams.some(({ series }) => series !== undefined)) return [];
  const going = streams.some(({ inProgress }) => inProgress) ? '; the last may still be growing' : '';
  return [
    `From ${stretchPhrase(period)} (${duration(period.to - period.from)}), in ${plural(streams.length, 'file')}${going}.`,
  ];
}

/** Samples that no row can account for while Node's frames are hidden. */
function hitsInNodeAlone({ facts, totals }: Selection): number {
  return facts.selfSite.reduce(
    (sum, site, node) =>
      site !== NONE && facts.lastSiteOutsideNode[node] === NONE ? sum + totals[node + 1] - totals[node] : sum,
    0,
  );
}

/** Where the time went as a whole, including what has no site. */
export function wholeRun(overview: Overview, selection: Selection, showsNode: boolean): string[] {
  const { samples, kinds, states, outsideJavaScript, cpu, cost, instants } = overview;
  const least = Math.max(Number.MIN_VALUE, WORTH_SAYING * samples);
  const sentences: string[] = [];
  if (samples > 0) {
    const running = [
      `JavaScript ${percent(kinds.javascript / samples)}`,
      ...kindPhrases(kinds, least, samples),
    ];
    sentences.push(
      `Time: ${[running, statePhrases(states, least, samples)]
        .map((list) => list.join(', '))
        .filter(Boolean)
        .join('; ')}.`,
    );
  }
  const inNode = showsNode ? 0 : hitsInNodeAlone(selection);
  if (inNode >= least) {
    sentences.push(
      `In Node's own JavaScript, under no site of the program: ${percent(inNode / samples)}. See --node-frames.`,
    );
  }
  if (outsideJavaScript.hits >= least) {
    const leaves = leafPhrases(outsideJavaScript.leaves, least, samples).join(', ');
    sentences.push(
      `Outside JavaScript: ${percent(outsideJavaScript.hits / samples)}${leaves && `, with ${leaves}`}.`,
    );
  }
  if (cpu) {
    const others =
      cpu.otherThreadsMs === null
        ? ''
        : `, ${duration(cpu.otherThreadsMs)} on others (libuv's pool, V8's helpers)`;
    sentences.push(`CPU: ${duration(cpu.sampledThreadsMs)} on sampled threads${others}.`);
  }
  if (cost) {
    const pause = cost.longestPauseMs === null ? '' : ` (longest pause ${span(cost.longestPauseMs)})`;
    sentences.push(
      `Sampling took ${percent(cost.fraction)} of the sampled time${pause}, and ${duration(cost.collectorMs)} of CPU on its own thread.`,
    );
  }
  const { placed, unplaced, idle, dropped, missed, own } = instants;
  const accounts = Object.entries({
    placed,
    unplaced,
    idle,
    dropped,
    missed,
    "in the profiler's own time": own,
  });
  sentences.push(`Instants: ${accounts.map(([name, value]) => `${count(value)} ${name}`).join(', ')}.`);
  return sentences;
}

function findingBlocks(
  { findings, remarks }: Findings,
  overview: Overview,
  { nodeFrames }: ReportOptions,
  layout: Layout,
  isBrief: boolean,
): string[][] {
  if (overview.samples === 0) return [];
  const hasTies = findings.some(({ rank }, index) => rank !== index + 1);
  const explanation =
    findings.length === 0
      ? `None: no call site${nodeFrames ? '' : " outside Node's own code"} stands out.`
      : 'The calls most worth changing: the share of time that each takes, and the gain from removing it, ' +
        `with 95% intervals.${hasTies ? ' Ties (=) are too close to put in order.' : ''}`;
  return [
    layout.heading('Findings', explanation),
    layout.findings(findings, overview, isBrief),
    layout.sentences(jointPhrases(findings, overview.speedupOf)),
    layout.sentences(remarks.map((remark) => remark.message)),
  ];
}

function rankingBlocks(
  table: SiteTable,
  { findings }: Findings,
  overview: Overview,
  options: ReportOptions,
  layout: Layout,
): string[][] {
  const { top = DEFAULT_ROWS, nodeFrames = false } = options;
  const told = new Set(findings.map(({ site }) => locationOf(site, layout)));
  const roles = SiteRoles.of(table, nodeFrames);
  const least = options.top ? 0 : Math.max(2, WORTH_SAYING * overview.samples);
  const sites = new ChainFolder(table, nodeFrames)
    .top(top, (site) => table.hits[site] >= least && !roles.isRelay(site))
    .map(({ site }) => table.describe(site))
    .filter((site) => !told.has(locationOf(site, layout)));
  if (sites.length === 0) return [];
  return [
    layout.heading(
      'Other large sites',
      'A caller includes what it calls, so these overlap. --by site lists them all.',
    ),
    layout.sites(sites, overview),
  ];
}

function section(
  data: ProfileData,
  selection: Selection,
  comparison: CallComparison | undefined,
  options: ReportOptions,
  layout: Layout,
): string[][] {
  const overview = overviewOf(selection);
  const table = new SiteTable(selection);
  const views = viewBlocks(selection, options, layout);
  const found = findingsOf(table, {
    ...options,
    top: views.length > 0 ? FINDINGS_ABOVE_A_VIEW : options.top,
  });
  // Among slow calls are those that only stood behind others. Their few samples are in sites that are not to blame.
  if (comparison?.chosen.waiting?.mostly.heldUp) {
    const small = found.findings.findIndex(({ site }) => site.fraction < SMALLEST_BESIDE_HELD_UP);
    if (small > 0) found.findings.length = small;
  }
  // The little that such calls ran is no finding.
  const blamesSites = !comparison?.mostlyWaited;
  const notices = noticesOf(overview, selection).filter(
    ({ code }) => code !== 'few-samples' || !comparison?.onlyWaited || views.length > 0,
  );
  const opening = [
    [
      ...layout.title(headline(overview)),
      ...layout.sentences(periodSentences(overview, selection)),
      ...layout.warnings(messagesOf(notices)),
    ],
    ...(comparison ? comparisonBlocks(comparison, layout) : []),
    ...(blamesSites ? findingBlocks(found, overview, options, layout, views.length > 0) : []),
  ];
  if (views.length > 0 || comparison?.onlyWaited) return [...opening, ...views];
  if (comparison) {
    const isCaptured = comparison.until.length > 0 && overview.samples > 0;
    return [...opening, ...(isCaptured ? viewBlocks(selection, { ...options, ...CALL_GRAPH }, layout) : [])];
  }
  const tracked = trackedSentences(selection.streams);
  // Neither a range of time nor a label narrows the durations.
  const tellsTracked = tracked.length > 0 && !options.label && !selection.streams.some(({ clip }) => clip);
  return [
    ...opening,
    ...rankingBlocks(table, found, overview, options, layout),
    layout.sentences(stallSentences(stallsInBrief(data, selection, options), layout)),
    tellsTracked ? layout.sentences([...tracked, '`profiler calls` shows their durations and waits.']) : [],
    layout.sentences(labelSentences(selection)),
    layout.sentences(wholeRun(overview, selection, options.nodeFrames ?? false)),
  ];
}

function groupTitle(
  [{ host, pid, threadId, main }]: readonly Stream[],
  by: 'thread' | 'process',
  layout: Layout,
): string {
  const thread = by === 'process' ? '' : threadId === 0 ? ', main thread' : `, worker ${threadId}`;
  return `== Process ${pid}${host ? ` on ${host}` : ''}${thread}${main ? `: ${layout.path(main)}` : ''}`;
}

function report(data: ProfileData, options: ReportOptions, layout: Layout): string {
  const { split } = options;
  const selection = select(data, options);
  const sections =
    split && selection.streams.length > 0
      ? groupStreams(selection.streams, split).flatMap((streams) => [
          layout.title(groupTitle(streams, split, layout)),
          ...section(
            data,
            selection.of(streams),
            comparisonFor(ofThreads(data, streams), options),
            options,
            layout,
          ),
        ])
      : section(data, selection, comparisonFor(data, options), options, layout);
  return joinBlocks([...sections, layout.warnings(messagesOf(selection.data.notices))]);
}

export function textReport(data: ProfileData, options: ReportOptions, terminal: Terminal): string {
  return report(data, options, new TerminalLayout(terminal));
}

/** `terminal` only shortens paths. */
export function markdownReport(data: ProfileData, options: ReportOptions, terminal: Terminal): string {
  return report(data, options, new MarkdownLayout(terminal));
}

/** The headline, notices and findings, without their details. */
export function briefReport(data: ProfileData, terminal: Terminal): string[] {
  const layout = new TerminalLayout(terminal);
  const selection = select(data, {});
  const overview = overviewOf(selection);
  const opening = [
    ...terminal.wrap(`profiler: ${headline(overview)}`),
    ...layout.warnings(messagesOf(noticesOf(overview, selection))),
  ];
  const closing = layout.warnings(messagesOf(data.notices, 1));
  const comparison = comparisonFor(data, {});
  if (comparison) return [...opening, ...comparisonBlocks(comparison, layout).flat(), ...closing];
  const { findings, remarks } = findingsOf(new SiteTable(selection));
  return [
    ...opening,
    ...layout.findings(findings, overview, true),
    ...layout.sentences([
      ...(findings.length === 0 ? ["No call site outside Node's own code stands out."] : []),
      ...jointPhrases(findings, overview.speedupOf).slice(-1),
      ...remarks.map((remark) => remark.message),
      ...stallSentences(stallsInBrief(data, selection, {}), layout),
      ...trackedSentences(data.streams),
    ]),
    ...closing,
  ];
}
