// Compares time or bytes per unit of work, never shares: removing a site of one half doubles every other share.
import type { MemoryMetric, MetricName } from '../../profile/memory';
import type { Clock } from '../../profile/model';
import { LEVEL } from '../../stats/gate';
import { weightedBonferroni } from '../../stats/multiplicity';
import { type RatioTest, sum } from '../../stats/ratio';
import type { Filter } from '../select/filter';
import { givesApproximateNumbers } from '../select/tally';
import { type Cause, findCauses } from './causes';
import { checkoutsOf } from './checkouts';
import { Comparison, type Tested } from './comparison';
import { failuresOf, type GateOptions, NO_FAILURES } from './gate';
import { amountPerUnit, hitsIn, type MatchedSite } from './matched-sites';
import type { SiteInRun } from './matching';
import { TOTAL_SHARE_OF_LEVEL, waitingFractionOf } from './noise';
import { diffNotices } from './notices';
import {
  amountsOf,
  type AnyChange,
  type AnyDiff,
  type ChangeCause,
  type Diff,
  type DiffSide,
  directionsOf,
  type MemoryDiff,
  type SiteChange,
  type SitePosition,
  sizeOfChange,
} from './result';
import type { Run } from './run';
import { mapSides, type RunInput, type Sides } from './runs';
import type { GivenUnits } from './units';

export interface AnyDiffOptions extends Filter {
  /** What is compared: time (the default), the bytes that were allocated, or those that are still retained. */
  readonly metric?: MetricName;
  /** 'wall' compares all busy time, 'cpu' only time on a CPU. By default, the clock that all runs asked for. */
  readonly clock?: Clock;
  /**
   * The work done in a run, such as requests served: one number for all runs of a side, or one for each. For rotating
   * recordings, one number is the work of the whole side. By default, the requests or calls that were tracked.
   */
  readonly units?: GivenUnits;
  /** Adds the gate of `profiler compare` to the result. It needs three runs a side. */
  readonly gate?: GateOptions;
}

export interface DiffOptions extends AnyDiffOptions {
  readonly metric?: 'time';
}

export interface MemoryDiffOptions extends Omit<AnyDiffOptions, 'clock'> {
  readonly metric: MemoryMetric;
}

const DEFAULT_MARGIN = 0.05;
const NEARLY_WHOLE = 0.9;

function positionOf({ site: { file, line, column }, function: { name } }: SiteInRun): SitePosition {
  return { file, line, column, function: name };
}

const finiteOrNull = (value: number) => (Number.isFinite(value) ? value : null);
const directionOf = ({ metric }: Comparison, { ratio }: RatioTest) =>
  directionsOf(metric)[ratio > 1 ? 'up' : 'down'];
const bySize = (a: AnyChange, b: AnyChange) => sizeOfChange(b) - sizeOfChange(a);

function changeOf(
  comparison: Comparison,
  { before, after }: Sides<number>,
  test: RatioTest,
  pValue: number,
  isFlagged: boolean,
): AnyChange {
  const [low, high] = test.interval;
  return {
    ...(comparison.metric
      ? { beforeBytes: before, afterBytes: after }
      : { beforeMs: before, afterMs: after }),
    ratio: finiteOrNull(test.ratio),
    ratioInterval: [low, finiteOrNull(high)],
    pValue,
    change: isFlagged ? directionOf(comparison, test) : null,
  } as AnyChange;
}

/** The text at a function's start is only its parameters, which would read as a call. */
function textOf(sampled: SiteInRun | undefined): string | null {
  const standsForCalls = sampled?.site.inference?.candidates.length && sampled.site.column !== null;
  return standsForCalls ? null : (sampled?.site.text() ?? null);
}

function siteChange({ info }: MatchedSite, change: AnyChange): SiteChange<AnyChange> {
  return {
    ...mapSides(info, (site) => (site ? positionOf(site) : null)),
    // Finding the text parses the script, so it waits until it is read.
    get text() {
      return textOf(info.after) ?? textOf(info.before);
    },
    ...change,
    ratioInterval: [...change.ratioInterval],
  };
}

function totalOf(comparison: Comparison): AnyChange {
  const { amounts, test } = comparison.total;
  const pValue = Math.min(1, test.pValue / TOTAL_SHARE_OF_LEVEL);
  return changeOf(comparison, amounts, test, pValue, pValue <= LEVEL && !comparison.work.isUnknown);
}

/**
 * Whether a part is nearly the whole of a total that clearly changed. It then needs no correction for the number of
 * tests: on unchanged code it can be named only where the total has already raised the alarm.
 */
function explainsTotal(
  comparison: Comparison,
  part: Sides<number>,
  test: RatioTest,
  total: AnyChange,
): boolean {
  const whole = amountsOf(total);
  const isNearlyWhole =
    part.before >= NEARLY_WHOLE * whole.before && part.after >= NEARLY_WHOLE * whole.after;
  return isNearlyWhole && directionOf(comparison, test) === total.change && test.pValue <= LEVEL;
}

