// Finds the runs of samples in which a thread's event loop neither polled nor was idle.
import { timeAt } from '../../profile/metric';
import type { SampleTable, Stream } from '../../profile/model';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import { isNextPart } from '../../profile/threads';

/** Rows of a stream's samples, up to but not including `end`. */
export interface Slice {
  readonly stream: Stream;
  readonly start: number;
  readonly end: number;
}

/** Times are Unix milliseconds. */
export interface BusyRun {
  /** One for each part that it lies in. */
  readonly slices: readonly Slice[];
  /** The loop was held for all of this. */
  readonly from: number;
  readonly to: number;
  /** It was not held before `earliest`, or after `latest`. Infinite where the samples run out. */
  readonly earliest: number;
  readonly latest: number;
}

export interface Scan {
  readonly runs: BusyRun[];
  readonly turns: number;
  readonly idleMs: number;
}

/** Only a stream that keeps every sample, and marks turns, can show a stall. */
export function tellsTurns({ turns, iterations }: Stream): boolean {
  return turns === true && iterations === undefined;
}

/** A signal that came late saw the thread at the end of the instants that it missed. Those have a row just after. */
function seenAt({ timeMicros, spanMicros, kind }: SampleTable, row: number): number {
  for (let next = row; next < kind.length && timeMicros[next] === timeMicros[row]; next++)
    if (kind[next] === SampleKind.missed) return timeMicros[next] + spanMicros[next];
  return timeMicros[row];
}

interface RowInSeries {
  readonly part: number;
  readonly row: number;
}

/** Walks consecutive parts of one series. */
class Scanner {
  readonly runs: BusyRun[] = [];
  turns = 0;
  idleMs = 0;
  /** The first and the last busy row of the run under way. A row of -1 is none. */
  readonly #first = { part: 0, row: -1 };
  readonly #last = { part: 0, row: -1 };
  /** The last row before it that saw the loop idle, or in another turn. */
  readonly #before = { part: 0, row: -1 };

  constructor(
    private readonly parts: readonly Stream[],
    private readonly overMs: number,
  ) {
    parts.forEach((_, part) => this.#scan(part));
    if (this.#first.row >= 0) this.#close(-1, 0);
  }

  #scan(part: number): void {
    const { kind, newTurn, weight } = this.parts[part].samples;
    const [first, last, before] = [this.#first, this.#last, this.#before];
    const msPerInstant = timeAt(this.parts[part].rate, 'ms').amountOf(1);
    for (let row = 0; row < kind.length; row++) {
      const isIdle = kind[row] === SampleKind.idle;
      const isNewTurn = newTurn !== undefined && newTurn[row] === 1;
      if ((isIdle || isNewTurn) && first.row >= 0) this.#close(part, row);
      if (isNewTurn) this.turns++;
      if (isIdle) {
        this.idleMs += msPerInstant * weight[row];
        before.part = part;
        before.row = row;
      } else if (kind[row] < BUSY_KINDS) {
        last.part = part;
        last.row = row;
        if (first.row >= 0) continue;
        first.part = part;
        first.row = row;
      }
    }
  }

  #startOf({ part, row }: RowInSeries): number {
    return this.parts[part].startedAt + seenAt(this.parts[part].samples, row) / 1000;
  }

  /** A row of several instants saw a thread that stood still for all its span. */
  #endOf({ part, row }: RowInSeries): number {
    const { startedAt, samples } = this.parts[part];
    return startedAt + (samples.timeMicros[row] + samples.spanMicros[row]) / 1000;
  }

  /** Ends the run at a row that saw the loop idle or in another turn, or with a part of -1 where the samples end. */
  #close(part: number, row: number): void {
    if (this.#endOf(this.#last) - this.#startOf(this.#first) >= this.overMs) this.#keep({ part, row });
    this.#before.part = this.#last.part;
    this.#before.row = this.#last.row;
    this.#first.row = -1;
  }

  #keep(next: RowInSeries): void {
    const [first, last, before] = [this.#first, this.#last, this.#before];
    const [from, to] = [this.#startOf(first), this.#endOf(last)];
    this.runs.push({
      slices: this.parts.slice(first.part, last.part + 1).map((stream, index) => ({
        stream,
        start: index === 0 ? first.row : 0,
        end: first.part + index === last.part ? last.row + 1 : stream.samples.kind.length,
      })),
      from,
      to,
      earliest: before.row < 0 ? -Infinity : Math.min(from, this.#endOf(before)),
      latest: next.part < 0 ? Infinity : Math.max(to, this.#freeBy(next)),
    });
  }

  /** A row that is neither busy nor idle says only that the loop had turned by its end. */
  #freeBy(place: RowInSeries): number {
    const { kind } = this.parts[place.part].samples;
    return kind[place.row] <= SampleKind.idle ? this.#startOf(place) : this.#endOf(place);
  }
}

/** The runs of one series that were seen to last `overMs` or more. None is joined over a part that is missing or cut off. */
export function scanSeries(series: readonly Stream[], overMs: number): Scan {
  const chains: Stream[][] = [];
  series.forEach((part, index) => {
    if (index > 0 && series[index - 1].ended && isNextPart(series[index - 1], part))
      chains.at(-1)?.push(part);
    else chains.push([part]);
  });
  const scans = chains.map((parts) => new Scanner(parts, overMs));
  return {
    runs: scans.flatMap(({ runs }) => runs),
    turns: scans.reduce((sum, { turns }) => sum + turns, 0),
    idleMs: scans.reduce((sum, { idleMs }) => sum + idleMs, 0),
  };
}
