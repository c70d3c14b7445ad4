// A stream's allocations in columns of small whole numbers, which pack well. Nothing is lost.
import type { Allocations, AllocationTable } from '../profile/memory';

type PackedAsTheyAre = Omit<AllocationTable, 'diedMicros' | 'bytes' | 'objects'>;

export interface FlatAllocations extends Omit<Allocations, 'rows'> {
  readonly rows: PackedAsTheyAre & {
    readonly isAlive: Uint8Array;
    /** A living object repeats the time of the row before, as neighbours mostly die in the same collection. */
    readonly diedMicros: Float64Array;
    /** A row of `weights`. */
    readonly weight: Int32Array;
  };
  /** Each distinct pair once. They follow from an object's size, and few sizes are common. */
  readonly weights: Pick<AllocationTable, 'bytes' | 'objects'>;
}

export function flatAllocations(allocations: Allocations): FlatAllocations {
  const { diedMicros, bytes, objects, ...rest } = allocations.rows;
  const weightOfKey = new Map<string, number>();
  const firstRows: number[] = [];
  const weight = Int32Array.from(bytes, (amount, row) => {
    const key = `${amount} ${objects[row]}`;
    if (!weightOfKey.has(key)) weightOfKey.set(key, firstRows.push(row) - 1);
    return weightOfKey.get(key)!;
  });
  const distinct = (column: Float64Array) => Float64Array.from(firstRows, (row) => column[row]);
  let lastDeath = 0;
  return {
    ...allocations,
    rows: {
      ...rest,
      isAlive: Uint8Array.from(diedMicros, (died) => Number(died === Infinity)),
      diedMicros: diedMicros.map((died) => (died === Infinity ? lastDeath : (lastDeath = died))),
      weight,
    },
    weights: { bytes: distinct(bytes), objects: distinct(objects) },
  };
}

export function restoredAllocations({ rows, weights, ...others }: FlatAllocations): Allocations {
  const { isAlive, diedMicros, weight, ...rest } = rows;
  const ofEachRow = (distinct: Float64Array) => new Float64Array(weight).map((one) => distinct[one]);
  return {
    ...others,
    rows: {
      ...rest,
      diedMicros: diedMicros.map((died, row) => (isAlive[row] ? Infinity : died)),
      bytes: ofEachRow(weights.bytes),
      objects: ofEachRow(weights.objects),
    },
  };
}
