import { Merger } from '../formats/read/merger';
import type { ProfileData } from '../profile/model';
import { CHUNK_HEADER_BYTES, ChunkField } from '../wire/chunk';

interface HeldStream {
  readonly id: string;
  readonly payloads: Buffer[];
  readonly capture: { readonly isOver: boolean };
  lastHeard: number;
  isMerged: boolean;
}

/** Holds the streams that `top` has received, for as long as its window can include them. */
export class RecentStreams {
  readonly #streams = new Map<string, HeldStream>();
  /** Kept from one reading to the next, as it holds the scripts that have been parsed. */
  #merger = new Merger();

  constructor(private readonly keepMillis: number) {}

  add(chunk: Buffer, capture: HeldStream['capture'], now = performance.now()): void {
    const id = chunk.toString('hex', ChunkField.streamId, ChunkField.number);
    const stream = this.#streams.get(id) ?? { id, payloads: [], capture, lastHeard: now, isMerged: false };
    this.#streams.set(id, Object.assign(stream, { lastHeard: now, isMerged: false }));
    stream.payloads.push(chunk.subarray(CHUNK_HEADER_BYTES));
  }

  read(now = performance.now()): ProfileData {
    this.#forget(now);
    const streams = [...this.#streams.values()].filter(({ isMerged }) => !isMerged);
    this.#merger.add({ input: 'The capture', streams, tornBytes: 0 });
    for (const stream of streams) stream.isMerged = true;
    return this.#merger.finish();
  }

  /**
   * Drops old streams. That forces all the others to be merged again, so it is done seldom: only once some stream is
   * twice as old as it need be. Then every stream that is too old goes.
   */
  #forget(now: number): void {
    const olderThan = (millis: number) =>
      [...this.#streams.values()].filter(
        ({ capture, lastHeard }) => capture.isOver && now - lastHeard > millis,
      );
    if (olderThan(2 * this.keepMillis).length === 0) return;
    for (const { id } of olderThan(this.keepMillis)) this.#streams.delete(id);
    for (const stream of this.#streams.values()) stream.isMerged = false;
    this.#merger = new Merger();
  }
}
