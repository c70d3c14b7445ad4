// The one pprof encoder. `profiler export` and pushing each choose the names, values and labels that it writes.
import { gzipSync } from 'node:zlib';
import { Writer } from 'protobufjs/minimal';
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

/** protobufjs leaves a field's tag to its caller. A tag is 8 times the field's number, plus one of these. */
const WIRE_TYPE = { integer: 0, withLength: 2 };

/** protobufjs takes a long number as text, and not as a bigint. */
const toInt64 = (value: number | bigint) => (typeof value === 'bigint' ? String(value) : value);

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

/** Writes each field as it comes. Building an object for each message took longer than the rest of pushing a file. */
class PprofEncoder {
  readonly #out = Writer.create();
  readonly #strings = new Map([['', 0]]);
  readonly #functions = new Map<string, PprofFunction>();

  encode(profile: PprofProfile): Uint8Array {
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
    // protobufjs would write half of a surrogate pair as bytes that are not UTF-8.
    for (const text of this.#strings.keys()) this.#withLength(PROFILE.stringTable).bytes(Buffer.from(text));
    this.#integer(PROFILE.timeNanos, 1000n * BigInt(Math.round(profile.startMicros)));
    this.#integer(PROFILE.durationNanos, nanos(profile.durationMicros));
    if (profile.periodType) this.#valueType(PROFILE.periodType, profile.periodType);
    this.#integer(PROFILE.period, profile.period);
    if (comments.length > 0) this.#withLength(PROFILE.comment).uint32s(comments);
    this.#integer(PROFILE.defaultSampleType, defaultType);
    return this.#out.finish();
  }

  /** A field of 0 is left out, as that is its default. */
  #integer(field: number, value: number | bigint): void {
    if (value) this.#out.uint32(8 * field + WIRE_TYPE.integer).int64(toInt64(value));
  }

  /** Begins a field that holds a text, a list of numbers or a message. */
  #withLength(field: number): Writer {
    return this.#out.uint32(8 * field + WIRE_TYPE.withLength);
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
    this.#withLength(field).fork();
    this.#integer(VALUE_TYPE.type, this.#indexOf(name));
    this.#integer(VALUE_TYPE.unit, this.#indexOf(unit));
    this.#out.ldelim();
  }

  #sample({ frames, values, labels }: PprofSample): void {
    this.#withLength(PROFILE.sample).fork();
    const locationIds = frames.map((frame) => frame + 1).reverse();
    if (locationIds.length > 0) this.#withLength(SAMPLE.locationId).uint32s(locationIds);
    this.#withLength(SAMPLE.value).int64s(values.map(toInt64));
    for (const pair of labels) {
      this.#withLength(SAMPLE.label).fork();
      this.#integer(LABEL.key, this.#indexOf(pair[0]));
      this.#integer(LABEL.str, this.#indexOf(pair[1]));
      this.#out.ldelim();
    }
    this.#out.ldelim();
  }

  /** Tells pprof that all locations are named already, so that it looks for no binary. */
  #mapping(): void {
    const { id, filename, ...flags } = MAPPING;
    this.#withLength(PROFILE.mapping).fork();
    this.#integer(id, MAPPING_ID);
    this.#integer(filename, this.#indexOf('node'));
    for (const flag of Object.values(flags)) this.#integer(flag, 1);
    this.#out.ldelim();
  }

  #location(id: number, functionId: number, { line, column }: PprofFrame): void {
    this.#withLength(PROFILE.location).fork();
    this.#integer(LOCATION.id, id);
    this.#integer(LOCATION.mappingId, MAPPING_ID);
    this.#withLength(LOCATION.line).fork();
    this.#integer(LINE.functionId, functionId);
    this.#integer(LINE.line, line);
    this.#integer(LINE.column, column);
    this.#out.ldelim();
    this.#out.ldelim();
  }

  /** No system name is given, so pprof shows the name as it is. */
  #function({ id, name, file, start }: PprofFunction): void {
    this.#withLength(PROFILE.function).fork();
    this.#integer(FUNCTION.id, id);
    this.#integer(FUNCTION.name, name);
    this.#integer(FUNCTION.filename, file);
    this.#integer(FUNCTION.startLine, start.line);
    this.#out.ldelim();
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
    samples: exported.totals(true).map(({ stack, tags, samples, micros }) => ({
      frames: exported.framesOf(stack),
      values: [...(countType ? [samples] : []), ...(timeType ? [nanos(micros)] : [])],
      labels: exported.tags.allOf(tags),
    })),
    periodType: timeType,
    period: hasTime && hasCounts ? nanos(exported.periodMicros) : 0,
  };
}

/** One sample for each distinct stack, set of labels and type. The first stream's metric is the default. */
function memoryOf(exported: Exported): Measures {
  const { streams } = exported.data;
  const metrics = MEMORY_METRICS.filter((metric) => streams.some((stream) => stream.metric === metric));
  const hasObjects = countsObjects(streams);
  const nothing = { objects: 0, bytes: 0 };
  const rows = new Map<string, { key: ByteTotal; byMetric: Partial<Record<MemoryMetric, ByteTotal>> }>();
  for (const metric of metrics) {
    const counting = streams.filter((stream) => stream.metric === metric);
    for (const total of byteTotals(exported, counting, { byTags: true, byType: true })) {
      const name = keyOf(total);
      rows.set(name, { key: total, byMetric: { ...rows.get(name)?.byMetric, [metric]: total } });
    }
  }
  return {
    types: metrics.flatMap((metric) => heapTypes(metric, hasObjects)),
    defaultType: HEAP_COLUMNS[streams[0].metric!].bytes,
    samples: Array.from(rows.values(), ({ key: { stack, tags, type }, byMetric }) => ({
      frames: exported.framesOf(stack),
      values: metrics.flatMap((metric) => heapValues(byMetric[metric] ?? nothing, hasObjects)),
      labels: [...(type ? [[TYPE_LABEL, type] as const] : []), ...exported.tags.allOf(tags)],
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
