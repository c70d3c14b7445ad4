// What the terminal, Markdown and the page all say of a diff.
import {
  amountsOf,
  type AnyChange,
  type AnyDiff,
  type ChangeCause,
  directionsOf,
  type Gate,
  type SiteChange,
  type SitePosition,
  sizeOfChange,
} from '../analysis/diff/result';
import { ownerOf } from '../analysis/select/code-owner';
import { capitalized } from '../base/capitalized';
import { count, factor, percent, plural, size, span, tidy } from '../base/numbers';
import { portablePath } from '../base/paths';
import { clip } from '../base/printable';
import type { Notice } from '../profile/model';
import { LONGEST_NAME } from './kinds';
import { locationOf, type Paths } from './sites';

export interface DiffReportOptions {
  /** How many changes to list under each heading. */
  readonly top?: number;
}

export const DEFAULT_ROWS = 5;
/** Less waiting for a CPU than this is not worth a sentence. */
const NOTABLE_WAITING = 0.05;

/** An amount per unit of work, in the unit of the change. */
function amountIn(change: AnyChange, amount: number): string {
  if (amount === 0) return '0';
  if ('beforeMs' in change) return span(amount);
  // A mean over many calls can be a fraction of a byte.
  return amount < 10 ? `${Number(amount.toPrecision(2))} B` : size(amount);
}

export function amountPhrases(change: AnyChange): [before: string, after: string] {
  const { before, after } = amountsOf(change);
  return [amountIn(change, before), amountIn(change, after)];
}

export function timesPhrase(change: AnyChange): string {
  return amountPhrases(change).join(' → ');
}

export function differencePhrase(change: AnyChange): string {
  const { before, after } = amountsOf(change);
  return `${after < before ? '−' : '+'}${amountIn(change, sizeOfChange(change))}`;
}

/** Bounds are rounded outward, so that what is printed covers what was computed. */
export function ratioPhrase({ ratio, ratioInterval: [low, high] }: AnyChange): string {
  if (ratio === null || high === null) return 'new';
  if (ratio === 0) return 'gone';
  return `×${factor(ratio)} (${factor(low, Math.floor)}–${factor(high, Math.ceil)})`;
}

export function positionOf({ before, after }: SiteChange<AnyChange>): SitePosition {
  return (after ?? before)!;
}

/** Where the site stood before, if that is not plain from where it is shown. */
export function movedPhrase(
  { before, after }: SiteChange<AnyChange>,
  paths: Paths,
  sides: Pick<AnyDiff, 'before' | 'after'>,
  asCode = (location: string) => location,
): string {
  if (!after) return 'in the code before';
  if (!before) return '';
  const isSameFile =
    before.file === after.file ||
    portablePath(sides.before.checkout, before.file) === portablePath(sides.after.checkout, after.file);
  if (!isSameFile) return `was ${asCode(locationOf(before, paths))}`;
  return before.line === after.line ? '' : `was line ${before.line}`;
}

/**
 * The nearest caller is the likeliest to be where the change was made. For a site in a package or in Node, the
 * program's own call follows.
 */
export function shownCallers(cause: ChangeCause<AnyChange>): SitePosition[] {
  const { callers } = cause;
  const own = callers.findLast(({ file }) => ownerOf(file) === 'program');
  return [...new Set([...callers.slice(-1), ...(own ? [own] : [])])];
}

function unitPhrase({ unit, counted, countedNames, before, after }: AnyDiff): string {
  if (unit === 'unit' && !counted && [before, after].every(({ units, runs }) => units === runs)) return 'run';
  if (counted !== 'call') return counted ?? unit;
  return countedNames.length === 1 ? `call of "${clip(countedNames[0], LONGEST_NAME)}"` : 'tracked call';
}

/** A change that explains the verdict: a site, or garbage collection, which has none. */
export type ListedChange = ChangeCause<AnyChange> | AnyChange;

export const COLLECTIONS_NAME = 'Garbage collection';

function listedChanges({ causes, collections }: AnyDiff): ListedChange[] {
  return [...causes, ...(collections?.change ? [collections] : [])].sort(
    (a, b) => sizeOfChange(b) - sizeOfChange(a),
  );
}

/** As in "Faster in 2 places and slower in 1 place". Empty if no change is listed. */
function placesPhrase(diff: AnyDiff): string {
  const directions = listedChanges(diff).map(({ change }) => change);
  const phrase = [...new Set(directions)]
    .map(
      (direction) =>
        `${direction} in ${plural(directions.filter((one) => one === direction).length, 'place')}`,
    )
    .join(' and ');
  return capitalized(phrase);
}

export function verdictSentence(diff: AnyDiff): string {
  const { verdict, total, clock, metric } = diff;
  if (metric && diff.before.samples + diff.after.samples === 0)
    return `No clear change: no sampled bytes were ${metric} on either side.`;
  const places = placesPhrase(diff);
  const what = metric ? `bytes ${metric}` : `${clock === 'cpu' ? 'CPU' : 'busy'} time`;
  const ratio = metric && (total.ratio ?? 0) === 0 ? '' : `, ${ratioPhrase(total)}`;
  const went = `${what} per ${unitPhrase(diff)} went from ${amountPhrases(total).join(' to ')}${ratio}.`;
  return {
    faster: `Faster: ${went}`,
    slower: `Slower: ${went}`,
    less: `Less memory: ${went}`,
    more: `More memory: ${went}`,
    'no-clear-change': places
      ? `${places}, with no clear change in the total: ${went}`
      : `No clear change: ${went}`,
    'cannot-tell': `Cannot tell which side ${metric ? 'allocates less' : 'is faster'}, as there is no count of their work.`,
  }[verdict];
}

