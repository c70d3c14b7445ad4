// The runs of both sides of a diff, and each site's hits in each of them.
import { timeAt } from '../../profile/metric';
import { type Clock, NONE, type ProfileData, type Stream } from '../../profile/model';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import { coveredMillis, hull, stretchOf } from '../../profile/stretch';
import { isImported } from '../../profile/unknowns';
import { type Counts, sum } from '../../stats/ratio';
import { type Filter, filterProfile, inWindow } from '../select/filter';
import { Selection } from '../shares/selection';
import { matchSites, pathWithin, type SiteInRun } from './matching';

/** The streams of one execution of a program or benchmark. */
export interface RunInput {
  readonly data: ProfileData;
  readonly streams: readonly Stream[];
}

export interface Sides<Value> {
  readonly before: Value;
  readonly after: Value;
}

export function mapSides<From, To>(
  { before, after }: Sides<From>,
  convert: (value: From, side: keyof Sides<From>) => To,
): Sides<To> {
  return { before: convert(before, 'before'), after: convert(after, 'after') };
}

/** Groups streams into runs. All the streams that name no run form one run together. */
export function runsIn(data: ProfileData, streams = data.streams): RunInput[] {
  return [...new Set(streams.map(({ run }) => run))].map((run) => ({
    data,
    streams: streams.filter((stream) => stream.run === run),
  }));
}

/** The run as a profile of its own, so that `--from 2` means two seconds into this run. */
export function profileOfRun({ data, streams }: RunInput): ProfileData {
  const { from, to } = hull(streams.map(stretchOf));
  return { ...data, streams, covers: { from: Math.max(from, data.range?.from ?? from), to } };
}

/** For how long any of the run's threads was recorded, within the filter's range. */
export function secondsOf(run: RunInput, { from, to }: Filter): number {
  return coveredMillis(inWindow(profileOfRun(run), { from, to }).streams.map(stretchOf)) / 1000;
}

/** A hash of a node's number. It has only 26 bits, so that sums of hashes stay exact. */
function hashOf(node: number): number {
  const mixed = Math.imul(node + 1, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 6) + 1;
}

/**
 * The samples that busy time really got, over those that the rate promises. Dividing by this ties times to the clock.
 * That matters because the number of instants is random, and a fixed period is often longer than was asked for.
 */
function achievedRateFraction(all: readonly Stream[]): number {
  // A conditional capture keeps only some of its samples. An import may lack its idle ones, and its rate is measured.
  const streams = all.filter((stream) => stream.until === undefined && !isImported(stream));
  const weights = new Float64Array(SampleKind.absent + 1);
  for (const { samples } of streams) {
    samples.weight.forEach((weight, row) => (weights[samples.kind[row]] += weight));
  }
  const promised = sum(streams.map(({ rate, durationMicros }) => timeAt(rate, 'µs').hitsIn(durationMicros)));
  const busy = sum([...weights.subarray(0, BUSY_KINDS)]);
  if (busy === 0 || promised === 0) return 1;
  const kept = sum([...weights]) - weights[SampleKind.dropped];
  return (kept / promised) * (busy / (busy + weights[SampleKind.missed]));
}

export class Run {
  /** The first of its streams, whatever the filter keeps. */
  readonly origin: Stream;
  readonly selection: Selection;
  /** Each site's hits, indexed by the run's own site numbers. */
  readonly hits: Float64Array;
  /** A hash of each site's samples. Sites that hold the same samples have the same hash. */
  readonly fingerprints: Float64Array;
  /** The hits that a site would get if it took one millisecond per unit of work. So hits over this are ms per unit. */
  readonly exposure: number;

  constructor(
    { data, streams }: RunInput,
    clock: Clock,
    filter: Filter,
    readonly units: number,
  ) {
    this.origin = streams[0];
    this.selection = new Selection(filterProfile(profileOfRun({ data, streams }), filter), { clock });
    const { sites, totals, tally } = this.selection;
    this.hits = sites.hits(totals);
    const hashTotals = new Float64Array(totals.length);
    for (let node = 1; node < totals.length; node++)
      hashTotals[node] = hashTotals[node - 1] + (totals[node] > totals[node - 1] ? hashOf(node) : 0);
    this.fingerprints = sites.hits(hashTotals);
    this.exposure = timeAt(tally.rate ?? this.origin.rate, 'ms').hitsIn(
      units * achievedRateFraction(streams),
    );
  }

