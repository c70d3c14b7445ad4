// Chooses what a diff's times are per, and how much of that each run did.
import { ProfilerError } from '../../base/errors';
import type { Notice } from '../../profile/model';
import { sum } from '../../stats/ratio';
import type { Filter } from '../select/filter';
import { areServers, lastAboutEquallyLong } from './load-tests';
import { requestsOf } from './requests';
import type { Diff } from './result';
import { mapSides, type RunInput, secondsOf, type Sides } from './runs';

export interface GivenUnits {
  readonly before: number | readonly number[];
  readonly after: number | readonly number[];
}

export interface Work extends Pick<Diff, 'unit' | 'counted'> {
  /** For each run. */
  readonly units: Sides<number[]>;
  readonly notices: readonly Notice[];
}

type Options = Filter & { readonly units?: GivenUnits };

export function cannotCompare(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_CANNOT_COMPARE', message);
}

/** Whether any run is a rotating recording. Such a run does no fixed amount of work: it lasts until the next deploy. */
export function isRotating({ before, after }: Sides<readonly RunInput[]>): boolean {
  return [...before, ...after].some(({ streams }) => streams.some(({ series }) => series !== undefined));
}

/** The unit to use if requests are not counted, and how many of it each run did. */
function plainUnitsOf(inputs: Sides<readonly RunInput[]>, options: Options): [Diff['unit'], Sides<number[]>] {
  const given = options.units;
  const seconds =
    isRotating(inputs) && mapSides(inputs, (runs) => runs.map((run) => secondsOf(run, options)));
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

/**
 * Notices for a diff whose times are not per request. If requests were tracked, `obstacle` is why they were not used.
 */
function uncountedNotices(isLoadTest: boolean, unit: Diff['unit'], obstacle: string | undefined): Notice[] {
  const notCounted = `Times are not per request, as ${obstacle}.`;
  if (!isLoadTest) return obstacle ? [{ code: 'requests-not-counted', message: notCounted }] : [];
  const problem =
    unit === 'second'
      ? 'Both sides are servers, with no count of their work. Totals cannot tell faster code from less load.'
      : 'Both sides look like servers under a load of fixed length, where faster code serves more requests in the same time. Totals cannot tell which is faster, and code that did not change gets more time on the side that served more.';
  const remedy = obstacle ? `${notCounted} Give` : 'Record both with --track http, or give';
  const ifSame = unit === 'run' ? ' If each run did the same work, say so with --units 1.' : '';
  return [
    {
      code: 'no-work-count',
      message: `${problem} ${remedy} the requests served with --units BEFORE:AFTER.${ifSame}`,
    },
  ];
}

/** With `isFixedWork`, every run is known to do the same work, so times are never divided by the requests served. */
export function workOf(inputs: Sides<readonly RunInput[]>, options: Options, isFixedWork: boolean): Work {
  const [unit, units] = plainUnitsOf(inputs, options);
  if (isFixedWork || unit === 'unit' || unit === 'iteration')
    return { unit, counted: null, units, notices: [] };
  const requests = requestsOf(inputs, options);
  if (requests && 'counts' in requests)
    return { unit: 'unit', counted: 'request', units: requests.counts, notices: requests.notices };
  const isLoadTest = (unit === 'second' || lastAboutEquallyLong(inputs, options)) && areServers(inputs);
  return { unit, counted: null, units, notices: uncountedNotices(isLoadTest, unit, requests?.obstacle) };
}
