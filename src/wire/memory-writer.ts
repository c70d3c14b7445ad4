import type { FullCollection } from '../profile/memory';
import { AllocationFlag, RecordType } from '../profile/records';
import { ByteWriter } from './byte-writer';
import type { StreamWriter } from './stream-writer';

export interface AllocationRecord {
  /** Above that of the allocation before, and by default the next. A carried allocation keeps its number. */
  readonly number?: number;
  readonly bornMicros: number;
  readonly diedMicros?: number;
  readonly size: number;
  /** Makes it a sum: an estimate for so many objects, or 0 if unknown, whose `size` a reader does not scale. */
  readonly objects?: number;
  readonly stack: number;
  readonly type?: string;
  readonly offHeap?: boolean;
  readonly carried?: boolean;
  readonly context?: number;
  readonly labelSet?: number;
}

/** Adds allocations and collections to a stream. Its description needs `memoryGap` if it gets any allocation. */
export class MemoryWriter {
  readonly #body = new ByteWriter();
  readonly #typeIds = new Map<string, number>();
  #lastNumber = 0;

  constructor(private readonly stream: StreamWriter) {}

  collection(collection: FullCollection): void {
    this.#body.int(Math.round(collection.beganMicros)).int(Math.round(collection.endedMicros));
    this.#body.uint(collection.heapBytes).uint(collection.externalBytes);
    this.#record(RecordType.collection, this.#body.uint(collection.residentBytes ?? 0));
  }

  /** Returns the allocation's number. */
  allocation(allocation: AllocationRecord): number {
    const { number = this.#lastNumber + 1, context, labelSet, objects, type, diedMicros } = allocation;
    const flags =
      (allocation.offHeap ? AllocationFlag.offHeap : 0) +
      (allocation.carried ? AllocationFlag.carried : 0) +
      (context ? AllocationFlag.hasContext : 0) +
      (labelSet ? AllocationFlag.hasLabels : 0) +
      (objects !== undefined ? AllocationFlag.isSum : 0);
    // A record refers only backwards, so its stack must be written first.
    this.stream.recordBatches();
    this.#body.int(number).int(Math.round(allocation.bornMicros));
    this.#body.uint(flags).uint(allocation.size).uint(allocation.stack);
    for (const optional of [context, labelSet]) if (optional) this.#body.uint(optional);
    if (objects !== undefined) this.#body.uint(objects);
    this.#record(RecordType.allocations, this.#body);
    if (type !== undefined) {
      const typeId = this.#typeId(type);
      this.#record(RecordType.types, this.#body.int(number).uint(typeId));
    }
    if (diedMicros !== undefined) this.death(number, diedMicros);
    return (this.#lastNumber = number);
  }

  death(number: number, timeMicros: number): void {
    this.#record(RecordType.deaths, this.#body.int(number).int(Math.round(timeMicros)));
  }

  #typeId(name: string): number {
    if (!this.#typeIds.has(name)) {
      this.#typeIds.set(name, this.#typeIds.size + 1);
      this.#record(RecordType.typeName, this.#body.text(name));
    }
    return this.#typeIds.get(name)!;
  }

  #record(type: number, body: ByteWriter): void {
    this.stream.copy(type, body.take());
  }
}
