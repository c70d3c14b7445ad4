// The one pprof encoder. `profiler export` and pushing each choose the names, values and labels that it writes.
import { gzipSync } from 'node:zlib';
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
import { ProtobufWriter } from './protobuf-writer';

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

/** The numbers of the fields in profile.proto. */
const PROFILE = {
  sampleType: 1,
  sample: 2,
  mapping: 3,
  location: 4,
  function: 5,
  stringTable: 6,
  timeNanos: 9,
  durationNanos: 10,
  periodType: 11,
  period: 12,
  comment: 13,
  defaultSampleType: 14,
};
const VALUE_TYPE = { type: 1, unit: 2 };
const SAMPLE = { locationId: 1, value: 2, label: 3 };
const LABEL = { key: 1, str: 2 };
const MAPPING = {
  id: 1,
  filename: 5,
  hasFunctions: 7,
  hasFilenames: 8,
  hasLineNumbers: 9,
  hasInlineFrames: 10,
};
const LOCATION = { id: 1, mappingId: 2, line: 4 };
const LINE = { functionId: 1, line: 2, column: 3 };
const FUNCTION = { id: 1, name: 2, filename: 4, startLine: 5 };

const MAPPING_ID = 1;

export function nanos(micros: number): number | bigint {
  const value = Math.round(1000 * micros);
  return Number.isSafeInteger(value) ? value : BigInt(value);
}

interface PprofFunction {
  readonly id: number;
  /** Indexes into the table of strings. */
  readonly name: number;
  readonly file: number;
  readonly start: FilePosition;
}

class PprofEncoder {
  readonly #out = new ProtobufWriter();
  readonly #strings = new Map([['', 0]]);
  readonly #functions = new Map<string, PprofFunction>();

  encode(profile: PprofProfile): Uint8Array {
    const out = this.#out;
    const functionIds = profile.frames.map((frame) => this.#functionIdOf(frame));
    // The table of strings is written before the fields that come last, so their texts are added ahead of time.
    for (const text of profile.periodType ?? []) this.#indexOf(text);
    for (const type of profile.types) this.#valueType(PROFILE.sampleType, type);
    for (const sample of profile.samples) this.#sample(sample);
    this.#mapping();
    profile.frames.forEach((frame, index) => this.#location(index + 1, functionIds[index], frame));
    for (const fn of this.#functions.values()) this.#function(fn);
    const defaultType = this.#indexOf(profile.defaultType ?? '');
    const comments = profile.comment ? [this.#indexOf(profile.comment)] : [];
    for (const text of this.#strings.keys()) out.text(PROFILE.stringTable, text);
    out.integer(PROFILE.timeNanos, 1000n * BigInt(Math.round(profile.startMicros)));
    out.integer(PROFILE.durationNanos, nanos(profile.durationMicros));
    if (profile.periodType) this.#valueType(PROFILE.periodType, profile.periodType);
    out.integer(PROFILE.period, profile.period);
    out.integers(PROFILE.comment, comments);
    out.integer(PROFILE.defaultSampleType, defaultType);
    return out.bytes;
  }

  #indexOf(text: string): number {
    let index = this.#strings.get(text);
    if (index === undefined) this.#strings.set(text, (index = this.#strings.size));
    return index;
  }

  #functionIdOf(frame: PprofFrame): number {
    const name = this.#indexOf(frame.name);
    const file = this.#indexOf(frame.file);
    const { start } = frame;
    const key = `${name} ${file} ${start.line}:${start.column} ${start.file}`;
    let fn = this.#functions.get(key);
    if (!fn) this.#functions.set(key, (fn = { id: this.#functions.size + 1, name, file, start }));
    return fn.id;
  }

  #valueType(field: number, [name, unit]: PprofType): void {
    const out = this.#out;
    const message = out.begin(field);
    out.integer(VALUE_TYPE.type, this.#indexOf(name));
    out.integer(VALUE_TYPE.unit, this.#indexOf(unit));
    out.end(message);
  }

  #sample({ frames, values, labels }: PprofSample): void {
    const out = this.#out;
    const message = out.begin(PROFILE.sample);
    out.integers(SAMPLE.locationId, frames.map((frame) => frame + 1).reverse());
    out.integers(SAMPLE.value, values);
    for (const pair of labels) {
      const label = out.begin(SAMPLE.label);
      out.integer(LABEL.key, this.#indexOf(pair[0]));
      out.integer(LABEL.str, this.#indexOf(pair[1]));
      out.end(label);
    }
    out.end(message);
  }

  /** Tells pprof that all locations are named already, so that it looks for no binary. */
  #mapping(): void {
    const out = this.#out;
    const { id, filename, ...flags } = MAPPING;
    const message = out.begin(PROFILE.mapping);
    out.integer(id, MAPPING_ID);
    out.integer(filename, this.#indexOf('node'));
    for (const flag of Object.values(flags)) out.integer(flag, 1);
    out.end(message);
  }

  #location(id: number, functionId: number, { line, column }: PprofFrame): void {
    const out = this.#out;
    const message = out.begin(PROFILE.location);
    out.integer(LOCATION.id, id);
    out.integer(LOCATION.mappingId, MAPPING_ID);
    const position = out.begin(LOCATION.line);
    out.integer(LINE.functionId, functionId);
    out.integer(LINE.line, line);
    out.integer(LINE.column, column);
    out.end(position);
    out.end(message);
  }

  /** No system name is given, so pprof shows the name as it is. */
  #function({ id, name, file, start }: PprofFunction): void {
    const out = this.#out;
    const message = out.begin(PROFILE.function);
    out.integer(FUNCTION.id, id);
    out.integer(FUNCTION.name, name);
    out.integer(FUNCTION.filename, file);
    out.integer(FUNCTION.startLine, start.line);
    out.end(message);
  }
}

/** A gzipped profile.proto. */
export function encodePprof(profile: PprofProfile): Uint8Array {
  return gzipSync(new PprofEncoder().encode(profile));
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
