// What reports say about calls, before it is laid out.
import type { CallComparison, CallGroup } from '../analysis/calls/comparison';
import type { DurationStats, Quantile } from '../analysis/calls/duration-stats';
import type { HeldUp } from '../analysis/calls/held-up';
import type { NamedCalls } from '../analysis/calls/summary';
import type { Waiting } from '../analysis/calls/waiting';
import { capitalized } from '../base/capitalized';
import { count, percent, plural, points, span, spanWithin, tidy } from '../base/numbers';
import { parseRange } from '../profile/duration-range';

const NAMES_TO_LIST = 3;
const CROWDED = 0.2;
/** Parts of the time below this are left to the JSON. */
export const WORTH_SAYING = 0.01;

export function quantileName({ quantile }: Quantile): string {
  return quantile === 0.5 ? 'median' : `p${tidy(100 * quantile)}`;
}

export function quantilePhrase({ ms, intervalMs }: Quantile): string {
  return spanWithin(ms, intervalMs);
}

export function outlierSentence({ outliers, count: calls }: NamedCalls): string {
  if (!outliers) return 'Too few calls to tell outliers.';
  if (outliers.count === 0) return `No outliers: no call took ${span(outliers.fromMs)} or more.`;
  return (
    `Outliers: ${plural(outliers.count, 'call')} (${percent(outliers.count / calls)}) took ${span(outliers.fromMs)} or more, ` +
    `with ${percent(outliers.timeFraction)} of the time.`
  );
}

function listed(names: readonly string[]): string {
  const more = names.length - NAMES_TO_LIST;
  return more > 1 ? `${names.slice(0, NAMES_TO_LIST).join(', ')} and ${more} more names` : names.join(', ');
}

function rangePhrase(text: string): string {
  const { lowMicros, highMicros } = parseRange(text, 'A range');
  if (highMicros === Infinity) return `${span(lowMicros / 1000)} or more`;
  return `${lowMicros > 0 ? span(lowMicros / 1000) : 'up'} to ${span(highMicros / 1000)}`;
}

/** What the chosen calls are called beside the typical ones. */
export function labelOfChosen({ until, typical }: CallComparison): string {
  if (!typical?.duration) return until.length > 0 ? 'captured' : 'chosen';
  return typical.duration.startsWith('..') ? 'slow' : 'fast';
}

function groupPhrase({ calls, meanMs, sampledCalls, samples }: CallGroup): string {
  const mean = meanMs === null ? '' : `${span(meanMs)}${calls === 1 ? '' : ' on average'}, with `;
  const from = calls === 1 ? '' : ` from ${plural(sampledCalls, 'call')}`;
  return `${mean}${samples > 0 ? plural(samples, 'sample') + from : 'no sample'}`;
}

export function comparisonTitle({ names, until, chosen }: CallComparison): string {
  const calls = chosen.calls === null ? 'Calls' : plural(chosen.calls, 'call');
  if (names.length === 0) return until.length > 0 ? `No call met ${until.join(' or ')}` : 'No such call';
  if (until.length > 0 && !chosen.duration)
    return `${calls} of ${listed(names)} captured by ${until.join(' or ')}`;
  return `${calls} of ${listed(names)}${chosen.duration ? ` took ${rangePhrase(chosen.duration)}` : ''}`;
}

/** Which calls are compared, and on how much evidence. */
export function comparisonSentences(comparison: CallComparison): string[] {
  const { names, chosen, typical } = comparison;
  if (names.length === 0) return ['`profiler calls` shows how long calls took.'];
  const label = labelOfChosen(comparison);
  const sentences = [`${capitalized(label)}: ${groupPhrase(chosen)}.`];
  if (typical?.duration) {
    const calls = typical.calls === null ? 'calls' : plural(typical.calls, 'call');
    sentences.push(`Typical: the ${calls} of ${rangePhrase(typical.duration)}; ${groupPhrase(typical)}.`);
  }
  return [...sentences, ...comparisonCaveats(comparison)];
}

