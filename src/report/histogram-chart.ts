// Draws calls against duration in text. Heights are logarithmic, so that one call shows beside ten thousand.
import type { NamedCalls } from '../analysis/calls/summary';
import { count, span } from '../base/numbers';
import type { Canvas } from './layout';

const ROWS = 6;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';
/** Each divides the hundred buckets evenly. */
const BUCKETS_IN_A_COLUMN = [1, 2, 4, 5, 10];
const COLUMNS_FOR_A_LABEL = 16;
const LAST_NUMBERED_CAPTURE = 9;

function sum(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

/** The first capture that has calls, and then each later one with its mark. Those past the ninth share one. */
function seriesOf({ captures }: NamedCalls): { mark: string; counts: number[] }[] {
  const series: { mark: string; counts: number[] }[] = [];
  captures.forEach(({ count, counts }, index) => {
    if (count === 0) return;
    const mark = index < LAST_NUMBERED_CAPTURE || series.length === 0 ? String(index + 1) : '+';
    const shared = series.find((one) => one.mark === mark);
    if (shared) shared.counts = shared.counts.map((calls, bucket) => calls + counts[bucket]);
    else series.push({ mark, counts });
  });
  return series;
}

/** The axis with its ticks, and the labels under them. */
function axis(edgesMs: readonly number[], columns: number): [line: string, labels: string] {
  const parts = [5, 2, 1].find((one) => columns % one === 0 && columns / one >= COLUMNS_FOR_A_LABEL) ?? 1;
  const step = columns / parts;
  const labels = Array.from({ length: parts + 1 }, (_, tick) =>
    span(edgesMs[(tick * (edgesMs.length - 1)) / parts]),
  );
  const before = labels
    .slice(0, -1)
    .map((label) => label.padEnd(step))
    .join('')
    .trimEnd();
  const last = ` ${labels[parts]}`.padStart(columns + 1 - before.length);
  return [
    `└${Array<string>(parts)
      .fill('─'.repeat(step - 1))
      .join('┴')}┘`,
    before + last,
  ];
}

export function histogramChart(calls: NamedCalls, canvas: Canvas): { lines: string[]; legend: string } {
  const { scale, edgesMs, counts, exact } = calls.histogram;
  const margin = count(calls.count).length + 1;
  const room = canvas.columns - margin - 1;
  const step = BUCKETS_IN_A_COLUMN.find((one) => counts.length / one <= room) ?? 10;
  const columns = counts.length / step;
  const inColumns = (buckets: readonly number[]) =>
    Array.from({ length: columns }, (_, column) => sum(buckets.slice(column * step, (column + 1) * step)));
  const [first, ...later] = seriesOf(calls).map(({ mark, counts }) => ({ mark, counts: inColumns(counts) }));
  const most = Math.max(...[first, ...later].flatMap((one) => one.counts));
  const rows = Math.min(ROWS, most);
  const eighths = (calls: number) => Math.ceil((8 * rows * Math.log1p(calls)) / Math.log1p(most) - 1e-9);

  const cell = (row: number, column: number) => {
    const marks = later.filter((one) => Math.ceil(eighths(one.counts[column]) / 8) === row + 1);
    if (marks.length > 0) return canvas.paint('yellow', marks.length > 1 ? '*' : marks[0].mark);
    return EIGHTHS[Math.max(0, Math.min(8, eighths(first.counts[column]) - 8 * row))];
  };
  const lines = Array.from({ length: rows }, (_, fromTop) => {
    const row = rows - 1 - fromTop;
    const label = fromTop % 2 === 0 ? count(Math.expm1((Math.log1p(most) * (row + 1)) / rows)) : '';
    const cells = Array.from({ length: columns }, (_, column) => cell(row, column)).join('');
    return (canvas.paint('dim', `${label.padStart(margin - 1)} │`) + cells).trimEnd();
  });

  const fromMs = calls.outliers?.count ? calls.outliers.fromMs : Infinity;
  // A column that the fence cuts through holds ordinary calls too.
  const isOutlying = (column: number) =>
    edgesMs[column * step] >= fromMs || (column === columns - 1 && fromMs < Infinity);
  const arrows = inColumns(counts)
    .map((calls, column) => (calls > 0 && isOutlying(column) ? '^' : ' '))
    .join('')
    .trimEnd();
  const [line, labels] = axis(edgesMs, columns);
  const indent = ' '.repeat(margin);
  const width =
    scale === 'log'
      ? `${step}% of the range on a log scale`
      : `${span(edgesMs[step] - edgesMs[0])} wide, ${step}% of the range`;
  return {
    lines: [
      ...lines,
      indent + canvas.paint('dim', line),
      ...(arrows ? [`${indent} ${canvas.paint('bold', arrows)}`] : []),
      indent + canvas.paint('dim', labels),
    ],
    legend: [
      `Calls against duration. A column is ${width}${exact ? '' : ', and its count is approximate'}; heights are logarithmic.`,
      ...(arrows ? ['^ marks outliers.'] : []),
      ...(later.length > 0
        ? [
            `Bars are capture ${first.mark}; a later one's number stands at its height, and * where several do.`,
          ]
        : []),
    ].join(' '),
  };
}
