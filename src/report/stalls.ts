// The report of `profiler stalls`.
import type { StallCause, StallSite } from '../analysis/stalls/causes';
import type { Stall, Stalls } from '../analysis/stalls/stalls';
import { bound, count, duration, percent, plural } from '../base/numbers';
import { clip } from '../base/printable';
import { kindPhrases, LONGEST_NAME, statePhrases } from '../phrases/kinds';
import { labelPhrases } from '../phrases/labels';
import { locationOf, sharePhrase } from '../phrases/sites';
import { stretchPhrase, utc } from '../profile/stretch';
import { joinBlocks, type Layout, noticeLines, type TableRow } from './layout';

const WORTH_SAYING = 0.05;
const NEAREST_CALLERS = 3;

function lengthPhrase({ ms, atMostMs }: Stall): string {
  if (atMostMs === null) return `at least ${bound(ms)}`;
  const [low, high] = [bound(ms), bound(atMostMs, Math.ceil)];
  const [lowAmount, unit] = low.split(' ');
  return low === high ? low : `${high.endsWith(` ${unit}`) ? lowAmount : low} to ${high}`;
}

function siteRow(site: StallSite, more: string[], layout: Layout): TableRow {
  const name = [
    site.text && clip(site.text, LONGEST_NAME),
    site.function && `in ${clip(site.function, LONGEST_NAME)}`,
  ];
  return {
    numbers: [sharePhrase(site), ...more],
    depth: 0,
    name: name.filter(Boolean).join('  '),
    location: locationOf(site, layout),
  };
}

export function starvedSentences({ samples, states }: Pick<Stall, 'samples' | 'states'>): string[] {
  return states.waitingForCpu > samples / 2
    ? ['The process was starved of CPU, so its code may not be at fault.']
    : [];
}

function timeSentences({ samples, kinds, states }: Pick<Stall, 'samples' | 'kinds' | 'states'>): string[] {
  const least = Math.max(Number.MIN_VALUE, WORTH_SAYING * samples);
  const parts = [kindPhrases(kinds, least, samples), statePhrases(states, least, samples)].filter(
    (list) => list.length > 0,
  );
  if (parts.length === 0) return [];
  const time = `Time: ${parts.map((list) => list.join(', ')).join('; ')}.`;
  return [[time, ...starvedSentences({ samples, states })].join(' ')];
}

function stallLines(stall: Stall, index: number, hasThreads: boolean, layout: Layout): string[] {
  const { host, pid, threadId, samples, sites, shape } = stall;
  const facts = [
    `${lengthPhrase(stall)} at ${utc(stall.startedAt, true)} UTC`,
    hasThreads && `process ${pid}${host ? ` on ${host}` : ''}${threadId > 0 ? `, worker ${threadId}` : ''}`,
    stall.startUp && 'at start-up',
    stall.ongoing && 'still going at the last sample',
  ];
  const listed = (what: string, items: [name: string, hits: number][]) => {
    const phrases = items
      .filter(([, hits]) => hits >= WORTH_SAYING * samples)
      .map(([name, hits]) => `${clip(name, 2 * LONGEST_NAME)} ${percent(hits / samples)}`);
    return phrases.length > 0 ? [`${what}: ${phrases.join('; ')}.`] : [];
  };
  const callers = (sites.at(0)?.path ?? [])
    .slice(-NEAREST_CALLERS)
    .reverse()
    .map((step) =>
      step.function
        ? `${clip(step.function, LONGEST_NAME)} (${locationOf(step, layout)})`
        : locationOf(step, layout),
    );
  return [
    ...layout.title(`${index + 1}. ${facts.filter(Boolean).join(', ')}`),
    ...layout.table({
      headers: ['share'],
      subject: 'held by',
      rows: sites.map((site) => siteRow(site, [], layout)),
    }),
    ...layout.sentences([
      ...(sites.length === 0 ? ['No call site stands out.'] : []),
      ...(callers.length > 0
        ? [`${sites.length > 1 ? 'The first is called' : 'Called'} from ${callers.join(' ‹ ')}.`]
        : []),
      ...listed(
        'Tracked',
        stall.calls.map(({ name, hits }) => [name, hits]),
      ),
      ...listed(
        'Labels',
        stall.labels.map(({ labels, hits }) => [labelPhrases(labels).join(', '), hits]),
      ),
      ...listed(
        'Traces',
        (stall.traces ?? []).map(({ traceId, hits }) => [traceId, hits]),
      ),
      ...timeSentences(stall),
      ...(shape === 'many' ? ['It was many short callbacks or calls, with no poll between them.'] : []),
      ...(shape === 'one' && stall.calls.length > 0 ? ['It was one call.'] : []),
    ]),
  ];
}

function causeBlocks(all: Stalls, layout: Layout): string[][] {
  const cells = ({ stalls, longestMs }: StallCause) => [
    count(stalls),
    longestMs === null ? '' : bound(longestMs),
  ];
  return [
    layout.heading(
      'By site',
      "Each call's share of the time in all the stalls, with its 95% interval, and the stalls of which it was half or more.",
    ),
    layout.table({
      headers: ['share', 'stalls', 'longest'],
      subject: 'site',
      rows: all.causes.map((cause) => siteRow(cause, cells(cause), layout)),
    }),
    layout.sentences(timeSentences(all)),
  ];
}

export function stallsHeadline(all: Stalls): string {
  const { overMs, totalMs, recordedMs, threads } = all;
  const found =
    all.count === 0
      ? `No stall of ${duration(overMs)} or more`
      : `${plural(all.count, 'stall')} of ${duration(overMs)} or more: ${duration(totalMs)}`;
  return `${found} in ${duration(recordedMs)}${threads > 1 ? ` on ${threads} threads` : ''}`;
}

export function stallsReport(all: Stalls, layout: Layout): string {
  const { threads, period, stalls } = all;
  const opening = [
    ...layout.title(stallsHeadline(all)),
    ...layout.sentences(period ? [`From ${stretchPhrase(period)}.`] : []),
    ...noticeLines(all.notices, layout),
  ];
  if (all.count === 0) return joinBlocks([opening]);
  const more = all.count - stalls.length;
  return joinBlocks([
    opening,
    ...(all.count > 1 ? causeBlocks(all, layout) : []),
    layout.heading(
      all.count > 1 ? 'The longest' : 'The stall',
      'A length is known to within the gaps between samples. Shares have 95% intervals.',
    ),
    ...stalls.map((stall, index) => stallLines(stall, index, threads > 1, layout)),
    more > 0 ? layout.note(`--top N shows ${plural(more, 'more stall')}.`) : [],
  ]);
}
