// Tests a ratio against all that moves times between runs of unchanged code: sampling, the machine's speed, the luck
// of the JIT, and the load. The allowances come from real pairs of runs, which scripts/check-diff.mjs records.
import { LEVEL } from '../../stats/gate';
import {
  allowingFor,
  type Counts,
  geometricMean,
  ratioAcrossRuns,
  ratioOfTimes,
  type RatioTest,
  sum,
  varianceOfTimes,
} from '../../stats/ratio';
import type { Interval } from '../../stats/share';
import { machineSlowdown } from './machine-speed';
import { amountPerUnit, hitsIn } from './matched-sites';
import type { Run } from './run';
import { mapSides, type Sides } from './runs';

/** How the runs were made, from the way that shows least of their noise to the way that shows all of it. */
export type Design = 'one-run' | 'one-process' | 'not-interleaved' | 'interleaved';

/** The total gets this share of the chance of a false alarm. Its parts get the rest. */
export const TOTAL_SHARE_OF_LEVEL = 0.5;

// These five are standard deviations of a logarithm, so 0.1 is about 10%.
/** Of the ratio of two single runs' totals. */
const ONE_RUN_DRIFT = 0.15;
/** Of the ratio of two batches of runs, beyond what the spread within each suggests. */
const BATCH_DRIFT = 0.04;
/**
 * Of either ratio, in addition, on a machine so busy that the thread always waits for a CPU. Code that shares caches
 * and cores with other work runs slower even while it has a CPU.
 */
const CROWDED_DRIFT = 0.28;
/** Of a site's time in one run, against the rest of that run. */
const SITE_LUCK = 0.08;
/** The same, for time in a site's own machine code. Each compilation shares that out anew among a function's sites. */
const SELF_LUCK = 0.3;

/** A wait for a lock or a disk is one event, however many samples it takes. So many of them count as one. */
const SAMPLES_IN_A_WAIT = 10;
/** The rest of a run can show that the machine's speed moved by at most this many of its standard deviations. */
const MOST_DRIFT = 2.5;

/** A share of the samples of every run, such as a site's. */
export interface Part {
  readonly counts: Sides<Counts>;
  /** The share of its samples that varies as `SELF_LUCK` says. */
  readonly unsteadyShare: number;
  readonly blockedShare?: number;
  /** The share of its samples that is outside the tracked calls which count the work. */
  readonly uncountedShare: number;
}

export function designOf(runs: Sides<readonly Run[]>, areBenchmarks: boolean): Design {
  const sides = [runs.before, runs.after];
  if (sides.some((side) => side.length < 2)) return 'one-run';
  if (areBenchmarks && sides.some((side) => new Set(side.map(({ origin }) => origin.pid)).size === 1))
    return 'one-process';
  const [before, after] = sides.map((side) => side.map(({ origin }) => origin.startedAt));
  const isApart = Math.max(...before) < Math.min(...after) || Math.max(...after) < Math.min(...before);
  return isApart ? 'not-interleaved' : 'interleaved';
}

export function waitingFractionOf(runs: readonly Run[]): number {
  return sum(runs.map((run) => run.waitingFraction)) / runs.length;
}

export function totalCountsOf(runs: Sides<readonly Run[]>): Sides<Counts> {
  return mapSides(runs, (side) => ({
    hits: side.map((run) => run.samples),
    exposures: side.map((run) => run.exposure),
  }));
}

/** The factors that the load alone can put on a part, of which this share is outside the counted calls. */
export function loadFactors(uncountedRatios: Interval, uncountedShare: number): Interval {
  return uncountedRatios.map((ratio) => 1 + uncountedShare * (ratio - 1)) as Interval;
}

export interface Noise {
  readonly design: Design;
  /** `amounts` are per unit of work. */
  testTotal(uncountedShare: number): { amounts: Sides<number>; test: RatioTest };
  testPart(part: Part): RatioTest;
}

export class TimeNoise implements Noise {
  readonly #whole: Sides<Counts>;
  /** Undefined if a run has no samples, and so no logarithm. */
  readonly #times: Sides<number[]> | undefined;
  /** The variance of the logarithm of a factor on all times of one side, which the runs do not show. */
  readonly #drift: number;
  /** A factor on the total that may be the machine's doing. Runs by turns share the machine's speed, and have none. */
  readonly #slowdown: number;