/** A site that fails a gate counts as changed, even if its two-sided test would not flag it. */
function partsOf(comparison: Comparison, total: AnyChange, failing: ReadonlySet<MatchedSite>) {
  const { collections, groups, work } = comparison;
  const parts = [collections, ...groups];
  const pValues = weightedBonferroni(
    parts.map(({ test }) => test.pValue / (1 - TOTAL_SHARE_OF_LEVEL)),
    parts.map(({ counts }) => hitsIn(counts)),
  );
  const changeAt = ({ counts, test }: Tested, index: number, isFailing = false) => {
    // An unknown load can multiply any time, but it cannot make code appear or vanish.
    const canTell = !work.isUnknown || test.ratio === 0 || test.ratio === Infinity;
    const amounts = mapSides(counts, amountPerUnit);
    const isFlagged =
      isFailing || (canTell && pValues[index] <= LEVEL) || explainsTotal(comparison, amounts, test, total);
    return changeOf(comparison, amounts, test, pValues[index], isFlagged);
  };
  const sites = new Map<MatchedSite, SiteChange<AnyChange>>();
  groups.forEach((group, index) => {
    const change = changeAt(group, index + 1, failing.has(group.members[0]));
    for (const matched of group.members) sites.set(matched, siteChange(matched, change));
  });
  return { collections: changeAt(collections, 0), sites };
}

function causesOf(
  comparison: Comparison,
  sites: ReadonlyMap<MatchedSite, SiteChange<AnyChange>>,
  failing: ReadonlySet<MatchedSite>,
): Map<Cause, ChangeCause<AnyChange>> {
  const tested = [...sites.keys()];
  const evidence = { runs: comparison.runs, tested, failing, test: comparison.testSite.bind(comparison) };
  const causes = new Map<Cause, ChangeCause<AnyChange>>();
  for (const [direction, side] of [
    ['up', 'after'],
    ['down', 'before'],
  ] as const) {
    const changed = tested.filter(
      (matched) => sites.get(matched)!.change === directionsOf(comparison.metric)[direction],
    );
    for (const cause of findCauses(changed, direction, evidence)) {
      const callers = cause.callers.flatMap(({ info }) => (info[side] ? positionOf(info[side]) : []));
      causes.set(cause, { ...sites.get(cause.matched)!, callers });
    }
  }
  return causes;
}

function sideOf(runs: readonly Run[], checkout: string | undefined): DiffSide {
  return {
    runs: runs.length,
    samples: sum(runs.map((run) => run.samples)),
    units: sum(runs.map((run) => run.units)),
    waitingForCpuFraction: waitingFractionOf(runs),
    ...(checkout !== undefined && { checkout }),
  };
}

export function diffRuns(inputs: Sides<readonly RunInput[]>, options?: DiffOptions): Diff;
export function diffRuns(inputs: Sides<readonly RunInput[]>, options: MemoryDiffOptions): MemoryDiff;
export function diffRuns(inputs: Sides<readonly RunInput[]>, options: AnyDiffOptions): AnyDiff;
export function diffRuns(inputs: Sides<readonly RunInput[]>, options: AnyDiffOptions = {}): AnyDiff {
  const { margin = DEFAULT_MARGIN, everySite = false } = options.gate ?? {};
  const comparison = new Comparison(inputs, options, options.gate !== undefined);
  const { runs, work, clock, metric, noise } = comparison;
  const { up, down } = directionsOf(metric);
  const total = totalOf(comparison);
  const { totalFailed, held, failing } = options.gate
    ? failuresOf(comparison, margin, everySite || total.change !== down)
    : NO_FAILURES;
  if (totalFailed) total.change = up;
  const { collections, sites } = partsOf(comparison, total, failing);
  const causes = causesOf(comparison, sites, failing);
  const checkouts = checkoutsOf([...sites.values()]);
  const described: Omit<AnyDiff, 'notices'> = {
    verdict: work.isUnknown ? 'cannot-tell' : (total.change ?? 'no-clear-change'),
    unit: work.unit,
    counted: work.counted,
    countedNames: [...work.countedNames],
    ...(metric ? { metric } : { clock }),
    runNoiseKnown: noise.design !== 'one-run',
    approximate: [...runs.before, ...runs.after].some(({ selection }) =>
      selection.streams.some(givesApproximateNumbers),
    ),
    ...mapSides(runs, (list, side) => sideOf(list, checkouts?.[side])),
    total,
    ...('beforeMs' in collections && { collections }),
    causes: [...causes.values()].sort(bySize),
    sites: [...sites.values()].sort(bySize),
  };
  const diff = { ...described, notices: [...work.notices, ...diffNotices(described, runs, noise.design)] };
  if (!options.gate) return diff;

  const isRegression = ([{ explains }, { ratioInterval }]: [Cause, ChangeCause<AnyChange>]) =>
    explains.some((matched) => failing.has(matched)) || (totalFailed && ratioInterval[0] > 1 + margin);
  const bound = ({ ratioInterval }: AnyChange) => ratioInterval[1] ?? Number.MAX_VALUE;
  const gate = {
    passed: !totalFailed && failing.size === 0,
    margin,
    everySite,
    totalFailed,
    regressions: [...causes]
      .filter(isRegression)
      .map(([, cause]) => cause)
      .sort(bySize),
    sites: held.map((matched) => sites.get(matched)!).sort((a, b) => bound(b) - bound(a)),
  };
  return { ...diff, gate };
}
