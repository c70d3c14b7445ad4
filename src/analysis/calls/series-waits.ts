// Follows waits across rotated files. A series is one thread's rotating recording, and a part is its stream in one
// file. A wait may begin in an earlier part, whose samples and waits are then needed to tell what held it up.
import type { WaitTable } from '../../profile/calls';
import type { Stream } from '../../profile/model';
import { isNextPart, seriesOf } from '../../profile/threads';
import { overtakenAt } from './overtaking';

/** The piece of a stretch of time that lies in one stream, by that stream's clock. */
export interface Piece {
  readonly stream: Stream;
  readonly startMicros: number;
  readonly endMicros: number;
}

/** How much of a piece lies in parts that were not read. */
export function microsBeforeStream({ startMicros, endMicros }: Piece): number {
  return Math.max(0, Math.min(0, endMicros) - startMicros);
}

const microsBetween = (earlier: Stream, later: Stream) => 1000 * (later.startedAt - earlier.startedAt);

/** The waits of all the parts as one table, by the clock of the first. */
function waitsOfAll(parts: readonly Stream[]): WaitTable {
  const length = parts.reduce((sum, { tracked }) => sum + (tracked?.waits.call.length ?? 0), 0);
  const all = {
    call: new Int32Array(length),
    stack: new Int32Array(length),
    startMicros: new Float64Array(length),
    durationMicros: new Float64Array(length),
  };
  let [firstWait, firstCall] = [0, 0];
  for (const part of parts) {
    if (!part.tracked) continue;
    const { waits, calls } = part.tracked;
    const shift = microsBetween(parts[0], part);
    waits.call.forEach((call, wait) => {
      all.call[firstWait + wait] = firstCall + call;
      all.startMicros[firstWait + wait] = waits.startMicros[wait] + shift;
    });
    all.stack.set(waits.stack, firstWait);
    all.durationMicros.set(waits.durationMicros, firstWait);
    firstWait += waits.call.length;
    firstCall += calls.name.length;
  }
  return all;
}

/** A stream that was not rotated counts as a series of one part. */
export class SeriesWaits {
  static readonly #known = new WeakMap<readonly Stream[], SeriesWaits>();
  readonly #previous = new Map<Stream, Stream>();
  readonly #series = new Map<Stream, Stream[]>();
  readonly #overtakenAt = new Map<Stream, Float64Array>();

  static of(streams: readonly Stream[]): SeriesWaits {
    const waits = SeriesWaits.#known.get(streams) ?? new SeriesWaits(streams);
    SeriesWaits.#known.set(streams, waits);
    return waits;
  }

  private constructor(streams: readonly Stream[]) {
    for (const parts of seriesOf(streams)) {
      parts.forEach((part, at) => {
        this.#series.set(part, parts);
        if (at > 0 && isNextPart(parts[at - 1], part)) this.#previous.set(part, parts[at - 1]);
      });
    }
  }

  /**
   * Cuts a stretch of time into one piece for each part, the latest first. The last piece starts below 0 if the part
   * before it was not read.
   */
  piecesOf(stream: Stream, startMicros: number, endMicros: number): Piece[] {
    const pieces: Piece[] = [];
    for (let earlier; startMicros < 0 && (earlier = this.#previous.get(stream)); stream = earlier) {
      if (endMicros > 0) pieces.push({ stream, startMicros: 0, endMicros });
      const shift = microsBetween(earlier, stream);
      startMicros += shift;
      endMicros = endMicros > 0 ? Infinity : endMicros + shift;
    }
    return [...pieces, { stream, startMicros, endMicros }];
  }

  /** `overtakenAt` for the stream's waits, allowing for waits in the other parts of its series. */
  overtakenAt(stream: Stream): Float64Array {
    if (!this.#overtakenAt.has(stream)) {
      const parts = this.#series.get(stream)!;
      const all = overtakenAt(
        parts.length === 1 && stream.tracked ? stream.tracked.waits : waitsOfAll(parts),
      );
      let next = 0;
      for (const part of parts) {
        const shift = microsBetween(parts[0], part);
        const own = all.subarray(next, (next += part.tracked?.waits.call.length ?? 0));
        this.#overtakenAt.set(part, shift === 0 ? own : own.map((micros) => micros - shift));
      }
    }
    return this.#overtakenAt.get(stream)!;
  }
}
