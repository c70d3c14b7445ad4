// The samples of one run that a diff compares, and each site's hits among them.
import { memoryMetricOf } from '../../profile/memory';
import { bytesAt, timeAt } from '../../profile/metric';
import { type Clock, NONE, type ProfileData, type Stream } from '../../profile/model';
import { withPoolSamples } from '../select/pool-samples';
import { BUSY_KINDS, SampleKind, ThreadState } from '../../profile/records';
import { isImported } from '../../profile/unknowns';
import { sum } from '../../stats/ratio';
import { type Filter, filterProfile, withoutSamplesWhere } from '../select/filter';
import { hasAllocations } from '../select/on-metric';
import { tallySamples } from '../select/tally';
import { type SampleChoice, Selection } from '../shares/selection';
import { profileOfRun, type RunInput } from './runs';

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

/** Waiting for a CPU measures what else the machine ran, and not the code. It stays only if the filter asks for it. */
function withoutWaiting(data: ProfileData, { kind }: Filter): ProfileData {
  if (kind?.includes('waitingForCpu')) return data;
  return withoutSamplesWhere(
    data,
    ({ samples }) =>
      (row) =>
        samples.state[row] === ThreadState.waitingForCpu,
  );
}

/** Leaves out what each thread did before its first tracked call. */
function withoutStartUp(data: ProfileData): ProfileData {
  return withoutSamplesWhere(data, ({ samples, part = 0 }) => {
    const first = part === 0 ? samples.context.findIndex((id) => id !== 0) : 0;
    return (row) => row < first;
  });
}

/** Start-up is no part of the time per request: the side that served more requests would seem the faster. */
export function comparedSamples(
  run: RunInput,
  filter: Filter,
  clock: Clock | undefined,
  isPerRequest: boolean,
): ProfileData {
  const data = profileOfRun(run);
  const filtered = filterProfile(clock === 'cpu' ? withPoolSamples(data) : data, filter);
  return withoutWaiting(isPerRequest ? withoutStartUp(filtered) : filtered, filter);
}

function shareOfWaiting(streams: readonly Stream[]): number {
  let [busy, waiting] = [0, 0];
  for (const { samples } of streams) {
    samples.weight.forEach((weight, row) => {
      if (samples.kind[row] >= BUSY_KINDS) return;
      busy += weight;
      if (samples.state[row] === ThreadState.waitingForCpu) waiting += weight;
    });
  }
  return waiting / busy || 0;
}

export class Run {
  /** All of its streams, whatever the filter keeps. */
  readonly streams: readonly Stream[];
  readonly selection: Selection;
  /**
   * The call tree's running totals, without garbage collection. A collection lands on whichever call happens to
   * allocate next, so a change elsewhere can move it to code that did not change.
   */
  readonly totals: Float64Array;
  /** Each site's hits among `totals`, indexed by the run's own site numbers. */
  readonly hits: Float64Array;
  /** Those of its hits in which the site's own machine code was running, and nothing that it called. */
  readonly selfHits: Float64Array;
  /** Those of its `selfHits` in which only Node's own code was above it, as in a callback or at a script's top level. */
  readonly outermostSelfHits: Float64Array;
  /** Those of its hits in which the thread was blocked. */
  readonly blockedHits: Float64Array;
  /** A hash of each site's samples. Sites that hold the same samples have the same hash. */
  readonly fingerprints: Float64Array;
  /** The hits that a site would get if it took one millisecond, or one byte, per unit of work. */
  readonly exposure: number;
  /** The samples that are in no site because they are of garbage collection. */
  readonly collectionSamples: number;
  /** The share of all its busy time that went on waiting for a CPU, whatever the filter keeps. */
  readonly waitingFraction: number;
  readonly #setsCollectionsApart: boolean;
  #outsideCalls: { samples: number; hits: Float64Array } | undefined;

