import { gzipSync } from 'node:zlib';
import { type FunctionInput, Profile, StringTable } from 'pprof-format';
import { ANONYMOUS, withShortPlace } from '../site-labels';
import type { Exported } from './exported';

/** Says that all locations are named already, so that pprof looks for no binary. */
export const MAPPING = {
  id: 1,
  hasFunctions: true,
  hasFilenames: true,
  hasLineNumbers: true,
  hasInlineFrames: true,
};

export function nanos(micros: number): number | bigint {
  const value = Math.round(1000 * micros);
  return Number.isSafeInteger(value) ? value : BigInt(value);
}

/** Gzipped, with one location for each call site and one sample for each distinct stack and set of labels. */
export function pprofBytes(exported: Exported): Uint8Array {
  const totals = exported.totals(true);
  const stringTable = new StringTable();
  const text = (value: string) => stringTable.dedup(value);
  const functions = new Map<string, FunctionInput>();
  const location = exported.frames.map(({ name, file, line, column, start }, index) => {
    const key = JSON.stringify([name, file, start]);
    // pprof merges functions of the same name. Without a system name, it leaves this one as it is.
    const fn = functions.get(key) ?? {
      id: functions.size + 1,
      name: text(name || withShortPlace(ANONYMOUS, start)),
      filename: text(file),
      startLine: start.line,
    };
    functions.set(key, fn);
    return { id: index + 1, mappingId: MAPPING.id, line: [{ functionId: fn.id, line, column }] };
  });

  const hasTime = !exported.lacks('rate');
  const hasCounts = !exported.lacks('counts');
  const time = hasTime ? { type: text(exported.clock), unit: text('nanoseconds') } : undefined;
  const count =
    hasCounts || !hasTime ? { type: text(hasCounts ? 'samples' : 'weight'), unit: text('count') } : undefined;
  const { streams, labelSets } = exported.data;
  const startMicros = 1000 * (streams.at(0)?.startedAt ?? 0);
  const endMicros = streams.reduce(
    (latest, stream) => Math.max(latest, 1000 * stream.startedAt + stream.durationMicros),
    startMicros,
  );
  const profile = new Profile({
    sampleType: [count, time].filter((type) => type !== undefined),
    sample: totals.map(({ stack, labelSet, samples, micros }) => ({
      locationId: exported
        .framesOf(stack)
        .reverse()
        .map((frame) => frame + 1),
      value: [...(count ? [samples] : []), ...(time ? [nanos(micros)] : [])],
      label: [...(labelSets?.[labelSet] ?? [])].map(([key, value]) => ({ key: text(key), str: text(value) })),
    })),
    mapping: [{ ...MAPPING, filename: text('node') }],
    location,
    function: [...functions.values()],
    timeNanos: 1000n * BigInt(Math.round(startMicros)),
    durationNanos: hasTime ? nanos(endMicros - startMicros) : 0,
    periodType: time,
    period: hasTime && hasCounts ? nanos(exported.periodMicros) : 0,
    stringTable,
  });
  return gzipSync(profile.encode());
}
