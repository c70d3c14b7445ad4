// Counts the requests that runs served, or their other main calls, as a diff's unit of work.
import { percent } from '../../base/numbers';
import { addTo } from '../../base/sums';
import { OTHER_NAMES } from '../../profile/calls';
import { memoryMetricOf } from '../../profile/memory';
import { timeAt } from '../../profile/metric';
import type { Notice, Stream } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import { sum } from '../../stats/ratio';
import { isConditional } from '../select/call-filter';
import { type Filter, inWindow, picksTags } from '../select/filter';
import type { SampleChoice } from '../shares/selection';
import { mainCallsOf } from './main-calls';
import { isRotating, mapSides, profileOfRun, type RunInput, type Sides } from './runs';

/** `--track http` names a request by its method and its route. */
const REQUEST_NAME = /^[A-Z][A-Z-]* \S/;
const FEWEST_UNITS = 10;
/** Requests that last under this share of the busy time are not the main work. A batch job's health checks are such. */
const LEAST_SHARE_OF_TIME = 0.2;
/** An estimated count gets a notice above this relative error, at 95%. */
const ERROR_FOR_NOTICE = 0.01;
/** Above this error, the count is not used. */
const LARGEST_ERROR = 0.1;
/** A notice is given if a name's share of the count moves by this much, and by more than chance would move it. */
const SHIFT_FOR_NOTICE = 0.1;

interface Served {
  count: number;
  /** The variance of `count`. It is above 0 where a range of time made the count an estimate. */
  variance: number;
  /** This and the next two are of whole streams, whatever the range of time. */
  readonly byName: Map<string, number>;
  callMicros: number;
  busyMicros: number;
}

export type CountedUnit = 'request' | 'call';

export interface CountedWork {
  readonly counted: CountedUnit;
  readonly names: readonly string[];
  /** For each run. */
  readonly counts: Sides<number[]>;
  readonly notices: Notice[];
}

/** Why what was tracked is no measure of the work. It completes "Times are not per request, as …". */
export interface Uncounted {
  readonly counted: CountedUnit;
  readonly obstacle: string;
}

const isRequest = (name: string) => REQUEST_NAME.test(name);

export const tracksRequests = ({ track }: Stream) => track?.includes('http') ?? false;

/**
 * Estimates how many calls ended inside the range that a stream was clipped to. Only the whole stream has an exact
 * count, `whole`. Clocked calls are a random sample with end times, so they estimate the count inside the range, and
 * the count outside it. The estimate with the smaller variance is used.
 */
function countInClip(stream: Stream, isCounted: readonly boolean[], whole: number, wholeMicros: number) {
  const { name, weight, endMicros } = stream.tracked!.calls;
  const from = stream.clip!.fromMicros;
  const [inside, outside] = [0, 1].map(() => ({ count: 0, variance: 0 }));
  weight.forEach((calls, row) => {
    if (calls === 0 || !isCounted[name[row]]) return;
    // A call that ended just as the file rotated can have an end slightly outside the stream.
    const end = Math.max(0, Math.min(endMicros[row], wholeMicros - 1));
    const tally = end >= from && end <= from + stream.durationMicros ? inside : outside;
    tally.count += calls;
    tally.variance += calls * (calls - 1);
  });
  if (inside.count + outside.count === 0) return { count: 0, variance: whole ** 2 };
  if (inside.variance < outside.variance) return inside;
  return { count: Math.max(0, whole - outside.count), variance: outside.variance };
}

function busyMicrosOf({ samples: { weight, kind }, rate }: Stream): number {
  const busy = weight.reduce((all, some, row) => all + (kind[row] < BUSY_KINDS ? some : 0), 0);
  return timeAt(rate, 'µs').amountOf(busy);
}

/** `isWork` tells the names whose calls are units of work. */
function servedBy(run: RunInput, { from, to, pid, call }: Filter, isWork: (name: string) => boolean): Served {
  const served: Served = { count: 0, variance: 0, byName: new Map(), callMicros: 0, busyMicros: 0 };
  // If the filter keeps the samples of only some of those names, only their calls count as work.
  const chosen = call?.every(isWork) ? call : undefined;
  const wholes = new Map(run.streams.map((stream) => [stream.id, stream]));
  for (const stream of inWindow(profileOfRun(run), { from, to, pid }).streams) {
    if (!stream.tracked || stream.durationMicros === 0) continue;
    const { durations } = stream.tracked;
    const work = durations.filter(({ name }) => isWork(name));
    if (work.length === 0) continue;
    served.callMicros += sum(work.map(({ totalMicros }) => totalMicros));
    const wholeStream = wholes.get(stream.id)!;
    served.busyMicros += busyMicrosOf(wholeStream);
    const counted = new Set(work.filter(({ name }) => chosen?.includes(name) ?? true));
    for (const { name, count } of counted) addTo(served.byName, name, count);
    const whole = sum(Array.from(counted, ({ count }) => count));
    const isCounted = durations.map((one) => counted.has(one));
    const { count, variance } = stream.clip
      ? countInClip(stream, isCounted, whole, wholeStream.durationMicros)
      : { count: whole, variance: 0 };
    served.count += count;
    served.variance += variance;
  }
  return served;
}

