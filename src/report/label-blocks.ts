// The tables that --by label asks for.
import type { LabelRow } from '../analysis/views/labels';
import { count, percent, plural, size } from '../base/numbers';
import { printable } from '../base/printable';
import { rowsByKey, valueName } from '../phrases/labels';
import { bytesPhrase, hasBytes, sharePhrase } from '../phrases/sites';
import type { LabelView } from '../query/views';
import type { Layout, TableRow } from './layout';

const DEFAULT_ROWS = 20;

function tableRows(rows: readonly LabelRow[], top: number): TableRow[] {
  const row = (share: string, amount: string, name: string) => ({
    numbers: [share, amount],
    depth: 0,
    name,
    location: '',
  });
  const shown = rows
    .slice(0, top)
    .map(({ value, total }) =>
      row(sharePhrase(total), hasBytes(total) ? bytesPhrase(total) : count(total.hits), valueName(value)),
    );
  const rest = rows.slice(top);
  const sum = (part: 'hits' | 'fraction' | 'bytes') =>
    rest.reduce((all, { total }) => all + (total[part] ?? 0), 0);
  if (rest.length === 0) return shown;
  return [
    ...shown,
    row(
      percent(sum('fraction')),
      hasBytes(rest[0].total) ? size(sum('bytes')) : count(sum('hits')),
      `and ${plural(rest.length, 'more value')} (--top)`,
    ),
  ];
}

export function labelBlocks({ rows, whyEmpty }: LabelView, layout: Layout, top = DEFAULT_ROWS): string[][] {
  const [amount, where] = rows.some(({ total }) => hasBytes(total))
    ? ['bytes', 'where they are allocated']
    : ['samples', 'where its time goes'];
  const explanation =
    whyEmpty ??
    `The share of the ${amount} that has each value, with 95% intervals. --label key=value shows ${where}.`;
  return [
    layout.heading('By label', explanation),
    ...rowsByKey(rows).map(([key, values]) =>
      layout.table({ headers: ['share', amount], subject: printable(key), rows: tableRows(values, top) }),
    ),
  ];
}
