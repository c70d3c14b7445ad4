// Imports pprof's profile.proto.
import { createHash } from 'node:crypto';
import { classifyLabel, classifyTag } from '../../profile/frame-labels';
import type { Unknown } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { unsupported } from '../refusals';
import { checkLimit, malformed } from './checks';
import { type ImportedFrame, ImportedStream, PARTS_PER_UNIT } from './imported-stream';
import { columnsOf, isWhole, type PprofColumn, sum } from './pprof-columns';
import { outlinePprof } from './pprof-outline';
import { FORMAT, PprofTables, signed } from './pprof-tables';

const LAST_DATE_MILLIS = 8.64e15;
const LONGEST_MICROS = 1e15;

/** The frames of each location, by its id. */
type Locations = ReadonlyMap<string, readonly ImportedFrame[]>;

function isIdleFrame({ name, classified = classifyLabel(name) }: ImportedFrame): boolean {
  return classified?.sampleKind === SampleKind.idle;
}

/** The CPU time of a sample that found the thread idle was still used, so it is part of the CPU total. */
function onCpu(frame: ImportedFrame): ImportedFrame {
  return isIdleFrame(frame) ? { name: frame.name, classified: classifyTag('native', '(idle)') } : frame;
}

/** Unless it is asked for lines, V8 places every frame at its function's start, so no function has a second location. */
function hasOnlyStarts({ isFromV8, profile }: PprofTables): boolean {
  const named = profile.location.flatMap(({ line }) => line.map(({ functionId }) => String(functionId)));
  // Functions of one name in one file share an id, so a few do have a second location.
  return isFromV8 && new Set(named).size > 0.9 * named.length;
}

function writeColumn(
  tables: PprofTables,
  locations: Locations,
  { clock, weights, periodMicros, areCounts }: PprofColumn,
  { hasIdle, columnOf }: { hasIdle: boolean; columnOf: string | undefined },
): Uint8Array {
  const { profile, input } = tables;
  const unknown: Unknown[] = ['order'];
  if (!hasIdle || clock === 'cpu') unknown.push('idle');
  if (!areCounts) unknown.push('counts');
  const sampleWeight = weights.every(isWhole) ? undefined : PARTS_PER_UNIT;
  const startedAt = Math.min(Math.max(0, Math.round(signed(profile.timeNanos) / 1e6)), LAST_DATE_MILLIS);
  const facts = { format: 'pprof', periodMicros, unknown, clock, sampleWeight, columnOf, startedAt } as const;
  const stream = new ImportedStream(input, facts);
  if (hasOnlyStarts(tables))
    stream.writer.notice(
      0,
      'The file does not record where calls are made: a site is a whole function, shown at its start.',
    );
  const written = new Map(
    Array.from(locations, ([id, frames]) => [
      id,
      frames.map((one) => stream.frame(clock === 'cpu' ? onCpu(one) : one)),
    ]),
  );
  let [frames, total] = [0, 0];
  profile.sample.forEach(({ locationId }, row) => {
    checkLimit(input, 'frames in a stack', locationId.length);
    const inStack = locationId.map((id) => written.get(String(id)) ?? tables.missing('location', id));
    const depth = sum(inStack.map((inlined) => inlined.length));
    checkLimit(input, 'frames in a stack', depth);
    checkLimit(input, 'frames in all stacks', (frames += depth));
    // The running total is rounded, and not each weight, so that small ones still add up.
    const before = Math.round(total);
    total += sampleWeight ? sampleWeight * weights[row] : Math.round(weights[row]);
    stream.sample(stream.stack(inStack.reverse().flat()), Math.round(total) - before);
  });
  // Some converters write a date as the duration.
  const durationMicros = signed(profile.durationNanos) / 1000;
  return stream.finish(durationMicros < LONGEST_MICROS ? durationMicros : 0);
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
  const { location, sample } = tables.profile;
  const locations: Locations = new Map(location.map((one) => [String(one.id), tables.framesOf(one)]));
  const isIdle = sample.map(
    ({ locationId }) => locations.get(String(locationId[0]))?.slice(-1).some(isIdleFrame) === true,
  );
  const columns = columnsOf(tables, isIdle);
  const columnOf = columns.length > 1 ? createHash('sha256').update(bytes).digest('base64url') : undefined;
  // Datadog's profiler can name `(idle)` and still leave its samples out.
  const hasIdle = columns[0].weights.some((weight, row) => weight > 0 && isIdle[row]);
  return columns.map((column) => writeColumn(tables, locations, column, { hasIdle, columnOf }));
}