  /** Work outside the counted calls need not grow with their number. `uncountedRatios` bounds its ratio if unchanged. */
  constructor(
    runs: Sides<readonly Run[]>,
    readonly design: Design,
    private readonly uncountedRatios: Interval,
  ) {
    this.#whole = totalCountsOf(runs);
    const times = mapSides(runs, (side) => side.map((run) => run.samples / run.exposure));
    this.#times = [...times.before, ...times.after].includes(0) ? undefined : times;
    // Runs in a row share the machine's state. So a machine whose runs vary drifts about as much between batches.
    const spread = this.#times ? varianceOfTimes(times.before, times.after) : 0;
    const crowding = CROWDED_DRIFT ** 2 * Math.max(...[runs.before, runs.after].map(waitingFractionOf));
    this.#drift = {
      'one-run': ONE_RUN_DRIFT ** 2 + crowding,
      'one-process': ONE_RUN_DRIFT ** 2 + crowding,
      'not-interleaved': BATCH_DRIFT ** 2 + spread + crowding,
      interleaved: 0,
    }[design];
    this.#slowdown =
      design === 'interleaved'
        ? 1
        : machineSlowdown(mapSides(runs, (side) => side.flatMap((run) => run.streams)));
  }

  testTotal(uncountedShare: number): { amounts: Sides<number>; test: RatioTest } {
    const [counts, times] = [this.#whole, this.#times];
    if (!times)
      return {
        amounts: mapSides(counts, amountPerUnit),
        test: this.testPart({ counts, unsteadyShare: 0, uncountedShare }),
      };
    // With several runs, their spread includes the error of sampling.
    const sampling = this.design === 'one-run' ? 1 / sum(counts.before.hits) + 1 / sum(counts.after.hits) : 0;
    const options = { assumed: this.#drift + sampling, alpha: LEVEL * TOTAL_SHARE_OF_LEVEL };
    const test = ratioOfTimes(times.before, times.after, options);
    return {
      amounts: mapSides(times, geometricMean),
      test: this.#allowingFor(test, this.#slowdown, uncountedShare),
    };
  }

  testPart({ counts, unsteadyShare, blockedShare = 0, uncountedShare }: Part): RatioTest {
    const luck = SITE_LUCK ** 2 + (SELF_LUCK * unsteadyShare) ** 2;
    const runs = counts.before.hits.length + counts.after.hits.length;
    const waits = blockedShare > 0 ? (blockedShare * SAMPLES_IN_A_WAIT * runs) / hitsIn(counts) : 0;
    const { factor, variance } = this.#driftShownBesides(counts);
    const test = ratioAcrossRuns(counts.before, counts.after, {
      perRun: luck + waits,
      // Runs by turns show all their noise. A gate must hold its level even where that is more than is assumed.
      onlyWidens: this.design === 'interleaved',
      // The runs of one process share one compilation, so its luck does not average out.
      perComparison: variance + (this.design === 'one-process' ? 2 * luck : 0),
    });
    // The rest may have moved by a real change and not by drift, so the part must differ both from it and from 1.
    return this.#allowingFor(test, factor, uncountedShare);
  }

  /** Widens a test so that neither the load, nor any drift from 1 to `factor`, counts as a change. */
  #allowingFor(test: RatioTest, factor: number, uncountedShare: number): RatioTest {
    const [least, most] = loadFactors(this.uncountedRatios, uncountedShare);
    return allowingFor(test, [least * Math.min(1, factor), most * Math.max(1, factor)]);
  }

  /** The drift as the samples outside a part show it, and the variance of its logarithm that is then left. */
  #driftShownBesides(part: Sides<Counts>): { factor: number; variance: number } {
    const rest = mapSides(this.#whole, ({ hits, exposures }, side) => {
      const left = Math.max(0, sum(hits) - sum(part[side].hits));
      return { hits: left, ms: left / sum(exposures) };
    });
    if (rest.before.hits === 0 || rest.after.hits === 0) return { factor: 1, variance: this.#drift };
    const error = 1 / rest.before.hits + 1 / rest.after.hits;
    const trust = this.#drift / (this.#drift + error);
    const limit = MOST_DRIFT * Math.sqrt(this.#drift);
    const shift = Math.max(-limit, Math.min(limit, trust * Math.log(rest.after.ms / rest.before.ms)));
    // What is left beside a large part, such as start-up and collections, is unlike it and says little of its drift.
    const share = 1 - (rest.before.hits + rest.after.hits) / hitsIn(this.#whole);
    return { factor: Math.exp(shift), variance: Math.max(trust * error, this.#drift * share ** 2) };
  }
}
