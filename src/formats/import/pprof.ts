// Imports pprof's profile.proto.
import { createHash } from 'node:crypto';
import { classifyLabel, classifyTag } from '../../profile/frame-labels';
import type { Unknown } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { unsupported } from '../refusals';
import { malformed } from './checks';
import { type ImportedFrame, ImportedStream, PARTS_PER_UNIT } from './imported-stream';
import { columnsOf, isWhole, type PprofColumn } from './pprof-columns';
import { heapColumnsOf, writeHeapColumns } from './pprof-heap';
import { outlinePprof } from './pprof-outline';
import { noteOnlyStarts, pprofStacks } from './pprof-stacks';
import { FORMAT, PprofTables } from './pprof-tables';

function isIdleFrame({ name, classified = classifyLabel(name) }: ImportedFrame): boolean {
  return classified?.sampleKind === SampleKind.idle;
}

/** The CPU time of a sample that found the thread idle was still used, so it is part of the CPU total. */
function onCpu(frame: ImportedFrame): ImportedFrame {
  return isIdleFrame(frame) ? { name: frame.name, classified: classifyTag('native', '(idle)') } : frame;
}

function writeColumn(
  tables: PprofTables,
  { clock, weights, periodMicros, areCounts }: PprofColumn,
  { hasIdle, columnOf }: { hasIdle: boolean; columnOf: string | undefined },
): Uint8Array {
  const { input, startedAt } = tables;
  const unknown: Unknown[] = ['order'];
  if (!hasIdle || clock === 'cpu') unknown.push('idle');
  if (!areCounts) unknown.push('counts');
  const sampleWeight = weights.every(isWhole) ? undefined : PARTS_PER_UNIT;
  const facts = { format: 'pprof', periodMicros, unknown, clock, sampleWeight, columnOf, startedAt } as const;
  const stream = new ImportedStream(input, facts);
  noteOnlyStarts(tables, stream);
  let total = 0;
  for (const [row, leaf] of pprofStacks(tables, stream, clock === 'cpu' ? onCpu : undefined)) {
    // The running total is rounded, and not each weight, so that small ones still add up.
    const before = Math.round(total);
    total += sampleWeight ? sampleWeight * weights[row] : Math.round(weights[row]);
    stream.sample(leaf, Math.round(total) - before);
  }
  return stream.finish(tables.durationMicros);
}

/** Undefined if the bytes are something else. */
export function importPprof(bytes: Buffer, input: string): Uint8Array[] | undefined {
  const outline = outlinePprof(bytes, input);
  if (outline === 'foreign') return undefined;
  if (outline === 'perfetto')
    throw unsupported(
      input,
      "a trace in Perfetto's binary format",
      'Record it again as JSON, as DevTools saves it.',
    );
  if (outline === 'broken')
    throw malformed(input, FORMAT, 'it is cut off, or was changed as if it were text');
  const tables = new PprofTables(bytes, input);
  const heapColumns = heapColumnsOf(tables);
  if (heapColumns.length > 0) return [writeHeapColumns(tables, heapColumns)];
  const { locations, profile } = tables;
  const isIdle = profile.sample.map(
    ({ locationId }) => locations.get(String(locationId[0]))?.slice(-1).some(isIdleFrame) === true,
  );
  const columns = columnsOf(tables, isIdle);
  const columnOf = columns.length > 1 ? createHash('sha256').update(bytes).digest('base64url') : undefined;
  // Datadog's profiler can name `(idle)` and still leave its samples out.
  const hasIdle = columns[0].weights.some((weight, row) => weight > 0 && isIdle[row]);
  return columns.map((column) => writeColumn(tables, column, { hasIdle, columnOf }));
}
