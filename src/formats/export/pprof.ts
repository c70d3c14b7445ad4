// The one pprof encoder. `profiler export` and pushing each choose the names, values and labels that it writes.
import { gzipSync } from 'node:zlib';
import { type FunctionInput, Profile, StringTable } from 'pprof-format';
import { MEMORY_METRICS, type MemoryMetric } from '../../profile/memory';
import { countsBytes } from '../../profile/metric';
import { ANONYMOUS, type FilePosition, withShortPosition } from '../site-labels';
import type { Exported } from './exported';
import { type ByteTotal, byteTotals, countsObjects, gapOf, keyOf } from './exported-bytes';
import {
  HEAP_COLUMNS,
  HEAP_PERIOD_TYPE,
  heapTypes,
  heapValues,
  type PprofType,
  TYPE_LABEL,
} from './pprof-heap';

/** A call site. It becomes one pprof location. */
export interface PprofFrame extends FilePosition {
  readonly name: string;
  /** Where its function starts. Frames with the same name, file and start share one pprof function. */
  readonly start: FilePosition;
}

interface PprofSample {
  /** Indexes into the profile's `frames`, outermost first. */
  readonly frames: readonly number[];
  /** One for each of the profile's `types`. */
  readonly values: readonly (number | bigint)[];
  readonly labels: Iterable<readonly [name: string, value: string]>;
}

interface PprofProfile {
  readonly frames: readonly PprofFrame[];
  readonly samples: readonly PprofSample[];
  readonly types: readonly PprofType[];
  /** The name of the type that a reader shows first. By default, that is the last. */
  readonly defaultType?: string;
  readonly comment?: string;
  /** Unix time. */
  readonly startMicros: number;
  /** These two are 0 if unknown. */
  readonly durationMicros: number;
  readonly period: number | bigint;
  readonly periodType: PprofType | undefined;
}

type Measures = Pick<PprofProfile, 'samples' | 'types' | 'defaultType' | 'period' | 'periodType'>;

/** Tells pprof that all locations are named already, so that it looks for no binary. */
const MAPPING = {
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
  const valueType = ([name, unit]: PprofType) => ({ type: text(name), unit: text(unit) });
  const periodType = profile.periodType && valueType(profile.periodType);
  const message = new Profile({
    sampleType: profile.types.map(valueType),
    sample: profile.samples.map(({ frames, values, labels }) => ({
      locationId: frames.map((frame) => frame + 1).reverse(),
      value: [...values],
      label: Array.from(labels, ([name, value]) => ({ key: text(name), str: text(value) })),
    })),
    mapping: [{ ...MAPPING, filename: text('node') }],
    location,
    function: [...functions.values()],
    timeNanos: 1000n * BigInt(Math.round(profile.startMicros)),
    durationNanos: nanos(profile.durationMicros),
    periodType,
    period: profile.period,
    defaultSampleType: text(profile.defaultType ?? ''),
    comment: profile.comment ? [text(profile.comment)] : [],
    stringTable,
  });
  return gzipSync(message.encode());
}

/** One sample for each distinct stack and set of labels. */
function timeOf(exported: Exported): Measures {
  const hasTime = !exported.lacks('rate');
  const hasCounts = !exported.lacks('counts');
  // An import that gives neither counts nor times still has weights.
  const countType: PprofType | undefined = hasCounts
    ? ['samples', 'count']
    : hasTime
      ? undefined
      : ['weight', 'count'];
  const timeType: PprofType | undefined = hasTime ? [exported.clock, 'nanoseconds'] : undefined;
  return {
    types: [countType, timeType].filter((type) => type !== undefined),
    samples: exported.totals(true).map(({ stack, labelSet, samples, micros }) => ({
      frames: exported.framesOf(stack),
      values: [...(countType ? [samples] : []), ...(timeType ? [nanos(micros)] : [])],
      labels: exported.data.labelSets?.[labelSet] ?? [],
    })),
    periodType: timeType,
    period: hasTime && hasCounts ? nanos(exported.periodMicros) : 0,
  };
}

/** One sample for each distinct stack, set of labels and type. The first stream's metric is the default. */
function memoryOf(exported: Exported): Measures {
  const { streams, labelSets } = exported.data;
  const metrics = MEMORY_METRICS.filter((metric) => streams.some((stream) => stream.metric === metric));
  const hasObjects = countsObjects(streams);
  const nothing = { objects: 0, bytes: 0 };
  const rows = new Map<string, { key: ByteTotal; byMetric: Partial<Record<MemoryMetric, ByteTotal>> }>();
  for (const metric of metrics) {
    const counting = streams.filter((stream) => stream.metric === metric);
    for (const total of byteTotals(exported, counting, { byLabels: true, byType: true })) {
      const name = keyOf(total);
      rows.set(name, { key: total, byMetric: { ...rows.get(name)?.byMetric, [metric]: total } });
    }
  }
  return {
    types: metrics.flatMap((metric) => heapTypes(metric, hasObjects)),
    defaultType: HEAP_COLUMNS[streams[0].metric!].bytes,
    samples: Array.from(rows.values(), ({ key: { stack, labelSet, type }, byMetric }) => ({
      frames: exported.framesOf(stack),
      values: metrics.flatMap((metric) => heapValues(byMetric[metric] ?? nothing, hasObjects)),
      labels: [...(type ? [[TYPE_LABEL, type] as const] : []), ...(labelSets?.[labelSet] ?? [])],
    })),
    periodType: HEAP_PERIOD_TYPE,
    period: gapOf(streams) ?? 0,
  };
}

const INFERRED =
  "V8's profiler recorded functions and lines. The positions of calls were inferred from the source.";

/** The file that `profiler export` writes. */
export function pprofBytes(exported: Exported): Uint8Array {
  const { streams } = exported.data;
  const isMemory = countsBytes(streams);
  // This comes first, because `exported.frames` grows as the totals are computed.
  const measures = isMemory ? memoryOf(exported) : timeOf(exported);
  // pprof merges functions of the same name, so an anonymous function is named by its position.
  const frames = exported.frames.map((frame) => ({
    ...frame,
    name: frame.name || withShortPosition(ANONYMOUS, frame.start),
  }));
  const startMicros = 1000 * (streams.at(0)?.startedAt ?? 0);
  const endMicros = streams.reduce(
    (latest, stream) => Math.max(latest, 1000 * stream.startedAt + stream.durationMicros),
    startMicros,
  );
  const durationMicros = isMemory || !exported.lacks('rate') ? endMicros - startMicros : 0;
  const comment = exported.data.sites.some(({ inference }) => inference?.isInferred) ? INFERRED : undefined;
  return encodePprof({ ...measures, comment, frames, startMicros, durationMicros });
}
