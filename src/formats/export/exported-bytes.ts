// What the exporters read of a profile of memory, whose streams have their allocations in the place of samples.
import type { MemoryMetric } from '../../profile/memory';
import { bytesAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { lacks } from '../../profile/unknowns';
import type { Exported } from './exported';

export interface ByteTotal {
  readonly stack: number;
  /** A number from `Exported.tags`. */
  readonly tags: number;
  readonly type: string | undefined;
  /** Whole numbers. Rounding carries over, so their sums stay right. */
  bytes: number;
  objects: number;
  /** How many sampled allocations they come from. */
  samples: number;
}

interface Grouping {
  readonly byTags?: boolean;
  readonly byType?: boolean;
}

/** Equal for totals of the same stack, labels and type. */
export function keyOf({ stack, tags, type }: Pick<ByteTotal, 'stack' | 'tags' | 'type'>): string {
  return `${stack} ${tags} ${type ?? ''}`;
}

/** The total of each distinct stack in the streams. By default, labels and types are not told apart. */
export function byteTotals(
  exported: Exported,
  streams: readonly Stream[],
  { byTags, byType }: Grouping = {},
): ByteTotal[] {
  const totals = new Map<string, ByteTotal>();
  for (const stream of streams) {
    const { rows, types } = stream.allocations!;
    const bytes = bytesAt(stream.rate);
    stream.samples.allocation!.forEach((allocation, row) => {
      if (!exported.counts(stream, row)) return;
      const stack = exported.stackOf(stream, row);
      const tags = byTags ? exported.tags.of(stream, row) : 0;
      const type = byType && rows.type[allocation] !== NONE ? types[rows.type[allocation]] : undefined;
      const key = keyOf({ stack, tags, type });
      if (!totals.has(key)) totals.set(key, { stack, tags, type, bytes: 0, objects: 0, samples: 0 });
      const total = totals.get(key)!;
      total.bytes += bytes.amountOf(stream.samples.weight[row]);
      total.objects += rows.objects[allocation];
      total.samples++;
    });
  }
  for (const column of ['bytes', 'objects'] as const) {
    let running = 0;
    for (const total of totals.values()) {
      const before = Math.round(running);
      total[column] = Math.round((running += total[column])) - before;
    }
  }
  return [...totals.values()];
}

/** Whether the number of objects is known. V8's sampler mostly gives only bytes. */
export function countsObjects(streams: readonly Stream[]): boolean {
  return streams.every(({ allocations }) =>
    allocations!.rows.objects.every((objects, row) => objects > 0 || allocations!.rows.bytes[row] === 0),
  );
}

/** The largest mean gap between the streams' samples, in bytes. Undefined if an import did not tell it. */
export function gapOf(streams: readonly Stream[]): number | undefined {
  if (lacks(streams, 'counts')) return undefined;
  return streams.reduce((largest, { allocations }) => Math.max(largest, allocations!.gap), 1);
}

/** The `profiler` member of a JSON format, which tells our importer what the bytes are. */
export function bytesNote(streams: readonly Stream[]): { metric?: MemoryMetric; gap?: number } {
  return { metric: streams[0].metric, gap: gapOf(streams) };
}
