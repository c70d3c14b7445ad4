import type { CpuUse, HelperUse } from '../analysis/select/usage';
import type { Share } from '../analysis/shares/share';
import type { Overview } from '../analysis/views/overview';
import { bound, count, duration, percent, plural, size, span } from '../base/numbers';
import { timeAt } from '../profile/metric';
import { stretchPhrase } from '../profile/stretch';
import { amountPhrase } from './amounts';
import { countPhrase } from './calls';
import type { Section } from '../query/report';
import { kindPhrases, leafPhrases, statePhrases } from './kinds';
import { rowsByKey, valueName } from './labels';
import { bytesPhrase, hasBytes, locationOf, type Paths } from './sites';

// What reports say about a run as a whole.

/** Shares of the whole below this are left to the JSON. */
const SMALLEST_SHARE = 0.01;
const LABELS_IN_BRIEF = { keys: 4, values: 3 };

/** A few sentences on one subject. The page has a view in place of the hint, which names a command or a flag. */
export interface Passage {
  readonly sentences: string[];
  readonly hint: string;
}

/** What was counted, and how much of it there is. */
function totalPhrase(overview: Overview): string {
  const { samples, clock, rate, metric, sampledAllocations = 0 } = overview;
  if (hasBytes(overview)) {
    const amount = samples > 0 ? bytesPhrase(overview) : `Under ${size(overview.bytesInterval[1])}`;
    return `${overview.bytesPerHit ? amount : 'No bytes'} ${metric}, from ${plural(sampledAllocations, 'sample')}`;
  }
  const time = rate === null ? '' : ` (${amountPhrase(timeAt(rate, 'ms'), samples)})`;
  return `${plural(samples, 'sample')} of ${clock === 'cpu' ? 'CPU' : 'busy'} time${time}`;
}

export function headline(overview: Overview): string {
  const { samples, idleFraction, instants, threads, approximate, filteredOut, bytesPerHit } = overview;
  const { processes } = overview;
  const where =
    threads.length > 1
      ? ` on ${threads.length} threads${processes > 1 ? ` in ${processes} processes` : ''}`
      : '';
  const parts = [totalPhrase(overview) + where];
  if (filteredOut !== null) {
    const all = samples + filteredOut;
    parts.push(
      filteredOut > 0
        ? `filtered to ${percent(samples / all)} of ${bytesPerHit ? size(all * bytesPerHit) : count(all)}`
        : 'filtered',
    );
  }
  if (idleFraction !== null) parts.push(`idle ${percent(idleFraction)} of the time`);
  if (instants.offCpu > 0) parts.push(`${plural(instants.offCpu, 'busy sample')} off the CPU left out`);
  return `${parts.join(', ')}${approximate ? ' (approximate)' : ''}`;
}

/** When it was, for recordings that go on for days. */
export function periodSentences({ overview: { period }, rotation }: Section): string[] {
  if (!period || !rotation) return [];
  const going = rotation.isGrowing ? '; the last may still be growing' : '';
  return [
    `From ${stretchPhrase(period)} (${duration(period.to - period.from)}), in ${plural(rotation.files, 'file')}${going}.`,
  ];
}

function helperPhrase({ ms, collectingMs, compilingMs }: HelperUse): string {
  const split =
    collectingMs === null || compilingMs === null
      ? ''
      : ` (${duration(collectingMs)} collecting, ${duration(compilingMs)} compiling)`;
  return `${duration(ms)} on V8's helpers${split}`;
}

function cpuSentence({ sampledThreadsMs, otherThreadsMs, helpers, poolMs }: CpuUse): string {
  const parts = [`${duration(sampledThreadsMs)} on sampled threads`];
  if (otherThreadsMs !== null && helpers) {
    const least = SMALLEST_SHARE * (sampledThreadsMs + otherThreadsMs);
    const rest = otherThreadsMs - helpers.ms - (poolMs ?? 0);
    parts.push(helperPhrase(helpers));
    if (poolMs !== null && poolMs >= least) parts.push(`${duration(poolMs)} on the thread pool`);
    if (rest >= least) parts.push(`${duration(rest)} on others`);
  } else if (otherThreadsMs !== null) {
    parts.push(`${duration(otherThreadsMs)} on others (libuv's pool, V8's helpers)`);
  }
  return `CPU: ${parts.join(', ')}.`;
}

