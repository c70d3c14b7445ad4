import { type CallTable, Kept } from '../../profile/calls';
import { NONE, type ProfileData } from '../../profile/model';
import { withoutSamplesWhere } from '../select/filter';
import { SiteTable } from '../shares/call-sites';
import { Selection } from '../shares/selection';
import { Distribution } from './distribution';
import { outlierFence } from './duration-stats';

const cache = new WeakMap<ProfileData, SiteTable>();

/** Tests whether a sample was taken during a captured call. The other samples are the work that led up to those. */
function duringCapturedCalls(
  { kept, startMicros, endMicros }: CallTable,
  times: Float64Array,
): (row: number) => boolean {
  let [next, latestEnd] = [0, -Infinity];
  const isDuring = new Uint8Array(times.length).map((_, row) => {
    const time = times[row];
    for (; next < kept.length && startMicros[next] <= time; next++)
      if (kept[next] & Kept.captured) latestEnd = Math.max(latestEnd, endMicros[next]);
    return Number(time <= latestEnd);
  });
  return (row) => isDuring[row] === 1;
}

/**
 * The samples of the calls that are not outliers. They show the usual path, so that work which held up other calls can
 * be named by the site at which it left that path.
 */
export function ordinaryWork(data: ProfileData): SiteTable {
  const cached = cache.get(data);
  if (cached) return cached;
  const ordinary = withoutSamplesWhere(data, ({ tracked, until, samples }) => {
    if (!tracked) return () => true;
    if (until !== undefined) return duringCapturedCalls(tracked.calls, samples.timeMicros);
    const { durations, calls, callOfSample } = tracked;
    const fences = durations.map((one) => outlierFence(new Distribution([one])) ?? 0);
    const isOrdinary = new Uint8Array(calls.name.length);
    calls.parent.forEach((parent, call) => {
      const isShort = calls.durationMicros[call] < fences[calls.name[call]];
      isOrdinary[call] = Number(isShort && (parent === NONE || isOrdinary[parent] === 1));
    });
    return (row) => callOfSample[row] === NONE || !isOrdinary[callOfSample[row]];
  });
  const table = new SiteTable(new Selection(ordinary, { clock: 'wall' }));
  cache.set(data, table);
  return table;
}
