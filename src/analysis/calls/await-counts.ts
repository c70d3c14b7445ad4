// How many times a call reaches each `await`. That tells a loop of many quick queries from one slow query.
import { addTo } from '../../base/sums';
import { type ResumptionTable, UNKNOWN_FRAME } from '../../profile/calls';
import type { ProfileData } from '../../profile/model';
import type { AwaitChain, AwaitChains } from './await-chains';

/** Only the times that the call then waited, and came back, are counted. */
export interface TimesReached {
  /** The median, among the calls that reached it. */
  typical: number;
  /** In the call that reached it most often. */
  largest: number;
  /** Among all the calls, also those that never reached it. */
  mean: number;
  /** How many of the times came one after another, as a median like `typical`. It is 1 if they all overlapped. */
  inTurn: number;
}

/** One call's visits to one `await`. */
interface Visits {
  times: number;
  inTurn: number;
  /** One past the last wait of the last visit that was counted as in turn. */
  endWait: number;
}

/** A site under any callers, or under those of one chain. */
type Place = number | AwaitChain;

/** For each count, the calls that had it. */
type Counts = Map<number, number>;

const sumOf = (values: Iterable<number>) => [...values].reduce((sum, value) => sum + value, 0);

function medianOf(counts: Counts): number {
  let left = sumOf(counts.values()) / 2;
  return [...counts].sort(([a], [b]) => a - b).find(([, calls]) => (left -= calls) <= 0)?.[0] ?? 0;
}

export class AwaitCounts {
  readonly #byPlace = new Map<Place, { times: Counts; inTurn: Counts }>();
  #calls = 0;

  constructor(
    private readonly data: ProfileData,
    private readonly chains: AwaitChains,
  ) {}

  /** Counts the awaits of these calls. `weights` has, for each call, the calls that it stands for. */
  add(resumptions: ResumptionTable, calls: ReadonlySet<number>, weights: Float64Array): void {
    for (const call of calls) this.#calls += weights[call];
    for (let first = 0, end = 0; first < resumptions.call.length; first = end) {
      const call = resumptions.call[first];
      while (resumptions.call[end] === call) end++;
      if (!calls.has(call)) continue;
      // Its counts would be too low, so the call is left out.
      if (resumptions.frame.subarray(first, end).includes(UNKNOWN_FRAME)) this.#calls -= weights[call];
      else this.#addCall(this.#visitsIn(resumptions, first, end), weights[call]);
    }
  }

  /** Null if no call came back from it. */
  of(place: Place): TimesReached | null {
    const counts = this.#byPlace.get(place);
    if (!counts) return null;
    return {
      typical: medianOf(counts.times),
      largest: [...counts.times.keys()].reduce((most, times) => Math.max(most, times)),
      mean: sumOf([...counts.times].map(([times, calls]) => times * calls)) / this.#calls,
      inTurn: medianOf(counts.inTurn),
    };
  }

  /** The rows are in the order of their ends, so taking each that overlaps none before gives the longest sequence. */
  #visitsIn(
    { stack, frame, firstWait, endWait }: ResumptionTable,
    first: number,
    end: number,
  ): Map<Place, Visits> {
    const byPlace = new Map<Place, Visits>();
    for (let row = first; row < end; row++) {
      const chain = this.chains.of(stack[row]);
      // An `await` inside a package is only a step of the program's own.
      if (!chain || chain.site !== this.data.frames.site[frame[row]]) continue;
      for (const place of [chain, chain.site]) {
        const visits = byPlace.get(place) ?? { times: 0, inTurn: 0, endWait: 0 };
        byPlace.set(place, visits);
        visits.times++;
        if (firstWait[row] < visits.endWait) continue;
        visits.inTurn++;
        visits.endWait = endWait[row];
      }
    }
    return byPlace;
  }

  #addCall(byPlace: ReadonlyMap<Place, Visits>, weight: number): void {
    for (const [place, { times, inTurn }] of byPlace) {
      const counts = this.#byPlace.get(place) ?? {
        times: new Map<number, number>(),
        inTurn: new Map<number, number>(),
      };
      this.#byPlace.set(place, counts);
      addTo(counts.times, times, weight);
      addTo(counts.inTurn, inTurn, weight);
    }
  }
}
