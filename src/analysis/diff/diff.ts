// Compares time per unit of work, never shares: removing a site of one half doubles every other share.
import type { Clock } from '../../profile/model';
import { hasRange } from '../../profile/stretch';
import { FEWEST_GATE_RUNS, LEAST_GATED_SHARE, LEVEL, pastMargin } from '../../stats/gate';
import { benjaminiHochberg } from '../../stats/multiplicity';
import {
  type Counts,
  ratioAcrossRuns,
  ratioOfTheseRuns,
  ratioOfTimes,
  type RatioTest,
  sum,
} from '../../stats/ratio';
import type { Filter } from '../select/filter';
import { defaultClock, isApproximate } from '../select/tally';
import { type Cause, type Direction, findCauses } from './causes';
import type { SiteInRun } from './matching';
import { diffNotices } from './notices';
import type { Change, ChangeCause, Diff, GatedDiff, SiteChange, SitePosition } from './result';
import {
  countsOf,
  mapSides,
  type MatchedSite,
  matchedSitesOf,
  msPerUnit,
  Remainder,
  Run,
  type RunInput,
  secondsOf,
  type Sides,
} from './runs';
import { cannotCompare, type GivenUnits, isRotating, type Work, workOf } from './units';

export interface DiffOptions extends Filter {
  /** 'wall' compares all busy time, 'cpu' only time on a CPU. By default, the clock that all runs asked for. */
  readonly clock?: Clock;
  /**
   * The work done in a run, such as requests served: one number for all runs of a side, or one for each. For rotating
   * recordings, one number is the work of the whole side. By default, the requests that were tracked.
   */
  readonly units?: GivenUnits;
}

/** A site with fewer hits on both sides together could not stand out, and testing it would weaken the rest. */
const FEWEST_HITS = 10;

function checkRuns(inputs: Sides<readonly RunInput[]>): void {
  mapSides(inputs, (runs, side) => {
    if (runs.length === 0) throw cannotCompare(`Nothing was recorded ${side} the change.`);
    if (new Set(runs.map(({ streams }) => streams[0].id)).size < runs.length)
      throw cannotCompare(`A run is given twice ${side} the change, which would understate the noise.`);
  });
  const all = [...inputs.before, ...inputs.after];
  if (
    Math.min(inputs.before.length, inputs.after.length) < 2 &&
    all.some(({ streams }) => streams.some(isApproximate))
  ) {
    throw cannotCompare(
      'Profiles that were imported, or sampled by a fallback engine, have a fixed period, so one run says nothing of ' +
        'its own error. Give at least 2 runs a side, such as a folder of files for each.',
    );
  }
}

function positionOf({ site: { file, line, column }, function: { name } }: SiteInRun): SitePosition {
  return { file, line, column, function: name };
}

const finiteOrNull = (value: number) => (Number.isFinite(value) ? value : null);
const directionOf = ({ ratio }: RatioTest): Direction => (ratio > 1 ? 'slower' : 'faster');
const bySize = (a: Change, b: Change) => Math.abs(b.afterMs - b.beforeMs) - Math.abs(a.afterMs - a.beforeMs);

function changeOf(ms: Sides<number>, test: RatioTest, pValue: number, isFlagged = pValue <= LEVEL): Change {
  const [low, high] = test.interval;
  return {
    beforeMs: ms.before,
    afterMs: ms.after,
    ratio: finiteOrNull(test.ratio),
    ratioInterval: [low, finiteOrNull(high)],
    pValue,
    change: isFlagged ? directionOf(test) : null,
  };
}

/** Sites that hold the very same samples, as the links of a call chain do. They are tested once. */
interface SiteGroup {
  readonly members: MatchedSite[];
  readonly counts: Sides<Counts>;
  readonly test: RatioTest;
}

const hitsIn = ({ before, after }: Sides<Counts>) => sum(before.hits) + sum(after.hits);

class Comparison {
  readonly #runs: Sides<Run[]>;
  readonly #work: Work;
  readonly #clock: Clock;
  readonly #test: (before: Counts, after: Counts) => RatioTest;
  readonly #groups: SiteGroup[];
  readonly #total: { ms: Sides<number>; test: RatioTest };