  constructor(
    input: RunInput,
    clock: Clock,
    filter: SampleChoice,
    readonly units: number,
    isPerRequest = false,
  ) {
    this.streams = input.streams;
    const memoryMetric = memoryMetricOf(filter);
    this.selection = new Selection(comparedSamples(input, filter, clock, isPerRequest), {
      clock,
      memoryMetric,
    });
    const { sites, tally, tree, facts } = this.selection;
    this.waitingFraction = memoryMetric ? 0 : shareOfWaiting(input.streams);
    this.#setsCollectionsApart = !filter.kind?.includes('gc');
    const isApart = tally.kind.map((kind) => Number(this.#isApart(kind)));
    const totals = (this.totals = tree.runningTotals(isApart, 0));
    this.hits = sites.hits(totals);
    const isBlocked = tally.state.map((state, row) => Number(state === ThreadState.blocked && !isApart[row]));
    this.blockedHits = sites.hits(tree.runningTotals(isBlocked, 1));
    this.selfHits = new Float64Array(this.hits.length);
    this.outermostSelfHits = new Float64Array(this.hits.length);
    tally.weight.forEach((weight, row) => {
      const node = tree.nodeOfRow[row];
      if (node === NONE || facts.selfSite[node] === NONE || tally.kind[row] !== SampleKind.javascript) return;
      const [site, parent] = [facts.selfSite[node], tree.parent[node]];
      this.selfHits[site] += weight;
      if (parent === NONE || facts.lastSiteOutsideNode[parent] === NONE)
        this.outermostSelfHits[site] += weight;
    });
    this.collectionSamples = tally.weight.reduce((all, weight, row) => all + isApart[row] * weight, 0);
    const hashTotals = new Float64Array(totals.length);
    for (let node = 1; node < totals.length; node++)
      hashTotals[node] = hashTotals[node - 1] + (totals[node] > totals[node - 1] ? hashOf(node) : 0);
    this.fingerprints = sites.hits(hashTotals);
    this.exposure = memoryMetric
      ? bytesAt(tally.rate ?? 1 / input.streams.find(hasAllocations)!.allocations.gap).hitsIn(units)
      : timeAt(tally.rate ?? this.origin.rate, 'ms').hitsIn(units * achievedRateFraction(input.streams));
  }

  /** The first of its streams. */
  get origin(): Stream {
    return this.streams[0];
  }

  get samples(): number {
    return this.selection.tally.samples;
  }

  /** The samples that are in no tracked call, and each site's hits among them. */
  get outsideCalls(): { samples: number; hits: Float64Array } {
    return (this.#outsideCalls ??= this.#countOutsideCalls());
  }

  #isApart(kind: number): boolean {
    return this.#setsCollectionsApart && kind === SampleKind.gc;
  }

  #countOutsideCalls() {
    const { data, clock, tally, tree, sites } = this.selection;
    const { streams } = withoutSamplesWhere(
      data,
      ({ samples }) =>
        (row) =>
          samples.context[row] !== 0,
    );
    const outside = tallySamples(streams, data.stacks.frame.length, clock);
    const nodeOfStack = new Map(Array.from(tally.stack, (stack, row) => [stack, tree.nodeOfRow[row]]));
    const totals = new Float64Array(this.totals.length);
    outside.stack.forEach((stack, row) => {
      if (stack !== NONE && !this.#isApart(outside.kind[row]))
        totals[nodeOfStack.get(stack)! + 1] += outside.weight[row];
    });
    for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
    return { samples: outside.samples, hits: sites.hits(totals) };
  }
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
    return (this.run.totals.at(-1) ?? 0) - (this.#totals().at(-1) ?? 0);
  }

  #totals(): Float64Array {
    const { totals } = this.run;
    const left = new Float64Array(totals.length);
    for (let node = 0; node < this.#isTaken.length; node++)
      left[node + 1] = left[node] + (this.#isTaken[node] ? 0 : totals[node + 1] - totals[node]);
    return left;
  }
}
