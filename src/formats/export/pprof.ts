// The one pprof encoder. `profiler export` and pushing each choose the names, values and labels that it writes.
import { gzipSync } from 'node:zlib';
import { type FunctionInput, Profile, StringTable } from 'pprof-format';
import { ANONYMOUS, type FilePosition, withShortPosition } from '../site-labels';
import type { Exported } from './exported';

/** A call site. It becomes one pprof location. */
export interface PprofFrame extends FilePosition {
  readonly name: string;
  /** Where its function starts. Frames with the same name, file and start share one pprof function. */
  readonly start: FilePosition;
}

interface PprofSample {
  /** Indexes into the profile's `frames`, outermost first. */
  readonly frames: readonly number[];
  readonly count: number;
  readonly micros: number;
  readonly labels: Iterable<readonly [name: string, value: string]>;
}

interface PprofProfile {
  readonly frames: readonly PprofFrame[];
  readonly samples: readonly PprofSample[];
  /** The type that each sample's `count` is written under. Without it, counts are not written. */
  readonly countType: string | undefined;
  /** The type that each sample's time is written under. Without it, times are not written. */
  readonly timeType: string | undefined;
  /** Unix time. */
  readonly startMicros: number;
  /** These two are 0 if unknown. */
  readonly durationMicros: number;
  readonly periodMicros: number;
}

/** Tells pprof that all locations are named already, so that it looks for no binary. */
const MAPPING = {
  id: 1,
  hasFunctions: true,
  hasFilenames: true,
  hasLineNumbers: true,
  hasInlineFrames: true,
};

function nanos(micros: number): number | bigint {
  const value = Math.round(1000 * micros);
  return Number.isSafeInteger(value) ? value : BigInt(value);
}

/** A gzipped profile.proto. */
export function encodePprof(profile: PprofProfile): Uint8Array {
  const stringTable = new StringTable();
  const text = (value: string) => stringTable.dedup(value);
  const functions = new Map<string, FunctionInput>();
  const location = profile.frames.map(({ name, file, line, column, start }, index) => {
    const key = JSON.stringify([name, file, start]);
    // No system name is given, so pprof shows the name as it is.
    const fn = functions.get(key) ?? {
      id: functions.size + 1,
      name: text(name),
      filename: text(file),
      startLine: start.line,
    };
    functions.set(key, fn);
    return { id: index + 1, mappingId: MAPPING.id, line: [{ functionId: fn.id, line, column }] };
  });
  const valueType = (type: string | undefined, unit: string) =>
    type === undefined ? undefined : { type: text(type), unit: text(unit) };
  const timeType = valueType(profile.timeType, 'nanoseconds');
  const countType = valueType(profile.countType, 'count');
  const message = new Profile({
    sampleType: [countType, timeType].filter((type) => type !== undefined),
    sample: profile.samples.map(({ frames, count, micros, labels }) => ({
      locationId: frames.map((frame) => frame + 1).reverse(),
      value: [...(countType ? [count] : []), ...(timeType ? [nanos(micros)] : [])],
      label: Array.from(labels, ([name, value]) => ({ key: text(name), str: text(value) })),
    })),
    mapping: [{ ...MAPPING, filename: text('node') }],
    location,
    function: [...functions.values()],
    timeNanos: 1000n * BigInt(Math.round(profile.startMicros)),
    durationNanos: nanos(profile.durationMicros),
    periodType: timeType,
    period: nanos(profile.periodMicros),
    stringTable,
  });
  return gzipSync(message.encode());
}

/** The file that `profiler export` writes, with one sample for each distinct stack and set of labels. */
export function pprofBytes(exported: Exported): Uint8Array {
  const { streams, labelSets } = exported.data;
  // This comes first, because `exported.frames` grows as the totals are computed.
  const samples = exported.totals(true).map(({ stack, labelSet, samples, micros }) => ({
    frames: exported.framesOf(stack),
    count: samples,
    micros,
    labels: labelSets?.[labelSet] ?? [],
  }));
  // pprof merges functions of the same name, so an anonymous function is named by its position.
  const frames = exported.frames.map((frame) => ({
    ...frame,
    name: frame.name || withShortPosition(ANONYMOUS, frame.start),
  }));
  const hasTime = !exported.lacks('rate');
  const hasCounts = !exported.lacks('counts');
  const startMicros = 1000 * (streams.at(0)?.startedAt ?? 0);
  const endMicros = streams.reduce(
    (latest, stream) => Math.max(latest, 1000 * stream.startedAt + stream.durationMicros),
    startMicros,
  );
  return encodePprof({
    frames,
    samples,
    // An import that gives neither counts nor times still has weights.
    countType: hasCounts ? 'samples' : hasTime ? undefined : 'weight',
    timeType: hasTime ? exported.clock : undefined,
    startMicros,
    durationMicros: hasTime ? endMicros - startMicros : 0,
    periodMicros: hasTime && hasCounts ? exported.periodMicros : 0,
  });
}
