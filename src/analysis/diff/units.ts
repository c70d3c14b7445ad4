// Chooses what a diff's times are per, and how much of that each run did.
import { ProfilerError } from '../../base/errors';
import { count } from '../../base/numbers';
import { memoryMetricOf } from '../../profile/memory';
import type { Notice } from '../../profile/model';
import { sum } from '../../stats/ratio';
import type { Interval } from '../../stats/share';
import type { Filter } from '../select/filter';
import type { SampleChoice } from '../shares/selection';
import { type CountedWork, countedWorkOf, type Uncounted } from './counted-work';
import { areServers, lastAboutEquallyLong, useTinybench } from './load-tests';
import { rangeCutNotices } from './range-cuts';
import type { Diff } from './result';
import { isRotating, mapSides, type RunInput, secondsOf, type Sides } from './runs';

export interface GivenUnits {
  readonly before: number | readonly number[];
  readonly after: number | readonly number[];
}

export interface Work extends Pick<Diff, 'unit' | 'counted'> {
  /** For each run. */
  readonly units: Sides<number[]>;
  readonly countedNames: readonly string[];
  /** Whether the sides are servers that did unknown amounts of work, so that their times cannot be compared. */
  readonly isUnknown: boolean;
  /** The ratios that unchanged work outside the counted calls can have. */
  readonly uncountedRatios: Interval;
  readonly notices: readonly Notice[];
}

type Options = SampleChoice & { readonly units?: GivenUnits };

export function cannotCompare(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_CANNOT_COMPARE', message);
}

/** The unit to use if no calls are counted, and how many of it each run did. */
function plainUnitsOf(inputs: Sides<readonly RunInput[]>, options: Options): [Diff['unit'], Sides<number[]>] {
  const given = options.units;
  // What is alive at the end of a run is no rate.
  const seconds =
    isRotating(inputs) &&
    (given !== undefined || options.metric !== 'retained') &&
    mapSides(inputs, (runs) => runs.map((run) => secondsOf(run, options)));
  if (given) {
    const units = mapSides(given, (value, side) => {
      const { length } = inputs[side];
      if (typeof value === 'number' && seconds)
        return seconds[side].map((own) => (value * own) / sum(seconds[side]));
      if (typeof value === 'number') return Array<number>(length).fill(value);
      if (value.length === length) return [...value];
      throw cannotCompare(
        `Units are given for ${value.length} of the runs ${side} the change, and there are ${length}.`,
      );
    });
    return ['unit', units];
  }
  if (seconds) return ['second', seconds];
  const iterations = mapSides(inputs, (runs) => runs.map(({ streams }) => streams[0].iterations ?? 0));
  const all = [...iterations.before, ...iterations.after];
  if (all.every((count) => count > 0)) return ['iteration', iterations];
  if (all.every((count) => count === 0)) return ['run', mapSides(inputs, (runs) => runs.map(() => 1))];
  throw cannotCompare('Only some of the runs are benchmarks. Give the units of work in a run of each side.');
}

/** Notices for a diff whose times are not per request or call. `uncounted` says why what was tracked was not used. */
function uncountedNotices(
  isLoadTest: boolean,
  unit: Diff['unit'],
  uncounted: Uncounted | undefined,
  isBytes: boolean,
): Notice[] {
  const notCounted =
    uncounted && `${isBytes ? 'Bytes' : 'Times'} are not per ${uncounted.counted}, as ${uncounted.obstacle}.`;
  if (!isLoadTest) return notCounted ? [{ code: 'requests-not-counted', message: notCounted }] : [];
  const problem = isBytes
    ? 'Both sides look like servers, and their bytes cannot tell leaner code from less load.'
    : unit === 'second'
      ? 'Both sides are servers, and their times cannot tell faster code from less load.'
      : 'Both sides look like servers under a load of fixed length, where faster code serves more requests in the same time.';
  const remedy = notCounted ? `${notCounted} Give` : 'Record both with --track http, or give';
  const ifSame = unit === 'run' ? ' If each run did the same work, say so with --units 1.' : '';
  return [
    {
      code: 'no-work-count',
      message: `${problem} ${remedy} the requests served with --units BEFORE:AFTER.${ifSame}`,
    },
  ];
}

const FIXED_TIME: Notice = {
  code: 'fixed-time',
  message:
    "These runs use tinybench or Vitest's bench, which by default run for a fixed time. Slower code then only does less, " +
    'so this comparison can be wrong. Set time and warmupTime to 0, set iterations, and confirm that with --units 1.',
};

/** Work outside the counted calls may grow with their number, be done once in a run, or grow with a run's length. */
function uncountedRatiosOf(
  inputs: Sides<readonly RunInput[]>,
  counts: Sides<number[]>,
  range: Filter,
): Interval {
  const { before, after } = mapSides(inputs, (runs, side) =>
    [runs.length, sum(runs.map((run) => secondsOf(run, range)))].map((amount) => amount / sum(counts[side])),
  );
  const ratios = [1, after[0] / before[0], after[1] / before[1]];
  return [Math.min(...ratios), Math.max(...ratios)];
}

/** If the runs were not of one length, a count of calls that differs may be the change itself, and not the load. */
function callCountNotices(
  inputs: Sides<readonly RunInput[]>,
  { counted, counts }: CountedWork,
  range: Filter,
): Notice[] {
  const { before, after } = mapSides(counts, (side) => sum(side) / side.length);
  if (counted !== 'call' || before === after || isRotating(inputs) || lastAboutEquallyLong(inputs, range))
    return [];
  const message =
    `A run made ${count(before)} of these calls before and ${count(after)} after. If the change is what altered that, ` +
    'and each run did the same work, compare whole runs with --units 1.';
  return [{ code: 'call-count', message }];
}

const isSameInEveryRun = ({ before, after }: Sides<number[]>) =>
  [before, after].every((side) => new Set(side).size === 1);

/**
 * The commands of a gate do fixed work, unless their counts vary from run to run. Fixed work is compared by the run, so
 * that a change which adds calls cannot hide in the time per call.
 */
export function workOf(inputs: Sides<readonly RunInput[]>, options: Options, isGate: boolean): Work {
  const [unit, units] = plainUnitsOf(inputs, options);
  const plain: Work = {
    unit,
    units,
    counted: null,
    countedNames: [],
    isUnknown: false,
    uncountedRatios: [1, 1],
    notices: isRotating(inputs) ? [] : rangeCutNotices(inputs, options),
  };
  // A healthy heap does not grow with the calls that were made, so dividing by them would favour the busier side.
  if (unit === 'unit' || unit === 'iteration' || options.metric === 'retained') return plain;
  const tracked = countedWorkOf(inputs, options);
  if (tracked && 'counts' in tracked) {
    if (isGate && isSameInEveryRun(tracked.counts)) return plain;
    return {
      unit: 'unit',
      units: tracked.counts,
      counted: tracked.counted,
      countedNames: tracked.names,
      isUnknown: false,
      uncountedRatios: uncountedRatiosOf(inputs, tracked.counts, options),
      notices: [...callCountNotices(inputs, tracked, options), ...tracked.notices],
    };
  }
  if (unit === 'run' && useTinybench(inputs)) return { ...plain, notices: [...plain.notices, FIXED_TIME] };
  if (isGate) return plain;
  const isUnknown = (unit === 'second' || lastAboutEquallyLong(inputs, options)) && areServers(inputs);
  const notices = uncountedNotices(isUnknown, unit, tracked, memoryMetricOf(options) !== undefined);
  return { ...plain, isUnknown, notices: [...plain.notices, ...notices] };
}
