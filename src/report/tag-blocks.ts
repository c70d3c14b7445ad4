// The tables that --by label, --by span and --by trace ask for.
import type { Share } from '../analysis/shares/share';
import { count, percent, plural, size } from '../base/numbers';
import { printable } from '../base/printable';
import { rowsByKey, valueName } from '../phrases/labels';
import { bytesPhrase, hasBytes, sharePhrase } from '../phrases/sites';
import type { LabelView, SpanView, TraceView } from '../query/views';
import type { Layout, TableRow } from './layout';

const DEFAULT_ROWS = 20;

interface NamedShare {
  readonly name: string;
  readonly total: Share;
}

/** `noun` is what a row is, for the last row, which sums those past `top`. */
function tableRows(rows: readonly NamedShare[], top: number, noun: string): TableRow[] {
  const row = (share: string, amount: string, name: string) => ({
    numbers: [share, amount],
    depth: 0,
    name,
    location: '',
  });
  const shown = rows
    .slice(0, top)
    .map(({ name, total }) =>
      row(sharePhrase(total), hasBytes(total) ? bytesPhrase(total) : count(total.hits), name),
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
      `and ${plural(rest.length, `more ${noun}`)} (--top)`,
    ),
  ];
}

function wordsFor(rows: readonly { total: Share }[]): [amount: string, where: string] {
  return rows.some(({ total }) => hasBytes(total))
    ? ['bytes', 'where they are allocated']
    : ['samples', 'where its time goes'];
}

export function labelBlocks({ rows, whyEmpty }: LabelView, layout: Layout, top = DEFAULT_ROWS): string[][] {
  const [amount, where] = wordsFor(rows);
  const explanation =
    whyEmpty ??
    `The share of the ${amount} that has each value, with 95% intervals. --label key=value shows ${where}.`;
  return [
    layout.heading('By label', explanation),
    ...rowsByKey(rows).map(([key, values]) => {
      const named = values.map(({ value, total }) => ({ name: valueName(value), total }));
      return layout.table({
        headers: ['share', amount],
        subject: printable(key),
        rows: tableRows(named, top, 'value'),
      });
    }),
  ];
}

export function spanBlocks({ rows, whyEmpty }: SpanView, layout: Layout, top = DEFAULT_ROWS): string[][] {
  if (whyEmpty) return [layout.heading('By span', whyEmpty)];
  const [amount, where] = wordsFor(rows);
  const named = rows.map(({ name, total }) => ({ name: valueName(name), total }));
  return [
    layout.heading(
      'By span',
      `The share of the ${amount} in each span, without its children, with 95% intervals. --span NAME shows ${where}.`,
    ),
    layout.table({ headers: ['share', amount], subject: 'span', rows: tableRows(named, top, 'name') }),
  ];
}

export function traceBlocks({ rows, whyEmpty }: TraceView, layout: Layout): string[][] {
  if (whyEmpty) return [layout.heading('By trace', whyEmpty)];
  const [amount, where] = wordsFor(rows);
  const named = rows.map(({ traceId, span, total }) => ({ name: `${traceId}  ${span}`, total }));
  return [
    layout.heading(
      'By trace',
      `The traces with the most ${amount}, each with its largest span. --trace ID shows ${where}.`,
    ),
    layout.table({
      headers: ['share', amount],
      subject: 'trace',
      rows: tableRows(named, rows.length, 'trace'),
    }),
  ];
}
