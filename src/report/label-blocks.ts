// The tables that --by label asks for.
import type { LabelRow } from '../analysis/views/labels';
import { count, percent, plural } from '../base/numbers';
import { printable } from '../base/printable';
import { rowsByKey, valueName } from '../phrases/labels';
import { sharePhrase } from '../phrases/sites';
import type { LabelView } from '../query/views';
import type { Layout, TableRow } from './layout';

const DEFAULT_ROWS = 20;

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

export function labelBlocks({ rows, whyEmpty }: LabelView, layout: Layout, top = DEFAULT_ROWS): string[][] {
  const explanation =
    whyEmpty ??
    'The share of the samples that has each value, with 95% intervals. --label key=value shows where its time goes.';
  return [
    layout.heading('By label', explanation),
    ...rowsByKey(rows).map(([key, values]) =>
      layout.table({ headers: ['share', 'samples'], subject: printable(key), rows: tableRows(values, top) }),
    ),
  ];
}
