// Decodes a stream's records of allocations and collections.
import { countUpTo } from '../../base/search';
import {
  type Allocations,
  chanceOfSampling,
  type FullCollection,
  type HolderStep,
} from '../../profile/memory';
import { NONE } from '../../profile/model';
import { AllocationFlag, RecordType } from '../../profile/records';
import type { AllocationRecord } from '../../wire/memory-writer';
import { checkCount, damaged, tooNew } from '../refusals';
import type { ByteReader } from './byte-reader';
import { readHolders } from './holders-decoder';

const FIRST_UNKNOWN_FLAGS = 2 * AllocationFlag.isSum;
const OFF_HEAP_TYPE = '(buffer)';

export class DecodedMemory {
  readonly collections: FullCollection[] = [];
  readonly #types: string[] = [];
  /** By the allocation's number. */
  #holders: Map<number, HolderStep> | undefined;
  readonly #rows = {
    number: [] as number[],
    bornMicros: [] as number[],
    diedMicros: [] as number[],
    flags: [] as number[],
    size: [] as number[],
    objects: [] as number[],
    stack: [] as number[],
    type: [] as number[],
    context: [] as number[],
    labelSet: [] as number[],
  };

  constructor(private readonly input: string) {}

  /** Returns false for a record of another kind. `stacks` and `labelSets` are how many have been defined so far. */
  read(type: number, body: ByteReader, stacks: number, labelSets: number): boolean {
    switch (type) {
      case RecordType.collection:
        this.collections.push({
          beganMicros: body.int(),
          endedMicros: body.int(),
          heapBytes: body.uint(),
          externalBytes: body.uint(),
          residentBytes: body.uint() || null,
        });
        return true;
      case RecordType.typeName:
        checkCount(this.input, 'types', this.#types.push(body.text()));
        return true;
      case RecordType.allocations:
        this.#readBirths(body, stacks, labelSets);
        return true;
      case RecordType.types:
        for (let number = 0; body.remaining > 0;)
          this.#rows.type[this.#rowOf((number += body.int()))] = body.id('type', this.#types.length) - 1;
        return true;
      case RecordType.deaths:
        for (let number = 0, time = 0; body.remaining > 0;)
          this.#rows.diedMicros[this.#rowOf((number += body.int()))] = time += body.int();
        return true;
      case RecordType.holders:
        this.#holders = readHolders(this.input, body);
        return true;
      default:
        return false;
    }
  }

  /**
   * The allocations, given the gap in the stream's description. Their stacks are the stream's own ids minus one, and
   * their label sets its own ids. The merger renumbers both.
   */
  allocationsAt(gap: number | undefined): Allocations | undefined {
    const { number, bornMicros, diedMicros, flags, size, objects, stack, type, context, labelSet } =
      this.#rows;
    if (gap === undefined) {
      if (number.length > 0) throw damaged(this.input, 'a stream has allocations but no "memoryGap"');
      return undefined;
    }
    const flagged = (flag: number) => new Uint8Array(flags.map((all) => Number((all & flag) !== 0)));
    const scale = size.map((bytes, row) =>
      flags[row] & AllocationFlag.isSum ? 1 : 1 / chanceOfSampling(bytes, gap),
    );
    const offHeap = flagged(AllocationFlag.offHeap);
    const rows = {
      number: new Float64Array(number),
      bornMicros: new Float64Array(bornMicros),
      diedMicros: new Float64Array(diedMicros),
      bytes: new Float64Array(size).map((bytes, row) => bytes * scale[row]),
      objects: new Float64Array(objects).map((count, row) => count * scale[row]),
      stack: new Int32Array(stack),
      type: new Int32Array(type).map((known, row) => (offHeap[row] ? this.#types.length : known)),
      offHeap,
      carried: flagged(AllocationFlag.carried),
      context: new Uint32Array(context),
      labelSet: new Uint32Array(labelSet),
    };
    const holders = this.#holdersByRow();
    return { gap, rows, types: [...this.#types, OFF_HEAP_TYPE], ...(holders && { holders }) };
  }

  /** The record may name allocations that only another recording of the thread kept. */
  #holdersByRow(): Map<number, HolderStep> | undefined {
    if (!this.#holders) return undefined;
    const byRow = new Map<number, HolderStep>();
    for (const [row, number] of this.#rows.number.entries()) {
      const path = this.#holders.get(number);
      if (path) byRow.set(row, path);
    }
    return byRow;
  }

  /** The allocations as they were written, for writing them again. */
  *records(): Generator<AllocationRecord> {
    const rows = this.#rows;
    for (const [row, flags] of rows.flags.entries()) {
      yield {
        number: rows.number[row],
        bornMicros: rows.bornMicros[row],
        diedMicros: rows.diedMicros[row] < Infinity ? rows.diedMicros[row] : undefined,
        size: rows.size[row],
        objects: flags & AllocationFlag.isSum ? rows.objects[row] : undefined,
        stack: rows.stack[row] + 1,
        type: rows.type[row] === NONE ? undefined : this.#types[rows.type[row]],
        offHeap: (flags & AllocationFlag.offHeap) !== 0,
        carried: (flags & AllocationFlag.carried) !== 0,
        context: rows.context[row],
        labelSet: rows.labelSet[row],
      };
    }
  }

  #readBirths(body: ByteReader, stacks: number, labelSets: number): void {
    const rows = this.#rows;
    for (let number = 0, time = 0; body.remaining > 0;) {
      number += body.int();
      if (number <= (rows.number.at(-1) ?? 0)) throw damaged(this.input, 'its allocations are out of order');
      checkCount(
        this.input,
        'allocations',
        rows.number.push(number),
        'Record for less time, or raise --memory-every.',
      );
      rows.bornMicros.push((time += body.int()));
      const [flags, size] = [body.uint(), body.uint()];
      if (flags >= FIRST_UNKNOWN_FLAGS)
        throw tooNew(this.input, `it holds an allocation of an unknown sort (${flags})`);
      rows.stack.push(body.optionalId('stack', stacks) - 1);
      rows.context.push(flags & AllocationFlag.hasContext ? body.uint() : 0);
      rows.labelSet.push(flags & AllocationFlag.hasLabels ? body.optionalId('label set', labelSets) : 0);
      const objects = flags & AllocationFlag.isSum ? body.uint() : 1;
      if (size === 0) throw damaged(this.input, 'an allocation is empty');
      rows.flags.push(flags);
      rows.size.push(size);
      rows.objects.push(objects);
      rows.diedMicros.push(Infinity);
      rows.type.push(NONE);
    }
  }

  #rowOf(wanted: number): number {
    const { number } = this.#rows;
    // Most objects die young, and numbers seldom skip, so counting back from the last row nearly always finds it.
    const guess = number.length - 1 - (number[number.length - 1] - wanted);
    if (number[guess] === wanted) return guess;
    const row = countUpTo(number, wanted) - 1;
    if (number[row] === wanted) return row;
    throw damaged(this.input, `a record refers to allocation ${wanted}, which is not defined`);
  }
}
