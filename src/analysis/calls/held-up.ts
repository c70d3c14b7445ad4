// The time for which waiting calls could not have gone on, as other work had the thread. Waits are clocked, but
// what ran during them is known only from samples.
import { addTo } from '../../base/sums';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { BUSY_KINDS, SampleKind, ThreadState } from '../../profile/records';
import type { Interval } from '../../stats/share';
import { WeightedCount } from '../../stats/weighted-count';
import { functionsBelow } from '../findings/finding-context';
import { wantedCallOfSample } from '../select/call-filter';
import { SiteTable } from '../shares/call-sites';
import { Selection } from '../shares/selection';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { leadingSites } from './leading-sites';
import { ordinaryWork } from './ordinary-work';
import { microsBeforeStream, type Piece } from './series-waits';

/** A site that ran while the calls were held up. */
export interface Holder extends SourceSite {
  /** Of the time held up. */
  fraction: number;
  /** The functions in which those samples end, each at its hottest position. */
  below: (Omit<SourceSite, 'text'> & { fraction: number })[];
}

/**
 * The part of the waits in which the thread ran other work. Each wait counts from the last sign that its result was not
 * ready: an idle sample, or a later call that overtook it. The result may have come later still, so this is an upper
 * bound on the delay.
 */
export interface HeldUp {
  /** Summed over the calls, so a stall counts once for each call that it held up. */
  ms: number;
  /** Of the time in the calls. */
  fraction: number;
  /** An approximate 95% confidence interval of `fraction`. */
  interval: Interval;
  /** The number of samples that the estimate is based on. */
  samples: number;
  /** The share of the time held up in which that work was itself waiting for a CPU. */
  waitingForCpuFraction: number;
  /** Whose work it was, as shares of the time held up. A null name is work outside every tracked call. */
  calls: { name: string | null; fraction: number }[];
  sites: Holder[];
}

const MOST_HOLDERS = 5;
/** Waits are counted in whole multiples of one over this, so that adding a wait and taking it off cancel exactly. */
const STEPS_PER_WAIT = 1024;

/** A stream's samples, arranged to tell what ran in any stretch of time. */
class Timeline {
  /** The time of each row. A row that stands for several instants has the time of their middle. */
  readonly #times: Float64Array;
  /** Entry i is the busy weight of the rows before i. */
  readonly #busy: Float64Array;
  /** Entry i is the row after the last idle row before i, or 0. */
  readonly #afterIdle: Int32Array;

  static readonly #known = new WeakMap<Stream['samples'], Timeline>();

  static of({ samples }: Stream): Timeline {
    const timeline = Timeline.#known.get(samples) ?? new Timeline(samples);
    Timeline.#known.set(samples, timeline);
    return timeline;
  }

  private constructor({ timeMicros, spanMicros, kind, weight }: Stream['samples']) {
    let latest = -Infinity;
    this.#times = timeMicros.map((time, row) => (latest = Math.max(latest, time + spanMicros[row] / 2)));
    this.#busy = new Float64Array(kind.length + 1);
    this.#afterIdle = new Int32Array(kind.length + 1);
    for (let row = 0; row < kind.length; row++) {
      this.#busy[row + 1] = this.#busy[row] + (kind[row] < BUSY_KINDS ? weight[row] : 0);
      this.#afterIdle[row + 1] = kind[row] === SampleKind.idle ? row + 1 : this.#afterIdle[row];
    }
  }

