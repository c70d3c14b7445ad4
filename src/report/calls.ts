// The report of `profiler calls`.
import type { Capture } from '../analysis/calls/captures';
import type { DurationStats } from '../analysis/calls/duration-stats';
import type { NamedCalls } from '../analysis/calls/summary';
import { count, duration, plural, span } from '../base/numbers';
import { countPhrase, outlierSentence, quantileName, quantilePhrase } from '../phrases/calls';
import { formatCondition, parseRange } from '../profile/duration-range';
import { filtersIn } from '../query/filters';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import { commandOn, flagsFor, word } from './commands';
import { histogramChart } from './histogram-chart';
import { joinBlocks, type Layout, noticeLines } from './layout';
import { heldUpBlocks, waitingBlocks } from './waiting-blocks';

const NAMES_IN_DETAIL = 3;
const NAMES_IN_TABLE = 30;
const SLOWEST_TO_LIST = 5;
const STATS_HEADERS = ['calls', 'in all', 'median', 'p99', 'longest'];

function statsCells({ count: calls, totalMs, quantiles, longestMs }: DurationStats): string[] {
  if (longestMs === null) return ['0', '', '', '', ''];
  const phrases = quantiles
    .filter(({ quantile }) => quantile === 0.5 || quantile === 0.99)
    .map(quantilePhrase);
  return [count(calls), span(totalMs), ...phrases, span(longestMs)];
}

function captureName({ startedAt, durationMs, threads, until }: Capture, index: number): string {
  const date = new Date(startedAt);
  const start = Number.isNaN(date.getTime())
    ? ''
    : ` from ${date.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
  const where = threads > 1 ? ` on ${threads} threads` : '';
  return `${index + 1}: ${duration(durationMs)}${start}${where}${until === null ? '' : `, until ${until}`}`;
}

function durationSentences(calls: NamedCalls, hasCaptures: boolean): string[] {
  const { quantiles, slowest } = calls;
  // A quantile that few calls lie beyond only repeats the longest call.
  const known = quantiles.filter(({ quantile }) => quantile === 0.5 || calls.count * (1 - quantile) > 0.999);
  const longest = slowest
    .slice(0, SLOWEST_TO_LIST)
    .map(
      ({ ms, time, capture }) =>
        `${span(ms)} at ${time.toFixed(2)} s${hasCaptures ? ` of capture ${capture + 1}` : ''}`,
    );
  return [
    `Durations: ${known.map((one) => `${quantileName(one)} ${quantilePhrase(one)}${one.approximate ? '~' : ''}`).join(', ')}.`,
    outlierSentence(calls),
    slowest[0]?.ms === calls.longestMs
      ? `Slowest: ${longest.join(', ')}.`
      : `Longest: ${span(calls.longestMs ?? 0)}.`,
  ];
}

function nextSteps(
  { name, slowRange }: NamedCalls,
  files: readonly string[],
  rangeFlags: readonly string[],
  isKept: boolean,
  layout: Layout,
) {
  if (slowRange === null) return [];
  const condition = formatCondition({ name, ...parseRange(slowRange, 'A range') });
  const report = commandOn('report', files, layout, ...rangeFlags, '--call', name, '--duration', slowRange);
  return [
    ...(isKept ? layout.command('To see why the slow calls were slow:', report) : []),
    ...layout.command('To capture the next one alone, record again and add:', `--until ${word(condition)}`),
  ];
}

function nameBlocks(
  calls: NamedCalls,
  captures: readonly Capture[],
  files: readonly string[],
  rangeFlags: readonly string[],
  layout: Layout,
) {
  const { name, totalMs, shortestMs, longestMs, histogram, waiting } = calls;
  const title = layout.title(
    `== ${name}: ${countPhrase(calls)}${calls.count > 0 ? `, ${span(totalMs)} in all` : ''}`,
  );
  if (calls.count === 0) return [title];
  const chart = histogram.counts.length > 1 ? histogramChart(calls, layout.canvas) : undefined;
  const rows = calls.captures.map((stats, index) => ({
    numbers: statsCells(stats),
    depth: 0,
    name: captureName(captures[index], index),
    location: '',
  }));
  const keepsSamples = captures.some(({ until }) => until === null);
  return [
    title,
    chart ? [...layout.drawing(chart.lines), ...layout.note(chart.legend)] : [],
    layout.sentences(
      shortestMs === longestMs
        ? [`${calls.count > 1 ? 'Each' : 'It'} took ${span(longestMs ?? 0)}.`]
        : durationSentences(calls, captures.length > 1),
    ),
    rows.length > 1 ? layout.table({ headers: STATS_HEADERS, subject: 'capture', rows }) : [],
    ...waitingBlocks(waiting, null, layout),
    ...heldUpBlocks(waiting?.heldUp, layout),
    nextSteps(calls, files, rangeFlags, keepsSamples, layout),
  ];
}

/** `files` are named in the commands that it suggests. */
export function callsText(
  reader: Reader,
  options: OptionsOf<'calls'>,
  layout: Layout,
  files: readonly string[],
): string {
  const { call, top = call?.length ?? NAMES_IN_DETAIL } = options;
  const { captures, names, notices } = ask(reader, 'calls', { ...options, top });
  const all = ask(reader, 'callTotals', { ...filtersIn(options), top: Math.max(top, NAMES_IN_TABLE) });
  const rows = all.names.map((calls) => ({
    numbers: statsCells(calls),
    depth: 0,
    name: calls.name,
    location: '',
  }));
  const recorded = duration(captures.reduce((total, { durationMs }) => total + durationMs, 0));
  const headline =
    `${countPhrase(all)} under ${plural(all.nameCount, 'name')}, in ${recorded}` +
    (captures.length > 1 ? ` over ${captures.length} captures` : '');
  const more = all.nameCount - names.length;
  const notes = [
    ...(all.count > 1
      ? [
          'Brackets hold 95% intervals. ? is an end that too few calls leave open, and ~ an interval that is approximate, as it takes calls to be independent.',
        ]
      : []),
    ...(names.some((one) => one.count > 1) && options.scale !== 'log'
      ? ['--scale log spreads the short calls out.']
      : []),
    ...(more > 0 ? [`--call NAME or --top N shows ${plural(more, 'more name')} in full.`] : []),
  ];
  return joinBlocks([
    [...layout.title(headline), ...noticeLines(notices, layout)],
    rows.length > 1 ? layout.table({ headers: STATS_HEADERS, subject: 'name', rows }) : [],
    ...names.flatMap((calls) => nameBlocks(calls, captures, files, flagsFor(reader.data.range), layout)),
    notes.length > 0 ? layout.note(notes.join(' ')) : [],
  ]);
}
