// Finds the load test in a server's recording. The server is idle before and after it, which says nothing of its limit.
import { NONE, type ProfileData, type Stretch } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import { hull, stretchOf } from '../../profile/stretch';
import { lacks } from '../../profile/unknowns';
import { stacksInRequests } from './startup';

/** This share of the requests' samples is left out at each end, so that a lone health check is no part of the load. */
const STRAY_SHARE = 0.01;
const LEAST_LOAD = { samples: 10, ms: 500 };
/** The load must hold at least this share of the busy samples, and at most this share of the time. */
const LEAST_OF_WORK = 0.9;
const MOST_OF_TIME = 0.9;

/** Calls `visit` with the Unix time, the weight and the stack of each busy row. */
function forEachBusy(
  { streams }: ProfileData,
  visit: (at: number, hits: number, stack: number) => void,
): void {
  for (const { samples, startedAt } of streams) {
    const { kind, weight, timeMicros, stack } = samples;
    for (let row = 0; row < kind.length; row++) {
      if (kind[row] < BUSY_KINDS && weight[row] > 0)
        visit(startedAt + timeMicros[row] / 1000, weight[row], stack[row]);
    }
  }
}

/** The stretch in which requests came. Null unless the threads did little else, and were idle for a while outside it. */
export function loadIn(data: ProfileData): Stretch | null {
  if (data.streams.length === 0 || lacks(data.streams, 'times')) return null;
  const inRequests = stacksInRequests(data);
  if (!inRequests.includes(1)) return null;
  const found: number[] = [];
  forEachBusy(data, (at, _, stack) => stack !== NONE && inRequests[stack] && found.push(at));
  if (found.length < LEAST_LOAD.samples) return null;

  const times = Float64Array.from(found).sort();
  const strays = Math.floor(STRAY_SHARE * times.length);
  const [from, to] = [times[strays], times[times.length - 1 - strays]];
  const whole = hull(data.streams.map(stretchOf));
  if (to - from < LEAST_LOAD.ms || to - from > MOST_OF_TIME * (whole.to - whole.from)) return null;

  let [inside, all] = [0, 0];
  forEachBusy(data, (at, hits) => {
    all += hits;
    if (at >= from && at <= to) inside += hits;
  });
  return inside >= LEAST_OF_WORK * all ? { from, to } : null;
}
