// What one part tells Pyroscope: its time on each clock, and its memory as Go's profile names it.
import { onMetric } from '../../analysis/select/on-metric';
import { isCounted } from '../../analysis/select/tally';
import { PairTable } from '../../base/pair-table';
import { type ByteTotal, byteTotals, countsObjects, gapOf } from '../../formats/export/exported-bytes';
import { nanos } from '../../formats/export/pprof';
import { HEAP_PERIOD_TYPE, heapTypes, heapValues, type PprofType } from '../../formats/export/pprof-heap';
import type { MemoryMetric } from '../../profile/memory';
import { timeAt } from '../../profile/metric';
import type { Clock, Stream } from '../../profile/model';
import { canCount } from '../../profile/stream-metrics';
import type { Entries, Entry } from './entries';

/** Pyroscope files a profile under `wall` if any of its types has that name, so each clock needs its own request. */
export const CLOCKS = ['wall', 'cpu'] as const;

/** The content of one request. */
export interface PieceProfile {
  readonly types: readonly PprofType[];
  readonly periodType: PprofType;
  readonly period: number | bigint;
  readonly entries: readonly (Entry & { readonly values: readonly (number | bigint)[] })[];
}

export interface Piece {
  readonly samples: number;
  /** A piece of time has one for each clock, and a piece of memory has one. */
  readonly profiles: readonly PieceProfile[];
}

const sumOf = <Key extends string>(items: readonly Record<Key, number>[], key: Key) =>
  items.reduce((sum, item) => sum + item[key], 0);

/** The busy samples, from `firstRow` on. */
export function timePieces(named: Entries, firstRow: number): Piece[] {
  const [stream] = named.exported.data.streams;
  const { weight } = stream.samples;
  const keys = new PairTable();
  const entries: (Entry & Record<Clock, number>)[] = [];
  for (let row = firstRow; row < weight.length; row++) {
    if (!isCounted(stream, row, 'wall')) continue;
    const stack = named.exported.stackOf(stream, row);
    const tags = named.exported.tags.of(stream, row);
    const entry = (entries[keys.intern(stack, tags)] ??= { stack, tags, wall: 0, cpu: 0 });
    entry.wall += weight[row];
    if (isCounted(stream, row, 'cpu')) entry.cpu += weight[row];
  }
  const micros = timeAt(stream.rate, 'µs');
  return named.grouped(entries).map((group) => ({
    samples: sumOf(group, 'wall'),
    profiles: CLOCKS.map((clock) => ({
      types: [
        ['samples', 'count'],
        [clock, 'nanoseconds'],
      ],
      periodType: [clock, 'nanoseconds'],
      period: nanos(micros.amountOf(1)),
      entries: group
        .filter((entry) => entry[clock] > 0)
        .map(({ stack, tags, [clock]: samples }) => ({
          stack,
          tags,
          values: [samples, nanos(micros.amountOf(samples))],
        })),
    })),
  }));
}

/** The part's allocations from the row `first` on, as samples of a metric. Undefined if it did not measure that. */
function counting({ exported: { data } }: Entries, metric: MemoryMetric, first: number): Stream | undefined {
  if (!canCount(data.streams[0], metric)) return undefined;
  // Whether a part seems to be still growing depends on the time of day, and a repeated request must not.
  const [stream] = onMetric(data, [{ ...data.streams[0], inProgress: false }], metric);
  const { weight, allocation } = stream.samples;
  const unsent = new Float64Array(weight).map((one, row) => (allocation![row] >= first ? one : 0));
  return { ...stream, samples: { ...stream.samples, weight: unsent } };
}

function memoryPiece(stream: Stream, totals: readonly ByteTotal[]): Piece {
  const hasObjects = countsObjects([stream]);
  const entries = totals.map((total) => ({ ...total, values: heapValues(total, hasObjects) }));
  const types = heapTypes(stream.metric!, hasObjects);
  const profile = { types, periodType: HEAP_PERIOD_TYPE, period: gapOf([stream]) ?? 0, entries };
  return { samples: sumOf(totals, 'samples'), profiles: [profile] };
}

/** What was allocated from the row `first` on. Pyroscope's `/ingest` adds such profiles up, and takes no differences. */
export function allocatedPieces(named: Entries, first: number): Piece[] {
  const stream = counting(named, 'allocated', first);
  if (!stream) return [];
  const totals = byteTotals(named.exported, [stream], { byTags: true });
  return named.grouped(totals).map((group) => memoryPiece(stream, group));
}

/**
 * What is in use at the part's end. It is a level, so it is never split: an average over its pieces would be too low.
 * The smallest stacks are joined instead, if there are too many.
 */
export function inUsePieces(named: Entries): Piece[] {
  const stream = counting(named, 'retained', 0);
  if (!stream) return [];
  const totals = byteTotals(named.exported, [stream], { byTags: true }).sort((a, b) => b.bytes - a.bytes);
  const groups = named.grouped(totals);
  if (groups.length <= 1) return groups.map((group) => memoryPiece(stream, group));
  const rest = totals.splice(groups[0].length - 1);
  const [bytes, objects, samples] = (['bytes', 'objects', 'samples'] as const).map((key) => sumOf(rest, key));
  const joined = { stack: named.omittedStack, tags: 0, type: undefined, bytes, objects, samples };
  return [memoryPiece(stream, [...totals, joined])];
}