  constructor(given: Sides<readonly RunInput[]>, options: DiffOptions, isFixedWork = false) {
    const inputs = isRotating(given)
      ? mapSides(given, (runs) => runs.filter((run) => secondsOf(run, options) > 0))
      : given;
    checkRuns(inputs);
    this.#work = workOf(inputs, options, isFixedWork);
    const { unit, units } = this.#work;
    if (
      unit === 'iteration' &&
      (hasRange(options) || [...inputs.before, ...inputs.after].some(({ data }) => data.range))
    )
      throw cannotCompare(
        "A benchmark's iterations are known only for the whole of it, not for a range of time.",
      );
    const streams = [...inputs.before, ...inputs.after].flatMap((run) => run.streams);
    this.#clock = options.clock ?? defaultClock(streams);
    this.#runs = mapSides(inputs, (runs, side) =>
      runs.map((run, at) => new Run(run, this.#clock, options, units[side][at])),
    );
    mapSides(this.#runs, (runs, side) => {
      if (runs.every((run) => run.samples === 0))
        throw cannotCompare(`There is no busy sample to compare ${side} the change.`);
    });
    this.#test = Math.min(inputs.before.length, inputs.after.length) > 1 ? ratioAcrossRuns : ratioOfTheseRuns;
    this.#groups = this.#groupSites();
    this.#total = this.#testTotal();
  }

  diff(): Diff {
    return this.#describe(new Set()).diff;
  }

