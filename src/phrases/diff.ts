// What the terminal and Markdown both say of a diff.
import type {
  Change,
  ChangeCause,
  Diff,
  Gate,
  GatedDiff,
  SiteChange,
  SitePosition,
} from '../analysis/diff/result';
import { count, factor, plural, span, tidy } from '../base/numbers';
import { locationOf, type Paths } from './sites';

export interface DiffReportOptions {
  /** How many causes to list. */
  readonly top?: number;
}

export type AnyDiff = Diff & Partial<GatedDiff>;

const DEFAULT_ROWS = 10;

/** The time of one unit of work. */
export const time = (ms: number) => (ms === 0 ? '0' : span(ms));

export function timesPhrase({ beforeMs, afterMs }: Change): string {
  return `${time(beforeMs)} → ${time(afterMs)}`;
}

export function differencePhrase({ beforeMs, afterMs }: Change): string {
  return `${afterMs < beforeMs ? '−' : '+'}${time(Math.abs(afterMs - beforeMs))}`;
}

/** Bounds are rounded outward, so that what is printed covers what was computed. */
export function ratioPhrase({ ratio, ratioInterval: [low, high] }: Change): string {
  if (ratio === null || high === null) return 'new';
  if (ratio === 0) return 'gone';
  return `×${factor(ratio)} (${factor(low, Math.floor)}–${factor(high, Math.ceil)})`;
}

export function positionOf({ before, after }: SiteChange): SitePosition {
  return (after ?? before)!;
}

/** Where the site stood before, if that is not plain from where it is shown. */
export function movedPhrase({ before, after }: SiteChange, paths: Paths): string {
  if (!after) return 'in the code before';
  if (!before || (before.line === after.line && before.file === after.file)) return '';
  return `was ${before.file === after.file ? `line ${before.line}` : locationOf(before, paths)}`;
}

export function headline({ clock, unit, counted, before, after, approximate }: Diff): string {
  const work = (units: number) => (counted ? `${plural(Math.round(units), counted)}, ` : '');
  const side = ({ runs, samples, units }: Diff['before']) =>
    `${plural(runs, 'run')} (${work(units)}${plural(samples, 'sample')})`;
  return `${clock === 'cpu' ? 'CPU' : 'Busy'} time per ${counted ?? unit}, from ${side(before)} before and ${side(after)} after${approximate ? ' (approximate)' : ''}.`;
}

export function totalSentence({ total, runNoiseKnown, notices }: Diff): string {
  if (notices.some(({ code }) => code === 'no-work-count'))
    return `Total: ${timesPhrase(total)}, ${ratioPhrase(total)}. With no count of work, this cannot tell which side is faster.`;
  const known = total.change ?? 'within noise';
  const verdict = runNoiseKnown
    ? known
    : total.change
      ? 'differs between these runs'
      : 'within sampling noise';
  return `Total: ${timesPhrase(total)}, ${ratioPhrase(total)}, ${verdict}.`;
}

const marginOf = ({ margin }: Gate) => `${tidy(100 * margin)}% margin`;

export function gateSentence(gate: Gate): string {
  if (gate.passed) return `Gate passed: no slowdown past the ${marginOf(gate)} was detected.`;
  const sites = gate.regressions.length > 0 ? [plural(gate.regressions.length, 'call site')] : [];
  const what = [...(gate.totalFailed ? ['the total'] : []), ...sites].join(' and ');
  return `Gate failed: ${what} slowed down past the ${marginOf(gate)}.${sites.length > 0 ? '' : ' No one site stands out.'}`;
}

export interface CauseList {
  readonly title: string;
  readonly causes: readonly ChangeCause[];
  /** How many more there are. */
  readonly more: number;
}

export function sectionsOf(
  { causes, gate, runNoiseKnown }: AnyDiff,
  { top = DEFAULT_ROWS }: DiffReportOptions,
): CauseList[] {
  const regressions = gate?.regressions ?? [];
  const others = (change: Change['change']) =>
    causes.filter((cause) => cause.change === change && !regressions.includes(cause));
  const slower = gate ? 'Slower, but not shown to be past the margin' : 'Slower';
  const lists: [string, ChangeCause[]][] = [
    ['Past the margin', regressions],
    [runNoiseKnown ? slower : 'More time after, in these runs', others('slower')],
    [runNoiseKnown ? 'Faster' : 'Less time after, in these runs', others('faster')],
  ];
  return lists
    .filter(([, list]) => list.length > 0)
    .map(([title, list]) => ({ title, causes: list.slice(0, top), more: Math.max(0, list.length - top) }));
}

export function moreSentence(more: number): string {
  return `${count(more)} more: see --top and --json.`;
}

/** How to read the rows, and what finding nothing leaves open. `quote` sets a site's location apart. */
export function closingSentences(diff: AnyDiff, quote: (position: SitePosition) => string): string[] {
  const { sites, causes, total, gate, unit, counted } = diff;
  const changed = sites.filter((site) => site.change).length;
  const none =
    sites.length > 0
      ? `No site changed beyond noise, of ${count(sites.length)} tested.`
      : 'No call site has enough samples to be tested. `profiler diff --focus NAME` compares the time under one function.';
  const sentences = [
    changed === 0
      ? none
      : `${count(changed)} of ${plural(sites.length, 'site')} tested changed beyond noise` +
        (changed > causes.length ? '; those above account for the rest.' : '.'),
    'Ratios are after over before, with 95% intervals.',
  ];
  if (unit === 'run') sentences.push('Each run is taken to do the same work.');
  if (counted)
    sentences.push(
      'Requests are taken to be alike on both sides. --units gives another measure of the work.',
    );
  if (unit === 'second')
    sentences.push(
      'Each run is taken to have had the same load. If not, give the work of each side with --units.',
    );
  if (!gate?.passed) return sentences;

  const atMost = ({ ratioInterval: [, high] }: Change) => `×${factor(high ?? Infinity, Math.ceil)}`;
  const loosest = gate.sites.find(({ ratioInterval }) => ratioInterval[1] !== null);
  const site = loosest ? `, and up to ${atMost(loosest)} at one site (${quote(positionOf(loosest))})` : '';
  return [
    ...sentences,
    `These runs cannot rule out up to ${atMost(total)} in total${site}. More runs narrow that.`,
  ];
}
