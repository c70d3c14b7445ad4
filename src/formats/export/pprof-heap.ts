// Memory in pprof, under the names that Go gives it.
import type { MemoryMetric } from '../../profile/memory';

export type PprofType = readonly [name: string, unit: string];

export const HEAP_COLUMNS = {
  allocated: { objects: 'alloc_objects', bytes: 'alloc_space' },
  retained: { objects: 'inuse_objects', bytes: 'inuse_space' },
} as const;

/** The label that holds a constructor's name, or a kind such as "(string)". */
export const TYPE_LABEL = 'object_type';
export const HEAP_PERIOD_TYPE: PprofType = ['space', 'bytes'];

/** A metric's sample types. Its count of objects comes first, if that is known. */
export function heapTypes(metric: MemoryMetric, hasObjects: boolean): PprofType[] {
  const { objects, bytes } = HEAP_COLUMNS[metric];
  const space: PprofType = [bytes, 'bytes'];
  return hasObjects ? [[objects, 'count'], space] : [space];
}

/** The values of a sample, in the order of `heapTypes`. */
export function heapValues(
  { objects, bytes }: { objects: number; bytes: number },
  hasObjects: boolean,
): number[] {
  return hasObjects ? [objects, bytes] : [bytes];
}