  gated(margin: number): GatedDiff {
    const runs = this.#runs;
    if (Math.min(runs.before.length, runs.after.length) < FEWEST_GATE_RUNS)
      throw cannotCompare(`A gate needs at least ${FEWEST_GATE_RUNS} runs a side.`);
    const samples = sum([...runs.before, ...runs.after].map((run) => run.samples));
    const gated = this.#groups.filter(({ counts }) => hitsIn(counts) >= LEAST_GATED_SHARE * samples);
    const removed = this.#removedCode();
    // A renamed or rewritten call looks new. So a new site is a regression only if it costs more than the sites that
    // are gone.
    const isNew = ({ members }: SiteGroup) => members[0].info.before === undefined;
    const tests = gated.map((group) => (isNew(group) ? this.#test(removed, group.counts.after) : group.test));
    const [totalFailed, ...failed] = pastMargin([this.#total.test, ...tests], margin);
    const failing = new Set(gated.filter((_, index) => failed[index]).flatMap(({ members }) => members));
    const { diff, causes, changes } = this.#describe(failing, totalFailed);

    const isPastMargin = ({ ratioInterval }: Change) => ratioInterval[0] > 1 + margin;
    const regressions = [...causes]
      .filter(
        ([{ explains }, cause]) =>
          explains.some((matched) => failing.has(matched)) || (totalFailed && isPastMargin(cause)),
      )
      .map(([, cause]) => cause)
      .sort(bySize);
    const bound = ({ ratioInterval }: Change) => ratioInterval[1] ?? Number.MAX_VALUE;
    const sites = gated.flatMap(({ members }) => members.flatMap((matched) => changes.get(matched) ?? []));
    sites.sort((a, b) => bound(b) - bound(a));
    return {
      ...diff,
      gate: { passed: !totalFailed && failing.size === 0, margin, totalFailed, regressions, sites },
    };
  }

  #groupSites(): SiteGroup[] {
    const groups = new Map<string, SiteGroup>();
    for (const matched of matchedSitesOf(this.#runs)) {
      const counts = countsOf(matched, this.#runs);
      if (hitsIn(counts) < FEWEST_HITS) continue;
      const { before, after } = countsOf(matched, this.#runs, (run) => run.fingerprints);
      const key = [...before.hits, ...after.hits].join();
      const group = groups.get(key) ?? { members: [], counts, test: this.#test(counts.before, counts.after) };
      group.members.push(matched);
      groups.set(key, group);
    }
    return [...groups.values()];
  }

  #testTotal(): { ms: Sides<number>; test: RatioTest } {
    const counts = mapSides(this.#runs, (runs) => ({
      hits: runs.map((run) => run.samples),
      exposures: runs.map((run) => run.exposure),
    }));
    const times = mapSides(this.#runs, (runs) => runs.map((run) => run.samples / run.exposure));
    if (this.#test === ratioOfTheseRuns || [...times.before, ...times.after].includes(0))
      return { ms: mapSides(counts, msPerUnit), test: this.#test(counts.before, counts.after) };
    const geometricMean = (values: number[]) => Math.exp(sum(values.map(Math.log)) / values.length);
    return { ms: mapSides(times, geometricMean), test: ratioOfTimes(times.before, times.after) };
  }

  /**
   * Counts the samples before the change that hold a site which is gone after it. Sites with too few hits to test do
   * not count, since they may be missing by chance.
   */
  #removedCode(): Counts {
    const gone = this.#groups.flatMap(({ members }) => members).filter(({ info }) => !info.after);
    const hits = this.#runs.before.map((run, index) => {
      const remainder = new Remainder(run);
      for (const { sites } of gone) remainder.take(sites.before[index]);
      return remainder.takenSamples;
    });
    return { hits, exposures: this.#runs.before.map((run) => run.exposure) };
  }

  /** A site that fails a gate counts as changed, even if its two-sided test would not flag it. */
  #describe(failing: ReadonlySet<MatchedSite>, totalFailed = false) {
    const pValues = benjaminiHochberg(this.#groups.map(({ test }) => test.pValue));
    const changes = new Map<MatchedSite, SiteChange>();
    this.#groups.forEach(({ members, counts, test }, index) => {
      const isFlagged = pValues[index] <= LEVEL || failing.has(members[0]);
      const change = changeOf(mapSides(counts, msPerUnit), test, pValues[index], isFlagged);
      for (const matched of members) changes.set(matched, siteChange(matched, change));
    });

    const causes = new Map<Cause, ChangeCause>();
    for (const [direction, side] of [
      ['slower', 'after'],
      ['faster', 'before'],
    ] as const) {
      const changed = [...changes]
        .filter(([, { change }]) => change === direction)
        .map(([matched]) => matched);
      for (const cause of findCauses(changed, this.#runs, direction, this.#test)) {
        const callers = cause.callers.flatMap(({ info }) => (info[side] ? positionOf(info[side]) : []));
        causes.set(cause, { ...changes.get(cause.matched)!, callers });
      }
    }

    const runs = [...this.#runs.before, ...this.#runs.after];
    const { ms, test } = this.#total;
    const diff = {
      unit: this.#work.unit,
      counted: this.#work.counted,
      clock: this.#clock,
      runNoiseKnown: this.#test === ratioAcrossRuns,
      approximate: runs.some(({ selection }) => selection.streams.some(isApproximate)),
      ...mapSides(this.#runs, (side) => ({
        runs: side.length,
        samples: sum(side.map((run) => run.samples)),
        units: sum(side.map((run) => run.units)),
      })),
      total: changeOf(ms, test, test.pValue, test.pValue <= LEVEL || totalFailed),
      causes: [...causes.values()].sort(bySize),
      sites: [...changes.values()].sort(bySize),
    };
    return {
      diff: { ...diff, notices: [...this.#work.notices, ...diffNotices(diff, this.#runs)] },
      causes,
      changes,
    };
  }
}

function siteChange({ info }: MatchedSite, change: Change): SiteChange {
  return {
    ...mapSides(info, (site) => (site ? positionOf(site) : null)),
    // Finding the text parses the script, so it waits until it is read.
    get text() {
      return info.after?.site.text() ?? info.before?.site.text() ?? null;
    },
    ...change,
    ratioInterval: [...change.ratioInterval],
  };
}

export function diffRuns(runs: Sides<readonly RunInput[]>, options: DiffOptions = {}): Diff {
  return new Comparison(runs, options).diff();
}

/** For runs that were interleaved in random order, and do the same work. `margin` is the slowdown allowed, as a fraction. */
export function gateRuns(
  runs: Sides<readonly RunInput[]>,
  margin: number,
  options: DiffOptions = {},
): GatedDiff {
  return new Comparison(runs, options, true).gated(margin);
}