const totalOf = (runs: readonly Served[], key: Exclude<keyof Served, 'byName'>) =>
  sum(runs.map((run) => run[key]));

/** Warns if the mix of names changed, since that alone changes the time per unit. */
function mixNotices(served: Sides<readonly Served[]>, counted: CountedUnit, amount: string): Notice[] {
  const { before, after } = mapSides(served, (runs) => {
    const byName = new Map<string, number>();
    for (const run of runs) run.byName.forEach((count, name) => addTo(byName, name, count));
    const all = sum([...byName.values()]);
    return { all, names: [...byName.keys()], shareOf: (name: string) => (byName.get(name) ?? 0) / all };
  });
  const shiftOf = (name: string) => Math.abs(after.shareOf(name) - before.shareOf(name));
  const [name] = [...before.names, ...after.names].sort((a, b) => shiftOf(b) - shiftOf(a));
  // Three standard errors of a share of one half.
  const byChance = 1.5 * Math.sqrt(1 / before.all + 1 / after.all);
  if (shiftOf(name) < Math.max(SHIFT_FOR_NOTICE, byChance)) return [];
  const message =
    `The mix of ${counted}s differs: "${name}" is ${percent(before.shareOf(name))} of them before and ` +
    `${percent(after.shareOf(name))} after. That alone changes the ${amount} per ${counted}. Compare one of them with --call.`;
  return [{ code: 'request-mix', message }];
}

function workIn(
  served: Sides<readonly Served[]>,
  counted: CountedUnit,
  filter: SampleChoice,
): CountedWork | Uncounted {
  const [amount, is] = memoryMetricOf(filter) ? ['bytes', 'are'] : ['time', 'is'];
  const sides = [served.before, served.after];
  if (sides.flat().some(({ count }) => count === 0)) return { counted, obstacle: 'a run has none' };
  if (sides.some((side) => totalOf(side, 'count') < FEWEST_UNITS))
    return { counted, obstacle: `a side has fewer than ${FEWEST_UNITS}` };
  if (sides.every((side) => totalOf(side, 'callMicros') < LEAST_SHARE_OF_TIME * totalOf(side, 'busyMicros')))
    return { counted, obstacle: 'most of the busy time was outside them' };
  const error =
    1.96 * Math.sqrt(sum(sides.map((side) => totalOf(side, 'variance') / totalOf(side, 'count') ** 2)));
  if (error > LARGEST_ERROR) return { counted, obstacle: 'the range of time is too short to count them in' };

  const estimated = {
    code: 'estimated-requests',
    message:
      `The range of time cuts through a file, so its ${counted}s are estimated. Every ratio may be off by ` +
      `${percent(error)} more than its interval shows. A longer range narrows that.`,
  };
  const unlabelled = {
    code: 'unapplied-filter',
    message: `A label or a span chooses samples, but not ${counted}s: its ${amount} ${is} divided by all of them, whatever their labels and spans.`,
  };
  return {
    counted,
    names: [...new Set(sides.flat().flatMap(({ byName }) => [...byName.keys()]))].sort(),
    counts: mapSides(served, (side) => side.map(({ count }) => count)),
    notices: [
      ...(picksTags(filter) ? [unlabelled] : []),
      ...(error > ERROR_FOR_NOTICE ? [estimated] : []),
      ...mixNotices(served, counted, amount),
    ],
  };
}

/** Requests come first, and then other main calls. Undefined if neither was tracked. */
export function countedWorkOf(
  inputs: Sides<readonly RunInput[]>,
  filter: SampleChoice,
): CountedWork | Uncounted | undefined {
  const runs = [...inputs.before, ...inputs.after];
  const streams = runs.flatMap((run) => run.streams);
  // A conditional capture counts every call, but has the samples of only a few.
  if (streams.some(isConditional)) return undefined;
  const count = (counted: CountedUnit, isWork: (name: string) => boolean) =>
    workIn(
      mapSides(inputs, (side) => side.map((run) => servedBy(run, filter, isWork))),
      counted,
      filter,
    );
  const countRequests = (): CountedWork | Uncounted => {
    if (!runs.every((run) => run.streams.some(tracksRequests)))
      return { counted: 'request', obstacle: 'only some runs were recorded with --track http' };
    if (streams.some(({ tracked }) => tracked?.durations.some(({ name }) => name === OTHER_NAMES)))
      return { counted: 'request', obstacle: 'there were too many names to tell requests from other calls' };
    return count('request', isRequest);
  };

  const requests = streams.some(tracksRequests) ? countRequests() : undefined;
  // Finding the main calls needs the row of each call, and those of a service's many files are not read.
  if (requests && ('counts' in requests || isRotating(inputs))) return requests;
  const names = filter.call ?? mainCallsOf(inputs);
  const calls = names.length > 0 ? count('call', (name) => names.includes(name)) : undefined;
  return calls && 'counts' in calls ? calls : (requests ?? calls);
}
