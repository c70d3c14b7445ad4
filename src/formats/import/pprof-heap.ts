// Imports a pprof file of memory, with the columns that Go, Datadog and Pyroscope write.
import type { MemoryMetric } from '../../profile/memory';
import { HEAP_COLUMNS, TYPE_LABEL } from '../export/pprof-heap';
import { ImportedHeap } from './imported-heap';
import { noteOnlyStarts, pprofStacks } from './pprof-stacks';
import { type PprofTables, signed } from './pprof-tables';

interface HeapColumn {
  readonly metric: MemoryMetric;
  /** These two are indexes of sample types. `objects` is -1 if there is none. */
  readonly bytes: number;
  readonly objects: number;
}

const NAMES = [
  { metric: 'retained', ...HEAP_COLUMNS.retained },
  { metric: 'retained', objects: 'objects', bytes: 'space' },
  { metric: 'allocated', ...HEAP_COLUMNS.allocated },
] as const;

/** The file's default comes first. Empty for a file that has time, or has none of the known columns. */
export function heapColumnsOf(tables: PprofTables): HeapColumn[] {
  const { types, profile } = tables;
  if (profile.sampleType.some((type) => tables.microsPer(type))) return [];
  const columns = new Map<MemoryMetric, HeapColumn>();
  for (const { metric, ...names } of NAMES) {
    const [bytes, objects] = [types.indexOf(names.bytes), types.indexOf(names.objects)];
    if (bytes >= 0 && tables.text(profile.sampleType[bytes].unit) === 'bytes' && !columns.has(metric))
      columns.set(metric, { metric, bytes, objects });
  }
  const found = [...columns.values()];
  return tables.text(profile.defaultSampleType).startsWith('alloc_') ? found.reverse() : found;
}

export function writeHeapColumns(tables: PprofTables, columns: readonly HeapColumn[]): Uint8Array {
  const { profile, input } = tables;
  const heap = new ImportedHeap(input, {
    format: 'pprof',
    metrics: columns.map(({ metric }) => metric),
    gap: tables.text(profile.periodType?.unit ?? 0) === 'bytes' ? signed(profile.period) : undefined,
    startedAt: tables.startedAt,
  });
  noteOnlyStarts(tables, heap.stream);
  const values = columns.map(({ metric, bytes, objects }) => ({
    metric,
    bytes: tables.values(bytes),
    objects: objects < 0 ? undefined : tables.values(objects),
  }));
  for (const [row, { stack }] of pprofStacks(tables, heap.stream)) {
    const label = profile.sample[row].label.find(({ key }) => tables.text(key) === TYPE_LABEL);
    const type = label && tables.text(label.str);
    for (const { metric, bytes, objects } of values)
      heap.add(metric, { stack, type, bytes: bytes[row], objects: objects?.[row] });
  }
  return heap.stream.finish(tables.durationMicros);
}
