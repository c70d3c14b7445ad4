// Finds the runs of samples in which a thread's event loop neither polled nor was idle.
import { timeAt } from '../../profile/metric';
import type { SampleTable, Stream } from '../../profile/model';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import { coveredMillis } from '../../profile/stretch';
import { isNextPart } from '../../profile/threads';

/** Rows of a stream's samples, up to but not including `end`. */
export interface Slice {
  readonly stream: Stream;
  readonly start: number;
  readonly end: number;
}

/** Consecutive busy samples with no poll or idle time between them. Times are Unix milliseconds. */
export interface BusyRun {
  /** One slice for each rotated file that the run lies in. */
  readonly slices: readonly Slice[];
  /** The loop was surely held from `from` to `to`. */
  readonly from: number;
  readonly to: number;
  /** It was not held before `earliest`, or after `latest`. Infinite where the samples run out. */
  readonly earliest: number;
  readonly latest: number;
  /** The time from `from` to `to` in which the thread was absent. It is no part of the run's length. */
  readonly absentMs: number;
}

export const lengthOf = ({ from, to, absentMs }: BusyRun) => to - from - absentMs;

export interface Scan {
  readonly runs: BusyRun[];
  readonly turns: number;
  readonly idleMs: number;
}

/** Only a stream that keeps every sample, and marks turns, can show a stall. */
export function tellsTurns({ turns, iterations }: Stream): boolean {
  return turns === true && iterations === undefined;
}

/**
 * When a row's sample was really taken. A late signal saw the thread only after the instants that it missed. Those have
 * a row of their own, with the same time, just after this one.
 */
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
  /** The first and the last busy row of the current run. `#first.row` is -1 between runs. */
  readonly #first = { part: 0, row: -1 };
  readonly #last = { part: 0, row: -1 };
  /** The last row before the current run that saw the loop idle, or in another turn. */
  readonly #before = { part: 0, row: -1 };
  /** The rows of absence since the current run began. */
  readonly #absences: RowInSeries[] = [];

  constructor(
    private readonly parts: readonly Stream[],
    private readonly overMs: number,
  ) {
    parts.forEach((_, part) => this.#scan(part));
    if (this.#first.row >= 0) this.#close(-1, 0);
  }

  #scan(part: number): void {
    const { kind, newTurn, weight, timeMicros, spanMicros } = this.parts[part].samples;
    /** Half the length of a stall, so that no rounding can matter. */
    const shortMicros = 500 * this.overMs;
    const [first, last, before] = [this.#first, this.#last, this.#before];
    const msPerInstant = timeAt(this.parts[part].rate, 'ms').amountOf(1);
    for (let row = 0; row < kind.length; row++) {
      const isIdle = kind[row] === SampleKind.idle;
      const isNewTurn = newTurn !== undefined && newTurn[row] === 1;
      if ((isIdle || isNewTurn) && first.row >= 0) {
        // A busy service has millions of short turns. This is all that they cost.
        const isShort =
          first.part === part &&
          timeMicros[last.row] + spanMicros[last.row] - timeMicros[first.row] < shortMicros;
        if (isShort) this.#forget();
        else this.#close(part, row);
      }
      if (isNewTurn) this.turns++;
      if (isIdle) {
        this.idleMs += msPerInstant * weight[row];
        before.part = part;
        before.row = row;
      } else if (kind[row] === SampleKind.absent) {
        if (first.row >= 0) this.#absences.push({ part, row });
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

  /** A row of several instants means that the thread did not move during its whole span, so the span counts. */
  #endOf({ part, row }: RowInSeries): number {
    const { startedAt, samples } = this.parts[part];
    return startedAt + (samples.timeMicros[row] + samples.spanMicros[row]) / 1000;
  }

  /**
   * Ends the current run at a row that saw the loop idle or in another turn. `part` is -1 where the samples run out.
   */
  #close(part: number, row: number): void {
    if (this.#endOf(this.#last) - this.#startOf(this.#first) >= this.overMs) this.#keep({ part, row });
    this.#forget();
  }

  #forget(): void {
    this.#before.part = this.#last.part;
    this.#before.row = this.#last.row;
    this.#first.row = -1;
    if (this.#absences.length > 0) this.#absences.length = 0;
  }

  #keep(next: RowInSeries): void {
    const [first, last, before] = [this.#first, this.#last, this.#before];
    const [from, to] = [this.#startOf(first), this.#endOf(last)];
    const absentMs = coveredMillis(
      this.#absences.map((row) => ({ from: this.#startOf(row), to: Math.min(to, this.#endOf(row)) })),
    );
    if (to - from - absentMs < this.overMs) return;
    this.runs.push({
      slices: this.parts.slice(first.part, last.part + 1).map((stream, index) => ({
        stream,
        start: index === 0 ? first.row : 0,
        end: first.part + index === last.part ? last.row + 1 : stream.samples.kind.length,
      })),
      from,
      to,
      absentMs,
      earliest: before.row < 0 ? -Infinity : Math.min(from, this.#endOf(before)),
      latest: next.part < 0 ? Infinity : Math.max(to, this.#freeBy(next)),
    });
  }

  /**
   * When the loop was surely free again. A row that is neither busy nor idle shows only that it had turned by the row's
   * end.
   */
  #freeBy(next: RowInSeries): number {
    const { kind } = this.parts[next.part].samples;
    return kind[next.row] <= SampleKind.idle ? this.#startOf(next) : this.#endOf(next);
  }
}

/** The runs of one series that were seen to last `overMs` or more. A run ends at a part that is missing or cut off. */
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