export function gateSentence(gate: Gate<AnyChange>, { verdict, metric }: AnyDiff): string {
  const margin = `${tidy(100 * gate.margin)}% margin`;
  const [better, rise, rose] = metric ? ['smaller', 'growth', 'grew'] : ['faster', 'slowdown', 'slowed down'];
  if (gate.passed && verdict === directionsOf(metric).down && !gate.everySite)
    return `Gate passed: the total is ${better}.`;
  if (gate.passed) return `Gate passed: no ${rise} past the ${margin} was detected.`;
  const sites = gate.regressions.length > 0 ? [plural(gate.regressions.length, 'call site')] : [];
  const what = [...(gate.totalFailed ? ['the total'] : []), ...sites].join(' and ');
  return `Gate failed: ${what} ${rose} past the ${margin}.`;
}

/** Said in place of the lists, if a verdict has no change of its direction to explain it. */
export function unexplainedSentences(diff: AnyDiff): string[] {
  const { verdict, sites, metric } = diff;
  if (sites.length === 0)
    return [
      `No call site has enough samples to be tested. \`profiler diff --focus NAME\` compares the ${metric ? 'bytes' : 'time'} under one function.`,
    ];
  if (verdict === 'no-clear-change' || verdict === 'cannot-tell') return [];
  if (listedChanges(diff).some(({ change }) => change === verdict)) return [];
  return [
    `No one call ${metric ? 'clearly has' : 'is clearly'} ${verdict}: the change is spread out, or these runs are too few to place it.`,
  ];
}

export interface ChangeList {
  readonly title: string;
  readonly changes: readonly ListedChange[];
  /** How many more there are. */
  readonly more: number;
}

/** What fails a gate comes first, and then the list that agrees with the verdict, or else has the largest change. */
export function sectionsOf(diff: AnyDiff, { top = DEFAULT_ROWS }: DiffReportOptions): ChangeList[] {
  const regressions: readonly ListedChange[] = diff.gate?.regressions ?? [];
  const others = listedChanges(diff).filter((change) => !regressions.includes(change));
  const leading = diff.total.change ?? others.at(0)?.change;
  const { up, down } = directionsOf(diff.metric);
  const order = leading === down ? [down, up] : [up, down];
  const lists = [
    { title: 'Past the margin', all: regressions },
    ...order.map((direction) => ({
      title: diff.metric
        ? `What ${diff.metric === 'allocated' ? 'allocates' : 'retains'} ${direction}`
        : `What got ${direction}`,
      all: others.filter(({ change }) => change === direction),
    })),
  ];
  return lists
    .filter(({ all }) => all.length > 0)
    .map(({ title, all }) => ({ title, changes: all.slice(0, top), more: Math.max(0, all.length - top) }));
}

export function moreSentence(more: number): string {
  return `${count(more)} more: see --top and --json.`;
}

const NOISE_CODES = new Set(['one-run', 'one-process', 'not-interleaved', 'few-samples']);
const VERDICT_CODES = new Set([
  'no-work-count',
  'fixed-time',
  'uneven-range',
  'call-count',
  'request-mix',
  'unapplied-filter',
]);

/** The notices that could overturn the verdict, which go right under it, and the others. That on noise is in neither. */
export function noticesByPlace({ notices }: AnyDiff): { onVerdict: Notice[]; others: Notice[] } {
  return {
    onVerdict: notices.filter(({ code }) => VERDICT_CODES.has(code)),
    others: notices.filter(({ code }) => !VERDICT_CODES.has(code) && !NOISE_CODES.has(code)),
  };
}

/** The one statement on noise. With no verdict it has nothing to qualify. */
export function noiseSentences({ notices, verdict, gate, total, metric }: AnyDiff): string[] {
  if (verdict === 'cannot-tell') return [];
  const noise =
    notices.find(({ code }) => NOISE_CODES.has(code))?.message ?? 'Noise is measured from the runs.';
  if (!gate?.passed || verdict === directionsOf(metric).down || total.ratioInterval[1] === null)
    return [noise];
  const atMost = factor(total.ratioInterval[1], Math.ceil);
  return [noise, `They cannot rule out up to ×${atMost} in total. More runs narrow that.`];
}

/** What was compared, and how to read the numbers. */
export function basisSentences({ unit, counted, before, after, approximate, verdict }: AnyDiff): string[] {
  const work = (units: number) => (counted ? `${plural(Math.round(units), counted)}, ` : '');
  const side = ({ runs, samples, units }: AnyDiff['before']) =>
    `${plural(runs, 'run')} (${work(units)}${plural(samples, 'sample')})`;
  const sentences = [
    `From ${side(before)} before and ${side(after)} after${approximate ? ' (approximate)' : ''}.`,
  ];
  if (verdict === 'cannot-tell') return sentences;
  sentences.push('Ratios are after over before, with 95% intervals.');
  if (unit === 'run') sentences.push('Each run is taken to do the same work.');
  if (counted === 'request') sentences.push('Start-up is left out.');
  if (unit === 'second')
    sentences.push(
      'Each run is taken to have had the same load. If not, give the work of each side with --units.',
    );
  const waiting = [before, after].map((one) => one.waitingForCpuFraction);
  if (Math.max(...waiting) >= NOTABLE_WAITING)
    sentences.push(
      `Waiting for a CPU is left out: ${percent(waiting[0])} of the time before, ${percent(waiting[1])} after.`,
    );
  return sentences;
}
