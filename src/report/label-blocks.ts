// The tables that --by label asks for, and the lines on labels in the default report.
import { labelsOnOffer } from '../analysis/select/label-filter';
import { keysOf } from '../analysis/select/label-hits';
import type { Selection } from '../analysis/shares/selection';
import { type LabelRow, labelRowsOf } from '../analysis/views/labels';
import { count, percent, plural } from '../base/numbers';
import { printable } from '../base/printable';
import { sharePhrase } from '../phrases/sites';
import type { Layout, TableRow } from './layout';
import type { ReportOptions } from './options';

const DEFAULT_ROWS = 20;
const BRIEF = { keys: 4, values: 3 };

export const valueName = (value: string | null) => value ?? '(none)';

export function labelPhrases(labels: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(labels).map((pair) => pair.join('='));
}

export function rowsByKey(rows: readonly LabelRow[]): [key: string, rows: LabelRow[]][] {
  const keys = new Set(rows.map(({ key }) => key));
  return [...keys].map((key) => [key, rows.filter((row) => row.key === key)]);
}

function tableRows(rows: readonly LabelRow[], top: number): TableRow[] {
  const row = (share: string, hits: number, name: string) => ({
    numbers: [share, count(hits)],
    depth: 0,
    name,
    location: '',
  });
  const shown = rows
    .slice(0, top)
    .map(({ value, total }) => row(sharePhrase(total), total.hits, valueName(value)));
  const rest = rows.slice(top);
  const sum = (part: 'hits' | 'fraction') => rest.reduce((all, { total }) => all + total[part], 0);
  if (rest.length === 0) return shown;
  return [
    ...shown,
    row(percent(sum('fraction')), sum('hits'), `and ${plural(rest.length, 'more value')} (--top)`),
  ];
}

export function noLabelRows(selection: Selection, key: string | undefined): string {
  const { data, streams, filteredOut } = selection;
  if (filteredOut !== null && keysOf(data).length > 0 && labelRowsOf(selection).length === 0)
    return 'No sample that passes the filter has a label.';
  return (
    (key === undefined ? '' : `No sample here has the label "${key}". `) + labelsOnOffer({ ...data, streams })
  );
}

/** Empty if the options do not ask for them. */
export function labelBlocks(selection: Selection, options: ReportOptions, layout: Layout): string[][] {
  const { byLabel, top = DEFAULT_ROWS } = options;
  if (!byLabel) return [];
  const tables = rowsByKey(labelRowsOf(selection, byLabel));
  const explanation =
    tables.length === 0
      ? noLabelRows(selection, byLabel.key)
      : 'The share of the samples that has each value, with 95% intervals. --label key=value shows where its time goes.';
  return [
    layout.heading('By label', explanation),
    ...tables.map(([key, rows]) =>
      layout.table({ headers: ['share', 'samples'], subject: printable(key), rows: tableRows(rows, top) }),
    ),
  ];
}

/** The largest values of the first few keys. Empty if no sample has a label. */
export function largestLabels(selection: Selection): string[] {
  const keys = rowsByKey(labelRowsOf(selection, { top: BRIEF.values + 1 }));
  return keys.slice(0, BRIEF.keys).map(([key, rows]) => {
    const values = rows.map(({ value, total }) => `${valueName(value)} ${percent(total.fraction)}`);
    return `By ${key}: ${values.slice(0, BRIEF.values).join(', ')}${rows.length > BRIEF.values ? ' and more' : ''}.`;
  });
}

export function labelSentences(selection: Selection): string[] {
  const sentences = largestLabels(selection);
  return sentences.length === 0
    ? []
    : [...sentences, '--by label lists every label, and --label key=value reports on one.'];
}
