// The tests of a diff: one of the total, one of garbage collection, and one of each site.
import { type MemoryMetric, memoryMetricOf } from '../../profile/memory';
import type { Clock } from '../../profile/model';
import { hasRange } from '../../profile/stretch';
import { type Counts, type RatioTest, sum } from '../../stats/ratio';
import { measuring } from '../select/measured';
import { hasAllocations } from '../select/on-metric';
import { defaultClock, isApproximate } from '../select/tally';
import type { SampleChoice } from '../shares/selection';
import { ByteNoise } from './byte-noise';
import { countsOf, hitsIn, type MatchedSite, matchedSitesOf } from './matched-sites';
import { designOf, type Noise, TimeNoise } from './noise';
import { Run } from './run';
import { isRotating, mapSides, type RunInput, secondsOf, type Sides } from './runs';
import { cannotCompare, type GivenUnits, type Work, workOf } from './units';
import { withSameUnknownCalls } from './unknown-calls';
import { allowingForUnplaced, unplacedGrowth } from './unplaced-bytes';
import { unsteadyShares } from './unsteady-time';

/** A site with fewer hits on both sides together could not stand out, and testing it would weaken the rest. */
const FEWEST_HITS = 10;

export interface Tested {
  readonly counts: Sides<Counts>;
  readonly test: RatioTest;
}

/** Sites that hold the very same samples, as the links of a call chain do. They are tested once. */
export interface SiteGroup extends Tested {
  readonly members: MatchedSite[];
}

function checkRuns(inputs: Sides<readonly RunInput[]>, metric: MemoryMetric | undefined): void {
  mapSides(inputs, (runs, side) => {
    if (runs.length === 0) throw cannotCompare(`Nothing was recorded ${side} the change.`);
    if (new Set(runs.map(({ streams }) => streams[0].id)).size < runs.length)
      throw cannotCompare(`A run is given twice ${side} the change, which would understate the noise.`);
    if (metric && !runs.every(({ streams }) => streams.some(hasAllocations)))
      throw cannotCompare(`A run ${side} the change has no allocations. Record each with --memory.`);
    // Left to its own default, a run that has only memory would give bytes where time is compared.
    for (const { streams } of runs) measuring(streams, metric ?? 'time');
  });
  const all = [...inputs.before, ...inputs.after];
  if (
    Math.min(inputs.before.length, inputs.after.length) < 2 &&
    all.some(({ streams }) => streams.some(isApproximate))
  ) {
    throw cannotCompare(
      `Profiles that were imported, or sampled by a fallback engine, ${metric ? 'are approximate' : 'have a fixed period'}, so one run says nothing of ` +
        'its own error. Give at least 2 runs a side, such as a folder of files for each.',
    );
  }
}

/** If some run did not follow the thread pool, the pool's work in the others would read as a change. */
function withPoolInAllOrNone(sides: Sides<readonly RunInput[]>): Sides<readonly RunInput[]> {
  const streams = [...sides.before, ...sides.after].flatMap((run) => run.streams);
  if (streams.every(({ followsPool }) => followsPool) || !streams.some(({ pool }) => pool)) return sides;
  return mapSides(sides, (runs) =>
    runs.map((run) => ({ ...run, streams: run.streams.map((stream) => ({ ...stream, pool: undefined })) })),
  );
}

export class Comparison {
  readonly runs: Sides<Run[]>;
  readonly work: Work;
  readonly clock: Clock;
  /** Undefined for time. */
  readonly metric: MemoryMetric | undefined;
  readonly noise: Noise;
  readonly total: { amounts: Sides<number>; test: RatioTest };
  readonly collections: Tested;
  readonly groups: SiteGroup[];
  readonly #unsteadyShares: ReadonlyMap<MatchedSite, number>;
  readonly #unplacedGrowth: ((matched: MatchedSite) => number) | undefined;

