// A decoded pprof file, with every reference checked as it is followed.
import { type Line, type Location, Profile, type ValueType } from 'pprof-format';
import { classifyLabel, classifyTag } from '../../profile/frame-labels';
import { notAProfile } from '../refusals';
import { ANONYMOUS } from '../site-labels';
import { malformed } from './checks';
import { type ImportedFrame, MICROS_PER_UNIT } from './imported-stream';

type Numeric = number | bigint;

export const FORMAT = 'as pprof';
/** Our exports and Datadog's profiler put a position in the name, to keep anonymous functions apart. */
const ANONYMOUS_WITH_POSITION = /^\(anonymous(?:\) |:L#(\d{1,9})(?::C#(\d{1,9}))?)/;
/** What Datadog's profiler calls V8's `(garbage collector)`. */
const DATADOG_GC = 'Garbage Collection';
const V8_TIME_TYPES = /^samples?,wall(?:,cpu)?$/;
const V8_HEAP_TYPES = /^(?:inuse_)?objects,(?:inuse_)?space$/;
const SCRIPT_FILE = /^node:|\.[cm]?[jt]s$/;
const LAST_DATE_MILLIS = 8.64e15;
const LONGEST_MICROS = 1e15;

/** The decoder returns negative 64-bit numbers as unsigned. */
export function signed(value: Numeric): number {
  return typeof value === 'bigint' ? Number(BigInt.asIntN(64, value)) : value;
}

function coordinate(value: Numeric): number {
  return value < 2 ** 31 ? Number(value) : 0;
}

/** Datadog's profiler can pack the column into the upper half of the line. */
function positionOf({ line, column }: Line): { line: number; column: number } {
  if (signed(line) < 2 ** 32) return { line: coordinate(line), column: coordinate(column) };
  return { line: coordinate(BigInt(line) % 2n ** 32n), column: coordinate(BigInt(line) >> 32n) };
}

/** Pyroscope's client turns a function's name into `path:name:line`, and leaves its system name as it was. */
function undecorated(name: string, systemName: string): { name: string; path: string } {
  const lineAt = name.lastIndexOf(':');
  const isDecorated = /^:\d+$/.test(name.slice(lineAt)) && name.endsWith(`:${systemName}`, lineAt);
  if (systemName === '' || !isDecorated) return { name: name || systemName, path: '' };
  return { name: systemName, path: name.slice(0, lineAt - systemName.length - 1) };
}

export class PprofTables {
  readonly profile: Profile;
  /** The name of each column of values. */
  readonly types: readonly string[];
  /**
   * Whether it was made from a V8 profile, as by Datadog's, Pyroscope's and Google's profilers for Node. They give
   * native functions no file and no line.
   */
  readonly isFromV8: boolean;
  /** The frames of each location, by its id. */
  readonly locations: ReadonlyMap<string, readonly ImportedFrame[]>;
  readonly #functions;
  readonly #mappings;

  constructor(
    bytes: Buffer,
    readonly input: string,
  ) {
    try {
      this.profile = Profile.decode(bytes);
    } catch (error) {
      throw malformed(input, FORMAT, `it cannot be decoded (${(error as Error).message})`);
    }
    const { profile } = this;
    this.#functions = new Map(profile.function.map((fn) => [String(fn.id), fn]));
    this.#mappings = new Map(profile.mapping.map((mapping) => [String(mapping.id), mapping]));
    this.types = profile.sampleType.map(({ type }) => this.text(type));
    const isV8Heap =
      V8_HEAP_TYPES.test(this.types.join()) &&
      profile.function.some((fn) => SCRIPT_FILE.test(this.text(fn.filename)));
    // Our own exports have the same columns, but no system names.
    this.isFromV8 =
      (isV8Heap || V8_TIME_TYPES.test(this.types.join())) &&
      profile.function.every((fn) => this.text(fn.systemName) !== '');
    this.locations = new Map(profile.location.map((one) => [String(one.id), this.#framesOf(one)]));
  }

  /** Unix time in milliseconds. */
  get startedAt(): number {
    return Math.min(Math.max(0, Math.round(signed(this.profile.timeNanos) / 1e6)), LAST_DATE_MILLIS);
  }

  get durationMicros(): number {
    const micros = signed(this.profile.durationNanos) / 1000;
    // Some converters write a date as the duration.
    return micros < LONGEST_MICROS ? micros : 0;
  }

  missing(what: string, id: Numeric): never {
    throw malformed(this.input, FORMAT, `it uses ${what} ${id}, which is not in the file`);
  }

  text(index: Numeric): string {
    return this.profile.stringTable.strings[Number(index)] ?? this.missing('string', index);
  }

  microsPer(type: ValueType | undefined): number | undefined {
    return type && MICROS_PER_UNIT.get(this.text(type.unit));
  }

  /** Outermost first. A location has several where calls were inlined. */
  #framesOf({ line: lines, mappingId, address }: Location): ImportedFrame[] {
    if (lines.length > 0) return lines.toReversed().map((line) => this.#frameOf(line));
    const file = this.text(this.#mappings.get(String(mappingId))?.filename ?? 0);
    return [{ name: '', file, classified: classifyTag('native', `0x${address.toString(16)}`) }];
  }

  #frameOf(entry: Line): ImportedFrame {
    const fn = this.#functions.get(String(entry.functionId)) ?? this.missing('function', entry.functionId);
    const { name, path } = undecorated(this.text(fn.name), this.text(fn.systemName));
    const file = this.text(fn.filename) || path;
    const { line, column } = positionOf(entry);
    if (this.isFromV8 && file === '' && line === 0 && name !== ANONYMOUS) {
      const classified = name === DATADOG_GC ? classifyTag('gc') : classifyLabel(name);
      return { name, classified: classified ?? classifyTag('native', name) };
    }
    const anonymous = ANONYMOUS_WITH_POSITION.exec(name);
    const [startLine, startColumn] = [anonymous?.[1], anonymous?.[2]].map((digits) => Number(digits ?? 0));
    return {
      name: anonymous ? ANONYMOUS : name,
      file,
      line,
      column: column || (line === startLine ? startColumn : 0),
      startLine: coordinate(fn.startLine) || startLine,
    };
  }

  values(column: number): number[] {
    return this.profile.sample.map(({ value }, row) => {
      if (value.length !== this.types.length) {
        throw malformed(this.input, FORMAT, `sample ${row} does not have one value of each type`);
      }
      if (signed(value[column]) < 0) {
        throw notAProfile(
          this.input,
          'it has negative values, as a difference of two profiles does. Give the two to `profiler diff`',
        );
      }
      return signed(value[column]);
    });
  }
}
