import { performance } from 'node:perf_hooks';
import { causeOf } from '../../base/messages';
import { SampleKind } from '../../profile/records';
import { MemoryWriter } from '../../wire/memory-writer';
import type { StreamWriter } from '../../wire/stream-writer';
import { LARGEST_HEAP_TO_COLLECT } from '../engine';
import type { HeapReading, HeapSampler } from './heap-sampler';
import type { Transcriber } from './transcriber';

const FIRST_GAP_MILLIS = 1000;
const LONGEST_GAP_MILLIS = 60_000;

/** Writes readings of V8's heap sampler to a stream. An object is born at the first reading that has it. */
export class HeapRecorder {
  readonly #memory: MemoryWriter;
  readonly #startedAt = performance.now();
  /** The number in the stream of each sample that the last reading had, by V8's ordinal. */
  #alive = new Map<number, number>();
  #dueMillis = FIRST_GAP_MILLIS;
  #hasEnded = false;

  constructor(
    private readonly sampler: HeapSampler,
    private readonly writer: StreamWriter,
    private readonly transcriber: Transcriber,
  ) {
    this.#memory = new MemoryWriter(writer);
  }

  /** A reading stops the program for a full collection. So those made unasked grow rare, and end in a large heap. */
  readIfDue(): void {
    const millis = this.#micros() / 1000;
    if (millis < this.#dueMillis) return;
    this.#dueMillis = millis + Math.min(millis, LONGEST_GAP_MILLIS);
    if (process.memoryUsage().heapUsed <= LARGEST_HEAP_TO_COLLECT) this.read();
  }

  read(): void {
    if (this.#hasEnded) return;
    const beganMicros = this.#micros();
    try {
      const reading = this.sampler.read();
      if (!reading) throw new Error("another tool stopped V8's one heap sampler");
      this.#write(reading, beganMicros);
    } catch (error) {
      this.#hasEnded = true;
      this.writer.notice(beganMicros, `Allocations are as of an earlier reading, if any: ${causeOf(error)}.`);
    }
  }

  stop(): void {
    this.read();
    this.#hasEnded = true;
    this.sampler.stop();
  }

  #write({ nodes, samples }: HeapReading, beganMicros: number): void {
    const leafOf = this.transcriber.leavesOf(nodes, true);
    const alive = new Map<number, number>();
    for (const { ordinal, nodeId, size } of samples) {
      const { kind, stack } = leafOf(nodeId);
      // A sample that V8 took while it built the tree is in no node.
      if (kind === SampleKind.own || kind === SampleKind.missed) continue;
      const birth = { bornMicros: beganMicros - 1, size, objects: 0, stack };
      alive.set(ordinal, this.#alive.get(ordinal) ?? this.#memory.allocation(birth));
    }
    for (const [ordinal, number] of this.#alive)
      if (!alive.has(ordinal)) this.#memory.death(number, beganMicros);
    this.#alive = alive;
    const { heapUsed: heapBytes, external: externalBytes, rss: residentBytes } = process.memoryUsage();
    this.#memory.collection({
      beganMicros,
      endedMicros: beganMicros,
      heapBytes,
      externalBytes,
      residentBytes,
    });
  }

  #micros(): number {
    return Math.round(1000 * (performance.now() - this.#startedAt));
  }
}
