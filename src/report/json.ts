import { comparisonFor } from '../analysis/calls/comparison';
import { findingsOf } from '../analysis/findings/findings';
import { ofThreads } from '../analysis/select/filter';
import { groupStreams } from '../analysis/select/usage';
import { SiteTable } from '../analysis/shares/call-sites';
import { select, type Selection } from '../analysis/shares/selection';
import { stallsInBrief } from '../analysis/stalls/stalls';
import { labelRowsOf } from '../analysis/views/labels';
import { neighboursOf } from '../analysis/views/neighbours';
import { noticesOf } from '../analysis/views/notices';
import { overviewOf } from '../analysis/views/overview';
import { treeOf } from '../analysis/views/trees';
import { viewOf } from '../analysis/views/views';
import { safeJson } from '../base/unsafe-text';
import type { Notice, ProfileData } from '../profile/model';
import { noLabelRows } from './label-blocks';
import { type ReportOptions, wantsTable } from './options';

function* listed<Item>(items: readonly Item[], write: (item: Item) => Iterable<string>): Generator<string> {
  yield '[';
  for (const [index, item] of items.entries()) {
    yield index === 0 ? '\n' : ',\n';
    yield* write(item);
  }
  yield '\n]';
}

/** `JSON.stringify` leaves raw some characters that terminals obey. */
export function stringify(value: unknown): string {
  return safeJson(JSON.stringify(value));
}

export function lineEach(items: readonly unknown[]): Generator<string> {
  return listed(items, (item) => [stringify(item)]);
}

function* viewKeys(selection: Selection, options: ReportOptions): Generator<string> {
  const { by, top, tree: direction, min: minFraction } = options;
  if (wantsTable(options)) yield* [',"view":', ...lineEach(viewOf(selection, options))];
  for (const side of ['callers', 'callees'] as const) {
    const pattern = options[side];
    if (pattern !== undefined)
      yield `,"${side}":${stringify(neighboursOf(selection, side, pattern, { by, top }))}`;
  }
  if (direction)
    yield* [',"tree":', ...lineEach(treeOf(selection, { ...options, direction, minFraction }).slice(0, top))];
}

function callsKey(data: ProfileData, options: ReportOptions): string {
  const comparison = comparisonFor(data, options);
  return comparison ? `,"calls":${stringify(comparison)}` : '';
}

/** An object, left open for more keys. */
function* openReport(
  data: ProfileData,
  selection: Selection,
  options: ReportOptions,
  more: readonly Notice[],
): Generator<string> {
  const { top, nodeFrames, byLabel } = options;
  const overview = overviewOf(selection);
  const table = new SiteTable(selection);
  const notices = [...noticesOf(overview, selection), ...more];
  const labels = labelRowsOf(selection, { ...byLabel, top });
  if (byLabel && labels.length === 0)
    notices.push({ code: 'no-match', message: noLabelRows(selection, byLabel.key) });
  const { findings, remarks } = findingsOf(table, { top, nodeFrames });
  yield `${stringify({ ...overview, notices, remarks, stalls: stallsInBrief(data, selection, options) }).slice(0, -1)},"findings":`;
  yield* lineEach(findings);
  if (labels.length > 0 || byLabel) yield* [',"labels":', ...lineEach(labels)];
  yield* viewKeys(selection, options);
  yield ',"sites":';
  yield* listed(table.ranking.slice(0, top), (site) => [stringify(table.describe(site))]);
}

/** The JSON of docs/reports.md, a site a line. It comes in pieces, since the whole can outgrow a string. */
export function* jsonReport(data: ProfileData, options: ReportOptions): Generator<string> {
  const selection = select(data, options);
  yield* openReport(data, selection, options, selection.data.notices);
  yield callsKey(data, options);
  if (options.split) {
    yield ',"groups":';
    yield* listed(groupStreams(selection.streams, options.split), function* (streams) {
      yield* openReport(data, selection.of(streams), options, []);
      yield `${callsKey(ofThreads(data, streams), options)}}`;
    });
  }
  yield '}\n';
}
