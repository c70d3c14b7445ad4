// Chooses the columns of a pprof file that measure time, and turns their values into numbers of samples.
import type { Clock } from '../../profile/model';
import { notAProfile, unsupported } from '../refusals';
import { isUsablePeriod } from './imported-stream';
import { type PprofTables, signed } from './pprof-tables';

const CLOCK_TYPES: Record<Clock, RegExp> = { wall: /^wall(?:[-_]time)?$/, cpu: /^cpu(?:[-_]time)?$/ };
const SAMPLE_COUNT = /(?:^|[-_])samples?$/;
const MEMORY = /alloc|inuse|heap|live|^objects$|^space$/;
/** How far from a whole number of periods a time may be, from rounding alone. */
const TOLERANCE = 1e-6;

export interface PprofColumn {
  readonly clock: Clock;
  /** For each row, how many periods it stands for. It can be a fraction. */
  readonly weights: readonly number[];
  readonly periodMicros?: number;
  /** Whether a period is one sample. Otherwise nothing is known of how many samples there were. */
  readonly areCounts: boolean;
}

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
export const isWhole = (weight: number) => Math.abs(weight - Math.round(weight)) < TOLERANCE;

function microsIn(tables: PprofTables, column: number): number[] {
  const unit = tables.microsPer(tables.profile.sampleType[column]) ?? 0;
  return tables.values(column).map((value) => value * unit);
}

function statedPeriod(tables: PprofTables): number {
  return signed(tables.profile.period) * (tables.microsPer(tables.profile.periodType) ?? 0);
}

/** The counts of the samples that a clock's times came from, if the file has them. */
function countsFor(tables: PprofTables, clock: Clock): number[] | undefined {
  const counted = tables.types.filter((type) => SAMPLE_COUNT.test(type) && !MEMORY.test(type));
  const type =
    counted.find((one) => one.startsWith(clock)) ??
    counted.find((one) => one.startsWith('sample')) ??
    counted.at(0);
  return type === undefined ? undefined : tables.values(tables.types.indexOf(type));
}

/**
 * Times decide each row's weight, as in `go tool pprof`. Counts only say how long one sample is. Datadog's profiler
 * gives idle samples a count and no time, so they keep their count, and have no part in that length.
 */
function timedColumn(
  tables: PprofTables,
  column: number,
  clock: Clock,
  isIdle: readonly boolean[],
): PprofColumn {
  const micros = microsIn(tables, column);
  const counts = countsFor(tables, clock);
  const stated = statedPeriod(tables);
  const periodMicros = counts ? sum(micros) / sum(counts.filter((_, row) => micros[row] > 0)) : stated;
  if (counts && sum(micros) === 0) return { clock, weights: counts, periodMicros: stated, areCounts: true };
  if (!isUsablePeriod(periodMicros) || (!counts && !micros.every((time) => isWhole(time / periodMicros))))
    return { clock, weights: micros.map(Math.round), periodMicros: 1, areCounts: false };
  const weights = micros.map((time, row) =>
    time === 0 && isIdle[row] ? (counts?.[row] ?? 0) : time / periodMicros,
  );
  return { clock, weights, periodMicros, areCounts: true };
}

function untimedColumn(tables: PprofTables): PprofColumn {
  const { input, types, profile } = tables;
  if (
    types.some((type) => MEMORY.test(type)) ||
    profile.sampleType.some(({ unit }) => tables.text(unit) === 'bytes')
  )
    throw unsupported(
      input,
      `a pprof heap profile of ${types.slice(0, 4).join(', ').slice(0, 100)}`,
      'It needs the column alloc_space, inuse_space or space, in bytes. Open it in `go tool pprof`.',
    );
  const names = [...types, tables.text(profile.periodType?.type ?? 0)];
  const clock =
    names.some((name) => /^cpu/.test(name)) && !names.some((name) => /^wall/.test(name)) ? 'cpu' : 'wall';
  const weights = countsFor(tables, clock);
  if (weights) return { clock, weights, periodMicros: statedPeriod(tables), areCounts: true };
  if (types.join() === 'weight') return { clock, weights: tables.values(0), areCounts: false };
  throw notAProfile(input, `it is a pprof of ${types.slice(0, 4).join(', ').slice(0, 100)}, not of time`);
}

/** One column, or the wall column and then the CPU column. `isIdle` says which rows are of an idle thread. */
export function columnsOf(tables: PprofTables, isIdle: readonly boolean[]): PprofColumn[] {
  const { types, profile } = tables;
  if (types.join() === 'timeline')
    throw unsupported(
      tables.input,
      "a pprof of Datadog's timeline events",
      'Give the wall profile that was sent with it.',
    );
  const timed = [...types.keys()].filter((column) => tables.microsPer(profile.sampleType[column]));
  if (timed.length === 0) return [untimedColumn(tables)];
  const [wall, cpu] = [CLOCK_TYPES.wall, CLOCK_TYPES.cpu].map((name) =>
    timed.find((one) => name.test(types[one])),
  );
  if (wall === undefined && cpu !== undefined) return [timedColumn(tables, cpu, 'cpu', isIdle)];
  const preferred = timed.find((column) => types[column] === tables.text(profile.defaultSampleType));
  const main = timedColumn(tables, wall ?? preferred ?? timed[0], 'wall', isIdle);
  if (cpu === undefined) return [main];
  // The same samples measured both, and a thread uses at most one period of CPU between two of them. So counting CPU
  // time in the wall column's periods never claims more samples than there were.
  const weights = microsIn(tables, cpu).map((time) => time / (main.periodMicros || 1));
  return [main, { ...main, clock: 'cpu', weights }];
}