  constructor(
    given: Sides<readonly RunInput[]>,
    options: SampleChoice & { units?: GivenUnits },
    isGate: boolean,
  ) {
    const inputs = isRotating(given)
      ? mapSides(given, (runs) => runs.filter((run) => secondsOf(run, options) > 0))
      : given;
    const metric = (this.metric = memoryMetricOf(options));
    checkRuns(inputs, metric);
    const all = [...inputs.before, ...inputs.after];
    const { unit, units, counted, uncountedRatios } = (this.work = workOf(inputs, options, isGate));
    if (unit === 'iteration' && (hasRange(options) || all.some(({ data }) => data.range)))
      throw cannotCompare(
        "A benchmark's iterations are known only for the whole of it, not for a range of time.",
      );
    this.clock = options.clock ?? defaultClock(all.flatMap((run) => run.streams));
    this.runs = mapSides(withSameUnknownCalls(withPoolInAllOrNone(inputs)), (runs, side) =>
      runs.map((run, at) => new Run(run, this.clock, options, units[side][at], counted === 'request')),
    );
    mapSides(this.runs, (runs, side) => {
      // Code that allocates nothing is a fair side of a comparison.
      if (metric || runs.some((run) => run.samples > 0)) return;
      const unmatched = runs[0].selection.data.notices.filter(({ code }) => code === 'no-match');
      const causes = unmatched.map(({ message }) => ` ${message}`).join('');
      throw cannotCompare(`There is no busy sample to compare ${side} the change.${causes}`);
    });
    this.noise = new (metric ? ByteNoise : TimeNoise)(
      this.runs,
      designOf(this.runs, unit === 'iteration'),
      uncountedRatios,
    );
    this.#unplacedGrowth = metric && unplacedGrowth(this.runs);

    const sumBefore = (measure: (run: Run) => number) => sum(this.runs.before.map(measure));
    const uncountedShare = counted
      ? sumBefore((run) => run.outsideCalls.samples) / sumBefore((run) => run.samples) || 0
      : 0;
    this.total = this.noise.testTotal(uncountedShare);
    const counts = mapSides(this.runs, (runs) => ({
      hits: runs.map((run) => run.collectionSamples),
      exposures: runs.map((run) => run.exposure),
    }));
    this.collections = { counts, test: this.noise.testPart({ counts, unsteadyShare: 1, uncountedShare }) };
    const sites = matchedSitesOf(this.runs);
    this.#unsteadyShares = unsteadyShares(sites, this.runs);
    this.groups = this.#groupSites(sites);
  }

  /** Tests `counts`, which are some or all of a site's samples. */
  testSite(matched: MatchedSite, counts: Sides<Counts>): RatioTest {
    const shareOf = (hitsOf: (run: Run) => Float64Array) =>
      hitsIn(countsOf(matched, this.runs, hitsOf)) / hitsIn(countsOf(matched, this.runs));
    const shares = {
      unsteadyShare: this.#unsteadyShares.get(matched)!,
      blockedShare: shareOf((run) => run.blockedHits),
      uncountedShare: this.work.counted ? shareOf((run) => run.outsideCalls.hits) : 0,
    };
    const test = (tested: Sides<Counts>) => this.noise.testPart({ counts: tested, ...shares });
    return allowingForUnplaced(counts, this.#unplacedGrowth?.(matched) ?? 0, test);
  }

  #groupSites(sites: readonly MatchedSite[]): SiteGroup[] {
    const groups = new Map<string, Omit<SiteGroup, 'test'>>();
    for (const matched of sites) {
      const counts = countsOf(matched, this.runs);
      if (hitsIn(counts) < FEWEST_HITS) continue;
      const { before, after } = countsOf(matched, this.runs, (run) => run.fingerprints);
      const key = [...before.hits, ...after.hits].join();
      const group = groups.get(key) ?? { members: [], counts };
      group.members.push(matched);
      groups.set(key, group);
    }
    return Array.from(groups.values(), ({ members, counts }) => {
      // Only the innermost has time of its own. The samples of its callers do not depend on how that is shared out.
      const unsteadyShare = (matched: MatchedSite) => this.#unsteadyShares.get(matched)!;
      const steadiest = members.reduce((best, next) =>
        unsteadyShare(next) < unsteadyShare(best) ? next : best,
      );
      return { members, counts, test: this.testSite(steadiest, counts) };
    });
  }
}