/** Why the chosen calls may not stand for others. */
export function comparisonCaveats({ until, mostlyWaited, chosen }: CallComparison): string[] {
  const sentences = [];
  if (until.length > 0)
    sentences.push('A conditional capture shows only the calls that it captured, not the run as a whole.');
  // Waits are known of every call, and running only of those with a sample.
  const callsSeen = mostlyWaited ? chosen.calls : chosen.sampledCalls;
  if (callsSeen === 1 && until.length === 0) sentences.push('One call is not a pattern.');
  return sentences;
}

/** Names what took most of each call, if the calls differ in that or were held up. */
function mostlySentence({ mostly, calls, clockedCalls }: Waiting): string[] {
  const parts = [
    [mostly.running, 'mostly ran'],
    [mostly.heldUp, 'mostly waited behind other work'],
    [mostly.waiting, 'mostly just waited'],
  ] as const;
  const some = parts.filter(([number]) => number > 0);
  if (some.length < 2) return [];
  const amountOf = (number: number) => (calls > clockedCalls ? percent(number / calls) : count(number));
  return [`Of the calls, ${some.map(([number, what]) => `${amountOf(number)} ${what}`).join(', ')}.`];
}

export function waitingSentences(waiting: Waiting): string[] {
  const { calls, clockedCalls, totalMs, runningMs, waitingMs, unreadMs, heldUp } = waiting;
  const part = (ms: number) => `${percent(totalMs > 0 ? ms / totalMs : 0)} (${span(ms / calls)} a call)`;
  const held =
    heldUp && heldUp.fraction >= WORTH_SAYING
      ? `, which includes up to ${percent(heldUp.fraction)} held up`
      : '';
  return [
    `Running ${part(runningMs)}, waiting ${part(waitingMs)}${held}.`,
    ...mostlySentence(waiting),
    ...(calls > clockedCalls
      ? [
          `These are estimates from ${plural(clockedCalls, 'call')}, picked at random to have their waits clocked.`,
        ]
      : []),
    ...(unreadMs > WORTH_SAYING * totalMs
      ? [
          `${percent(unreadMs / totalMs)} of the time is waiting in earlier files, which were not read. It may be shown at no await, and never counts as held up.`,
        ]
      : []),
  ];
}

/** A request has the name of its target until it ends, and only then that of its route. */
function nameOfHolder(name: string | null): string {
  return name === 'http' ? 'requests that had not ended' : (name ?? 'no tracked call');
}

/** Whether most of the waiting was behind other work. */
export function isMostlyHeldUp({ heldUp, waitingMs }: Waiting): boolean {
  return (heldUp?.ms ?? 0) > waitingMs / 2;
}

export function heldUpSentences({
  fraction,
  interval,
  samples,
  calls,
  waitingForCpuFraction,
}: HeldUp): string[] {
  const whose = calls
    .filter((one) => one.fraction >= WORTH_SAYING)
    .map(({ name, fraction }) => `${nameOfHolder(name)} ${percent(fraction)}`);
  return [
    `For ${percent(fraction)} (${points(interval[0], Math.floor)}–${points(interval[1], Math.ceil)}) of the time in these calls, ` +
      `going by ${plural(samples, 'sample')}, other work had the thread and they could not have gone on. ` +
      'It is not known when their results were ready, so it may have cost them less.',
    `That work was in: ${whose.join(', ')}.`,
    ...(waitingForCpuFraction > CROWDED
      ? [`It spent ${percent(waitingForCpuFraction)} of that time waiting for a CPU.`]
      : []),
  ];
}

/** The one thing to know about calls that only waited. */
export function onlyWaitedSentence(waiting: Waiting): string {
  const { runningMs, totalMs } = waiting;
  const cause = isMostlyHeldUp(waiting)
    ? 'They were held up while other work had the thread'
    : 'The time went on waiting';
  return `${cause}. Their own code ran for only ${percent(runningMs / totalMs)} of it, so its sites are not to blame.`;
}

export function countPhrase({ count: calls, open }: Pick<DurationStats, 'count' | 'open'>): string {
  return plural(calls, 'call') + (open > 0 ? ` and ${count(open)} still open` : '');
}
