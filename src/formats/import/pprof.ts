// Imports pprof's profile.proto.
import { type Location, Profile, type ValueType } from 'pprof-format';
import { classifyTag } from '../../profile/frame-labels';
import { notAProfile } from '../refusals';
import { ANONYMOUS } from '../site-labels';
import { checkLimit, malformed } from './checks';
import {
  idleUnless,
  type ImportedFrame,
  ImportedStream,
  isUsablePeriod,
  MICROS_PER_UNIT,
} from './imported-stream';
import { outlinePprof } from './pprof-outline';

type Numeric = number | bigint;

const FORMAT = 'as pprof';
const SAMPLE_COUNT = /(?:^|_)samples?$/;
/** Our exports and Datadog's profiler put a position in the name, to keep anonymous functions apart. */
const ANONYMOUS_WITH_POSITION = /^\(anonymous(?:\) |:L#)/;
const LAST_DATE_MILLIS = 8.64e15;

/** The decoder returns negative 64-bit numbers as unsigned. */
function signed(value: Numeric): number {
  return typeof value === 'bigint' ? Number(BigInt.asIntN(64, value)) : value;
}

function coordinate(value: Numeric): number {
  return value < 2 ** 31 ? Number(value) : 0;
}

function decode(bytes: Buffer, input: string): Profile {
  try {
    return Profile.decode(bytes);
  } catch (error) {
    throw malformed(input, FORMAT, `it cannot be decoded (${(error as Error).message})`);
  }
}

/** A decoded profile, with every reference checked as it is followed. */
class PprofTables {
  readonly #functions;
  readonly #mappings;

  constructor(
    readonly profile: Profile,
    readonly input: string,
  ) {
    this.#functions = new Map(profile.function.map((fn) => [String(fn.id), fn]));
    this.#mappings = new Map(profile.mapping.map((mapping) => [String(mapping.id), mapping]));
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
  framesOf({ line: lines, mappingId, address }: Location): ImportedFrame[] {
    if (lines.length === 0) {
      const file = this.text(this.#mappings.get(String(mappingId))?.filename ?? 0);
      return [{ name: '', file, classified: classifyTag('native', `0x${address.toString(16)}`) }];
    }
    return lines.toReversed().map(({ functionId, line, column }) => {
      const fn = this.#functions.get(String(functionId)) ?? this.missing('function', functionId);
      const name = this.text(fn.name) || this.text(fn.systemName);
      return {
        name: ANONYMOUS_WITH_POSITION.test(name) ? ANONYMOUS : name,
        file: this.text(fn.filename),
        line: coordinate(line),
        column: coordinate(column),
        startLine: coordinate(fn.startLine),
      };
    });
  }

  values(column: number): number[] {
    return this.profile.sample.map(({ value }, row) => {
      if (value.length !== this.profile.sampleType.length) {
        throw malformed(this.input, FORMAT, `sample ${row} does not have one value of each type`);
      }
      if (signed(value[column]) < 0) {
        throw notAProfile(
          this.input,
          'it has negative values, as a difference of two profiles does. Give the two apart',
        );
      }
      return signed(value[column]);
    });
  }
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/**
 * Chooses each sample's weight. It is a count if the file has counts, or if all its times are whole periods.
 * Otherwise it is in microseconds.
 */
function weigh(tables: PprofTables): {
  weights: number[];
  periodMicros?: number;
  areCounts: boolean;
  isCpu: boolean;
} {
  const { sampleType, periodType, period, defaultSampleType } = tables.profile;
  const names = sampleType.map(({ type }) => tables.text(type));
  const counts = names.findIndex((name) => SAMPLE_COUNT.test(name));
  const timed = [...names.keys()].filter((column) => tables.microsPer(sampleType[column]));
  const time = timed.find((column) => names[column] === tables.text(defaultSampleType)) ?? timed.at(0);
  const stated = signed(period) * (tables.microsPer(periodType) ?? 0);
  const isCpu = time !== undefined && names[time] === 'cpu';
  if (time === undefined) {
    if (counts >= 0) return { weights: tables.values(counts), periodMicros: stated, areCounts: true, isCpu };
    if (names.join() === 'weight') return { weights: tables.values(0), areCounts: false, isCpu };
    throw notAProfile(
      tables.input,
      `it is a pprof of ${names.slice(0, 4).join(', ').slice(0, 100)}, not of time`,
    );
  }
  const unit = tables.microsPer(sampleType[time]) ?? 0;
  const micros = tables.values(time).map((value) => value * unit);
  if (counts >= 0) {
    const weights = tables.values(counts);
    return { weights, periodMicros: sum(micros) / sum(weights) || stated, areCounts: true, isCpu };
  }
  const areCounts =
    isUsablePeriod(stated) &&
    micros.every((value) => Math.abs(value / stated - Math.round(value / stated)) < 1e-6);
  const periodMicros = areCounts ? stated : 1;
  return { weights: micros.map((value) => Math.round(value / periodMicros)), periodMicros, areCounts, isCpu };
}

/** Undefined if the bytes are something else. */
export function importPprof(bytes: Buffer, input: string): Uint8Array[] | undefined {
  const outline = outlinePprof(bytes, input);
  if (outline === 'foreign') return undefined;
  if (outline === 'broken')
    throw malformed(input, FORMAT, 'it is cut off, or was changed as if it were text');
  const profile = decode(bytes, input);
  const tables = new PprofTables(profile, input);
  const { weights, periodMicros, areCounts, isCpu } = weigh(tables);
  const labels = profile.function.map((fn) => tables.text(fn.name));
  const stream = new ImportedStream(input, {
    format: 'pprof',
    periodMicros,
    unknown: ['order', ...idleUnless(labels), ...(areCounts ? [] : (['counts'] as const))],
    clock: isCpu ? 'cpu' : 'wall',
    startedAt: Math.min(Math.max(0, Math.round(signed(profile.timeNanos) / 1e6)), LAST_DATE_MILLIS),
  });
  const locations = new Map(
    profile.location.map((location) => [
      String(location.id),
      tables.framesOf(location).map((frame) => stream.frame(frame)),
    ]),
  );
  let frames = 0;
  profile.sample.forEach(({ locationId }, row) => {
    checkLimit(input, 'frames in a stack', locationId.length);
    const inStack = locationId.map((id) => locations.get(String(id)) ?? tables.missing('location', id));
    const depth = sum(inStack.map((inlined) => inlined.length));
    checkLimit(input, 'frames in a stack', depth);
    checkLimit(input, 'frames in all stacks', (frames += depth));
    stream.sample(stream.stack(inStack.reverse().flat()), weights[row]);
  });
  return [stream.finish(signed(profile.durationNanos) / 1000)];
}