  #firstFrom(micros: number): number {
    let [low, high] = [0, this.#times.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#times[middle] < micros) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The rows of a stretch of time that follow its last idle row, their busy weight, and whether any row was idle. */
  lastBusyRun(startMicros: number, endMicros: number) {
    const to = this.#firstFrom(endMicros);
    const first = this.#firstFrom(startMicros);
    const from = Math.max(first, this.#afterIdle[to]);
    return { from, to, weight: this.#busy[to] - this.#busy[from], wasIdle: from > first };
  }
}

/** Collects waits, and then says what held them up. */
export class HoldUps {
  /** For each stream and row: the change in the number of waits held up. A running sum gives the number itself. */
  readonly #steps = new Map<Stream, Float64Array>();
  /** Waiting time in rotated files that were not read. It may have been held up, so it widens the interval. */
  #unsampledMicros = 0;

  constructor(private readonly data: ProfileData) {}

  /**
   * Adds one wait, which stands for `times` waits. `pieces` are latest first. Returns the microseconds for which it was
   * held up, as estimated from the samples in it.
   */
  add(pieces: readonly Piece[], times: number): number {
    let micros = 0;
    for (const { stream, startMicros, endMicros } of pieces) {
      const { from, to, weight, wasIdle } = Timeline.of(stream).lastBusyRun(startMicros, endMicros);
      const steps = this.#steps.get(stream) ?? new Float64Array(stream.samples.kind.length + 1);
      this.#steps.set(stream, steps);
      steps[from] += Math.round(STEPS_PER_WAIT * times);
      steps[to] -= Math.round(STEPS_PER_WAIT * times);
      micros += timeAt(stream.rate, 'µs').amountOf(weight);
      if (wasIdle) break;
      this.#unsampledMicros += times * microsBeforeStream({ stream, startMicros, endMicros });
    }
    return micros;
  }

  /** The estimate is capped at `waitingMicros`, since a call is held up only while it waits. */
  finish(waitingMicros: number, totalMicros: number): HeldUp {
    const micros = new WeightedCount();
    const byName = new Map<string | null, number>();
    let [samples, heaviest, descheduled] = [0, 0, 0];
    const streams = [...this.#steps].map(([stream, steps]) => {
      const { tracked } = stream;
      const time = timeAt(stream.rate, 'µs');
      const roots = wantedCallOfSample(stream, () => true);
      let waits = 0;
      const weight = new Float64Array(stream.samples.weight).map((instants, row) => {
        waits += steps[row] / STEPS_PER_WAIT;
        const each = time.amountOf(waits);
        heaviest = Math.max(heaviest, each, time.amountOf(1));
        if (waits === 0 || stream.samples.kind[row] >= BUSY_KINDS) return 0;
        const name =
          tracked && roots[row] !== NONE ? tracked.durations[tracked.calls.name[roots[row]]].name : null;
        addTo(byName, name, instants * each);
        micros.add(instants, each);
        samples += instants;
        if (stream.samples.state[row] === ThreadState.waitingForCpu) descheduled += instants * each;
        return instants * waits;
      });
      return { ...stream, samples: { ...stream.samples, weight } };
    });
    const share = (time: number) => (totalMicros > 0 ? Math.min(time, waitingMicros) / totalMicros : 0);
    const [low, high] = heaviest > 0 ? micros.interval(heaviest) : [0, waitingMicros];
    return {
      ms: Math.min(micros.sum, waitingMicros) / 1000,
      fraction: share(micros.sum),
      interval: [share(low), share(high + this.#unsampledMicros)],
      samples,
      waitingForCpuFraction: samples > 0 ? descheduled / micros.sum : 0,
      calls: [...byName]
        .map(([name, time]) => ({ name, fraction: time / micros.sum }))
        .sort((a, b) => b.fraction - a.fraction)
        .slice(0, MOST_HOLDERS),
      sites: samples > 0 ? this.#holders(streams) : [],
    };
  }

  #holders(streams: readonly Stream[]): Holder[] {
    const selection = new Selection(this.data, { clock: 'wall', streams });
    const table = new SiteTable(selection);
    const { samples } = selection.tally;
    return leadingSites(table, ordinaryWork(this.data))
      .sort((a, b) => b.addedHits - a.addedHits)
      .slice(0, MOST_HOLDERS)
      .map(({ site }) => ({
        ...sourceSiteOf(this.data, site),
        fraction: table.hits[site] / samples,
        below: functionsBelow(selection, site).map(({ hits, ...step }) => ({
          ...step,
          fraction: hits / samples,
        })),
      }));
  }
}
