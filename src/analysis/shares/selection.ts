import { countUpTo } from '../../base/search';
import { type MemoryMetric, memoryMetricOf, type MetricName } from '../../profile/memory';
import { type Metric, metricOf } from '../../profile/metric';
import { type Clock, NONE, type ProfileData, type Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { checkOrder, coverageOf } from '../../profile/stretch';
import { ShareIntervals } from '../../stats/share';
import { choosesCalls } from '../select/call-filter';
import { type Filter, inCalls, inWindow, narrows, withStacksOf } from '../select/filter';
import { withPoolSamples } from '../select/pool-samples';
import { busySamples, defaultClock, type Tally, tallySamples } from '../select/tally';
import { CallTree, nodesWithSamples } from './call-tree';
import { inflationIn } from './imported';
import { hitsAndRepeats, Occurrences } from './occurrences';
import type { SavingModel } from './saving';
import { type StackFacts, stackFacts, StackFlag } from './stack-facts';
import { type UnsampledHits, unsampledHitsOf } from './unsampled-cpu';

export interface SelectionOptions {
  /** By default, the clock that all the streams asked for, or else 'wall'. */
  readonly clock?: Clock;
  /** By default, all. */
  readonly streams?: readonly Stream[];
  /** If a filter has left samples out: the streams before their kinds and stacks were filtered. */
  readonly unfiltered?: readonly Stream[];
  /** By default, that of the streams. A filter may have left none. */
  readonly memoryMetric?: MemoryMetric;
  /** By default, 'samples' if `unfiltered` is given, and otherwise 'processes'. */
  readonly keeps?: Selection['keeps'];
  /** Takes the place of the streams' own tally. `charges` says how its samples in collections were moved. */
  readonly charged?: { readonly tally: Tally; readonly charges: SavingModel };
}

export interface SampleChoice extends Filter {
  /** What is counted: time (the default), the bytes that were allocated, or those that are still retained. */
  readonly metric?: MetricName;
  /** 'wall' counts all busy time, 'cpu' only time on a CPU. By default, the clock given to the sampler. */
  readonly clock?: Clock;
}

/** The samples that a view is about, arranged once for every view to read. */
export class Selection {
  readonly clock: Clock;
  readonly streams: readonly Stream[];
  readonly tally: Tally;
  /** What the tally's samples stand for. Null if that is not known. */
  readonly metric: Metric | null;
  /** Undefined if the samples are of time. */
  readonly memoryMetric: MemoryMetric | undefined;
  readonly tree: CallTree;
  readonly facts: StackFacts;
  /** The tree's running totals over all rows. */
  readonly totals: Float64Array;
  /** The nodes at which samples end, in tree order. In a deep tree they are few. */
  readonly ends: Int32Array;
  readonly sites: Occurrences;
  readonly intervals: ShareIntervals;
  /** The StackFlags of each row of the tally. */
  readonly rowFlags: Uint8Array;
  /** Busy samples in the chosen threads and time that the filter left out. Null without a filter. */
  readonly filteredOut: number | null;
  /** What the filters keep whole, over the chosen time: processes, only threads, or only single samples. */
  readonly keeps: 'processes' | 'threads' | 'samples';
  /** The rest of the processes' CPU time. Null unless gains are of the processes' CPU time. */
  readonly unsampled: UnsampledHits | null;
  /** For shares of all that a gain is of: the samples, and `unsampled`. */
  readonly gainIntervals: ShareIntervals;
  /** Set if the samples in collections are on the calls that they are owed to, and not where the thread stood. */
  readonly charges: SavingModel | undefined;
  readonly #unfiltered: readonly Stream[] | undefined;
  #siteHits: ReturnType<typeof hitsAndRepeats> | undefined;

  constructor(
    readonly data: ProfileData,
    { clock, streams = data.streams, unfiltered, memoryMetric, keeps, charged }: SelectionOptions = {},
  ) {
    this.clock = clock ?? defaultClock(data.streams);
    this.streams = streams;
    this.memoryMetric = memoryMetric ?? streams.at(0)?.metric;
    this.tally = charged?.tally ?? tallySamples(streams, data.stacks.frame.length, this.clock);
    this.metric = metricOf(streams, this.tally.rate);
    this.tree = new CallTree(data.stacks, this.tally);
    this.facts = stackFacts(data, this.tree);
    this.rowFlags = this.#flagsOfRows();
    this.totals = this.tree.runningTotals();
    this.ends = nodesWithSamples(this.totals);
    this.sites = new Occurrences(this.tree, data.frames.site, data.sites.length);
    const { samples, others } = this.tally;
    this.intervals = new ShareIntervals(samples, others.dropped + others.maybeOnCpu, inflationIn(this));
    this.keeps = keeps ?? (unfiltered ? 'samples' : 'processes');
    this.charges = charged?.charges;
    const isProcessCpu = this.clock === 'cpu' && this.keeps === 'processes';
    this.unsampled = isProcessCpu ? unsampledHitsOf(streams, data.streams, this.tally) : null;
    this.gainIntervals = this.unsampled
      ? new ShareIntervals(samples + this.unsampled.all, others.dropped + others.maybeOnCpu)
      : this.intervals;
    this.#unfiltered = unfiltered;
    const ids = new Set(streams.map((stream) => stream.id));
    const before = unfiltered?.filter((stream) => ids.has(stream.id));
    this.filteredOut = before ? busySamples(before, this.clock) - samples : null;
  }

  /** For each site, the weight of the samples that hold it, and of those that hold it more than once. */
  get siteHits(): ReturnType<typeof hitsAndRepeats> {
    const { frames, sites } = this.data;
    return (this.#siteHits ??= hitsAndRepeats(this.tree, this.totals, frames.site, sites.length));
  }

  /** The same choice of samples, in some of the streams. */
  of(streams: readonly Stream[]): Selection {
    const { data, clock, memoryMetric, keeps } = this;
    return new Selection(data, { clock, streams, unfiltered: this.#unfiltered, memoryMetric, keeps });
  }

  /** The same choice of samples, with those in collections moved. `data` has the stacks that they moved to. */
  withCharges(data: ProfileData, charged: SelectionOptions['charged']): Selection {
    const { clock, streams, keeps } = this;
    return new Selection(data, { clock, streams, unfiltered: this.#unfiltered, keeps, charged });
  }

  #flagsOfRows(): Uint8Array {
    const [{ nodeOfRow }, { kind }] = [this.tree, this.tally];
    const rowFlags = new Uint8Array(kind.length);
    for (let row = 0; row < kind.length; row++) {
      const flags = nodeOfRow[row] === NONE ? 0 : this.facts.flags[nodeOfRow[row]];
      const needsFrames = kind[row] === SampleKind.javascript || kind[row] === SampleKind.pool;
      rowFlags[row] =
        needsFrames && !(flags & StackFlag.hasJavaScript) ? flags | StackFlag.unreadable : flags;
    }
    return rowFlags;
  }

  /** Calls `visit` for each node at which samples that hold the site end, in tree order. */
  forEachEndBelow(site: number, visit: (node: number, weight: number) => void): void {
    const { ends, totals, tree } = this;
    for (const top of this.sites.nodesOf(site)) {
      for (let at = countUpTo(ends, top - 1); at < ends.length && ends[at] < tree.end[top]; at++)
        visit(ends[at], totals[ends[at] + 1] - totals[ends[at]]);
    }
  }

  /** The weight of the samples with any of these StackFlags. */
  weightFlagged(flags: number): number {
    const { weight } = this.tally;
    let sum = 0;
    for (let row = 0; row < weight.length; row++) if (this.rowFlags[row] & flags) sum += weight[row];
    return sum;
  }
}

/** Applies the filters and the clock to a profile. */
export function select(data: ProfileData, choice: SampleChoice): Selection {
  const { clock = defaultClock(data.streams) } = choice;
  checkOrder(choice, coverageOf(data).from);
  const threadsOnly = inWindow(data, choice);
  const window = clock === 'cpu' ? withPoolSamples(threadsOnly) : threadsOnly;
  const picksSamples =
    narrows({ ...choice, from: undefined, to: undefined, pid: undefined, thread: undefined }) ||
    choosesCalls(window.streams, choice);
  return new Selection(withStacksOf(inCalls(window, choice, data), choice), {
    clock,
    keeps: picksSamples ? 'samples' : choice.thread ? 'threads' : 'processes',
    memoryMetric: memoryMetricOf(choice),
    unfiltered:
      narrows(choice) || data.range || choosesCalls(window.streams, choice) ? window.streams : undefined,
  });
}
