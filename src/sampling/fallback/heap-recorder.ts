import { performance } from 'node:perf_hooks';
import { causeOf } from '../../base/messages';
import type { FullCollection } from '../../profile/memory';
import { SampleKind } from '../../profile/records';
import { MemoryWriter } from '../../wire/memory-writer';
import type { StreamWriter } from '../../wire/stream-writer';
import { LARGEST_HEAP_TO_COLLECT } from '../engine';
import type { HeapReading, HeapSampler } from './heap-sampler';
import type { Transcriber } from './transcriber';

const FIRST_GAP_MILLIS = 1000;
const LONGEST_GAP_MILLIS = 60_000;

type HeapSize = Omit<FullCollection, 'beganMicros' | 'endedMicros'>;

/** A sampled object that the last reading had. */
interface Birth {
  /** Its number in the stream, which it keeps in later parts. */
  readonly number: number;
  /** On the clock of `performance.now`, as are all times here that are in milliseconds. */
  readonly bornAt: number;
  readonly size: number;
}

/** Writes readings of V8's heap sampler to a stream. An object is born at the first reading that has it. */
export class HeapRecorder {
  readonly #startedAt = performance.now();
  #stream!: { writer: StreamWriter; memory: MemoryWriter; transcriber: Transcriber; beganAt: number };
  /** By V8's ordinal. */
  #alive = new Map<number, Birth>();
  #births = 0;
  #last: { readonly reading: HeapReading; readonly at: number; readonly heap: HeapSize } | undefined;
  #dueMillis = FIRST_GAP_MILLIS;
  #hasEnded = false;

  constructor(private readonly sampler: HeapSampler) {}

  /** Sets the stream to write to. A later part of a series begins with what is still alive. */
  writeTo(writer: StreamWriter, transcriber: Transcriber, beganAt: number): void {
    const memory = new MemoryWriter(writer);
    this.#stream = { writer, memory, transcriber, beganAt };
    if (!this.#last) return;
    const { reading, at, heap } = this.#last;
    const leafOf = transcriber.leavesOf(reading.nodes, true);
    const carried = reading.samples.flatMap(({ ordinal, nodeId }) => {
      const birth = this.#alive.get(ordinal);
      return birth ? { ...birth, stack: leafOf(nodeId).stack } : [];
    });
    for (const { number, bornAt, size, stack } of carried.sort((a, b) => a.number - b.number))
      memory.allocation({
        number,
        bornMicros: this.#micros(bornAt) - 1,
        size,
        objects: 0,
        stack,
        carried: true,
      });
    this.#writeCollection(at, heap);
  }

  /** A reading stops the program for a full collection. So those made unasked grow rare, and end in a large heap. */
  readIfDue(): void {
    const millis = performance.now() - this.#startedAt;
    if (millis < this.#dueMillis) return;
    this.#dueMillis = millis + Math.min(millis, LONGEST_GAP_MILLIS);
    if (process.memoryUsage().heapUsed <= LARGEST_HEAP_TO_COLLECT) this.read();
  }

  read(): void {
    if (this.#hasEnded) return;
    const at = performance.now();
    try {
      const reading = this.sampler.read();
      if (!reading) throw new Error("another tool stopped V8's one heap sampler");
      this.#write(reading, at);
    } catch (error) {
      this.#hasEnded = true;
      this.#stream.writer.notice(
        this.#micros(at),
        `Allocations are as of an earlier reading, if any: ${causeOf(error)}.`,
      );
    }
  }

  stop(): void {
    this.read();
    this.#hasEnded = true;
    this.sampler.stop();
  }

  #write(reading: HeapReading, at: number): void {
    const { memory, transcriber } = this.#stream;
    const micros = this.#micros(at);
    const leafOf = transcriber.leavesOf(reading.nodes, true);
    const alive = new Map<number, Birth>();
    for (const { ordinal, nodeId, size } of reading.samples) {
      const { kind, stack } = leafOf(nodeId);
      // A sample that V8 took while it built the tree is in no node.
      if (kind === SampleKind.own || kind === SampleKind.missed) continue;
      let birth = this.#alive.get(ordinal);
      if (!birth) {
        birth = { number: ++this.#births, bornAt: at, size };
        memory.allocation({ number: birth.number, bornMicros: micros - 1, size, objects: 0, stack });
      }
      alive.set(ordinal, birth);
    }
    for (const [ordinal, { number }] of this.#alive) if (!alive.has(ordinal)) memory.death(number, micros);
    this.#alive = alive;
    const { heapUsed: heapBytes, external: externalBytes, rss: residentBytes } = process.memoryUsage();
    this.#last = { reading, at, heap: { heapBytes, externalBytes, residentBytes } };
    this.#writeCollection(at, this.#last.heap);
  }

  #writeCollection(at: number, heap: HeapSize): void {
    const micros = this.#micros(at);
    this.#stream.memory.collection({ beganMicros: micros, endedMicros: micros, ...heap });
  }

  /** As a time in the stream. */
  #micros(at: number): number {
    return Math.round(1000 * (at - this.#stream.beganAt));
  }
}
