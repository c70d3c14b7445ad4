// Sampled allocations, and the collections that decide which of them are still alive.

export const MEMORY_METRICS = ['allocated', 'retained'] as const;
export const METRICS = ['time', 'allocated', 'retained'] as const;
export type MetricName = (typeof METRICS)[number];
export type MemoryMetric = Exclude<MetricName, 'time'>;

/** Undefined for time, which is the default. */
export function memoryMetricOf({ metric }: { readonly metric?: MetricName }): MemoryMetric | undefined {
  return metric === 'time' ? undefined : metric;
}

/** One row for each sampled allocation. Times are since the stream began. */
export interface AllocationTable {
  /** Rises from row to row. An allocation keeps its number in every part of a series. */
  readonly number: Float64Array;
  readonly bornMicros: Float64Array;
  /** When its death was seen, which is at a collection. Infinity if that was not seen in this stream. */
  readonly diedMicros: Float64Array;
  /** The bytes and objects that the row stands for, with those that were not sampled. 0 for the profiler's own. */
  readonly bytes: Float64Array;
  /** Also 0 where V8's own sampler gave only bytes. */
  readonly objects: Float64Array;
  readonly stack: Int32Array;
  /** A row of `Allocations.types`, or NONE if the recording ended before the type was known. */
  readonly type: Int32Array;
  /** 1 for the memory behind an ArrayBuffer, which is outside V8's heap. */
  readonly offHeap: Uint8Array;
  /** 1 if it was born in an earlier part of the series, and was alive when this part began. */
  readonly carried: Uint8Array;
  /** As in `SampleTable`. */
  readonly context: Uint32Array;
  readonly labelSet: Uint32Array;
  /** A row of the stream's `spans`. Absent if it has none. */
  readonly span?: Uint32Array;
}

export interface Allocations {
  /** The mean bytes between samples. */
  readonly gap: number;
  readonly rows: AllocationTable;
  /** Each is a constructor's name, or a kind in brackets such as "(string)". */
  readonly types: readonly string[];
  /** By row: the last step of the path to it, for some that are alive. Absent unless holders were searched for. */
  readonly holders?: ReadonlyMap<number, HolderStep>;
}

/** In the order of their numbers in the format, where docs/internals/format.md describes each. */
export const STEP_KINDS = [
  'handle',
  'global',
  'variable',
  'local',
  'property',
  'element',
  'key',
  'value',
  'member',
  'weakMapValue',
  'reaction',
  'omitted',
  'bound',
] as const;

/** One reference on the way from a root to an object. Texts that do not apply are empty. */
export interface HolderStep {
  readonly before: HolderStep | undefined;
  readonly kind: (typeof STEP_KINDS)[number];
  readonly name: string;
  /** The path of a variable's script, or else its name. */
  readonly file: string;
  /** Of the object that the step leads to. */
  readonly type: string;
  /** If this is not 0, the run of this many steps that ends here is taken `times` times. 3 stands for more too. */
  readonly run: number;
  readonly times: number;
}

/** A collection of the whole heap. Times are since the stream began. */
export interface FullCollection {
  /** When marking began. Only an object that was born before then is shown to be alive by surviving. */
  readonly beganMicros: number;
  readonly endedMicros: number;
  readonly heapBytes: number;
  /** What objects hold outside the heap, as V8 counts it. It can include Buffers that this collection found dead. */
  readonly externalBytes: number;
  /** Of the whole process. Null unless allocations were being sampled. */
  readonly residentBytes: number | null;
}

/** The chance that an allocation of this size is sampled. */
export function chanceOfSampling(size: number, gap: number): number {
  return -Math.expm1(-size / gap);
}

/**
 * The variance of a row's bytes, in bytes squared. It is about `gap` times the bytes for small objects. It falls to 0
 * for objects much larger than the gap, as those are always sampled.
 */
export function varianceOf({ rows, gap }: Allocations, row: number): number {
  if (rows.objects[row] === 0) return rows.bytes[row] * gap;
  const size = rows.bytes[row] / rows.objects[row];
  return (rows.bytes[row] * size) / Math.expm1(size / gap);
}

/** The sentence for a recording that was asked to sample allocations and could not. */
export function notSampled(reason: string): string {
  return `Allocations are not sampled: ${reason}.`;
}