/** Where the time or the bytes went as a whole, including what has no site. */
export function wholeRunSentences({ overview, hitsInNodeAlone }: Section): string[] {
  const { samples, kinds, states, outsideJavaScript, cpu, cost, instants } = overview;
  const least = Math.max(Number.MIN_VALUE, SMALLEST_SHARE * samples);
  const sentences: string[] = [];
  if (samples > 0 && !overview.metric) {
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
  if (hitsInNodeAlone >= least) {
    sentences.push(
      `In Node's own JavaScript, under no site of the program: ${percent(hitsInNodeAlone / samples)}. See --node-frames.`,
    );
  }
  if (outsideJavaScript.hits >= least) {
    const leaves = leafPhrases(outsideJavaScript.leaves, least, samples).join(', ');
    sentences.push(
      `Outside JavaScript: ${percent(outsideJavaScript.hits / samples)}${leaves && `, with ${leaves}`}.`,
    );
  }
  if (overview.metric) return sentences;
  if (cpu) sentences.push(cpuSentence(cpu));
  if (cost) {
    const pause = cost.longestPauseMs === null ? '' : ` (longest pause ${span(cost.longestPauseMs)})`;
    sentences.push(
      `Sampling took ${percent(cost.fraction)} of the sampled time${pause}, and ${duration(cost.collectorMs)} of CPU on its own thread.`,
    );
  }
  const { placed, unplaced, idle, dropped, missed, absent, own } = instants;
  const accounts = Object.entries({
    placed,
    unplaced,
    idle,
    dropped,
    missed,
    ...(absent > 0 && { 'while not running': absent }),
    "in the profiler's own time": own,
  });
  sentences.push(`Instants: ${accounts.map(([name, value]) => `${count(value)} ${name}`).join(', ')}.`);
  return sentences;
}

export function stallPassage({ stalls }: Section, paths: Paths): Passage | null {
  if (!stalls) return null;
  const { overMs, longestMs, totalMs, causes, states, samples } = stalls;
  const times =
    stalls.count > 1
      ? `${count(stalls.count)} times for ${duration(overMs)} or more: ${duration(totalMs)} in all, and ${bound(longestMs)} at the longest`
      : `once, for ${bound(longestMs)}`;
  const cause = causes.at(0);
  const why =
    states.waitingForCpu > samples / 2
      ? ' Most of that was waiting for a CPU.'
      : cause && ` ${percent(cause.fraction)} of that was in ${locationOf(cause, paths)}.`;
  return {
    sentences: [`The event loop stalled ${times}.${why ?? ''}`],
    hint: `\`profiler stalls\` lists ${stalls.count > 1 ? 'them' : 'it'}.`,
  };
}

/** A sentence for each of the tracked names with the most time. */
export function trackedPassage({ tracked }: Section): Passage | null {
  if (!tracked) return null;
  const sentences = tracked.names.map((calls) => {
    const longest = span(calls.longestMs ?? 0);
    const median = calls.quantiles.find(({ quantile }) => quantile === 0.5);
    const times = calls.count > 1 && median ? [`median ${span(median.ms)}`, `longest ${longest}`] : [longest];
    return `Tracked ${calls.name}: ${[countPhrase(calls), ...(calls.count > 0 ? times : [])].join(', ')}.`;
  });
  const more = tracked.nameCount - tracked.names.length;
  if (more > 0) sentences.push(`And ${plural(more, 'more name')}.`);
  return { sentences, hint: '`profiler calls` shows their durations and waits.' };
}

function largestSentence(subject: string, rows: readonly { value: string | null; total: Share }[]): string {
  const { values } = LABELS_IN_BRIEF;
  const shares = rows
    .slice(0, values)
    .map(({ value, total }) => `${valueName(value)} ${percent(total.fraction)}`);
  return `By ${subject}: ${shares.join(', ')}${rows.length > values ? ' and more' : ''}.`;
}

export function spanPassage({ spans }: Section): Passage | null {
  if (spans.length === 0) return null;
  const rows = spans.map(({ name, total }) => ({ value: name, total }));
  return {
    sentences: [largestSentence('span', rows)],
    hint: '--by span and --by trace list them, and --trace ID reports on one trace.',
  };
}

/** The largest values of the first few keys. */
export function labelPassage({ labels }: Section): Passage | null {
  if (labels.length === 0) return null;
  const sentences = rowsByKey(labels)
    .slice(0, LABELS_IN_BRIEF.keys)
    .map(([key, rows]) => largestSentence(key, rows));
  return { sentences, hint: '--by label lists every label, and --label key=value reports on one.' };
}