  get samples(): number {
    return this.selection.tally.samples;
  }
}

/** One site, followed through every run. */
export interface MatchedSite {
  /** The site on each side. Undefined on a side where it was not found. */
  readonly info: Sides<SiteInRun | undefined>;
  /** Its number in each run; NONE where it was not sampled. */
  readonly sites: Sides<readonly number[]>;
}

/** The sampled sites of one side, each with its number in every run. */
function sampledSitesOf(runs: readonly Run[]): Map<SiteInRun, number[]> {
  const folders = new Set(runs.map(({ origin }) => origin.cwd));
  const byKey = new Map<string, { seen: SiteInRun; sites: number[] }>();
  runs.forEach(({ selection: { data }, origin, hits }, run) => {
    const { cwd, main } = origin;
    data.sites.forEach((site, index) => {
      if (hits[index] === 0) return;
      const key = `${site.line}:${site.column}:${folders.size > 1 ? pathWithin(cwd, site.file) : site.file}`;
      const known = byKey.get(key) ?? {
        seen: { site, function: data.functions[site.function], cwd, main },
        sites: runs.map(() => NONE),
      };
      known.sites[run] = index;
      byKey.set(key, known);
    });
  });
  return new Map(Array.from(byKey.values(), ({ seen, sites }) => [seen, sites]));
}

export function matchedSitesOf(runs: Sides<readonly Run[]>): MatchedSite[] {
  const known = mapSides(runs, sampledSitesOf);
  const pairs = matchSites([...known.before.keys()], [...known.after.keys()]);
  const paired = new Set(pairs.values());
  return [
    ...Array.from(known.before.keys(), (before) => ({ before, after: pairs.get(before) })),
    ...[...known.after.keys()]
      .filter((after) => !paired.has(after))
      .map((after) => ({ before: undefined, after })),
  ].map((info: MatchedSite['info']) => ({
    info,
    sites: mapSides(info, (seen, side) => (seen && known[side].get(seen)) ?? runs[side].map(() => NONE)),
  }));
}

/** A site's hits and exposure in every run. `hitsOf` gives a run's hits, indexed by site. */
export function countsOf(
  matched: MatchedSite,
  runs: Sides<readonly Run[]>,
  hitsOf = (run: Run) => run.hits,
): Sides<Counts> {
  return mapSides(runs, (list, side) => ({
    hits: matched.sites[side].map((site, run) => (site === NONE ? 0 : hitsOf(list[run])[site])),
    exposures: list.map((run) => run.exposure),
  }));
}

export function msPerUnit({ hits, exposures }: Counts): number {
  return sum(hits) / sum(exposures);
}

/** The samples of a run that hold none of the sites taken so far. */
export class Remainder {
  readonly #isTaken: Uint8Array;
  #hits: Float64Array | undefined;

  constructor(private readonly run: Run) {
    this.#isTaken = new Uint8Array(run.selection.tree.frame.length);
    this.#hits = run.hits;
  }

  take(site: number): void {
    if (site === NONE) return;
    const { sites, tree } = this.run.selection;
    for (const node of sites.nodesOf(site)) this.#isTaken.fill(1, node, tree.end[node]);
    this.#hits = undefined;
  }

  /** Each site's hits among the remaining samples. */
  get hits(): Float64Array {
    return (this.#hits ??= this.run.selection.sites.hits(this.#totals()));
  }

  get takenSamples(): number {
    return (this.run.selection.totals.at(-1) ?? 0) - (this.#totals().at(-1) ?? 0);
  }

  #totals(): Float64Array {
    const { totals } = this.run.selection;
    const left = new Float64Array(totals.length);
    for (let node = 0; node < this.#isTaken.length; node++)
      left[node + 1] = left[node] + (this.#isTaken[node] ? 0 : totals[node + 1] - totals[node]);
    return left;
  }
}
