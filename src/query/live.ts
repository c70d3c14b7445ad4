import type { CallSite } from '../analysis/shares/call-sites';
import { noticesOf } from '../analysis/views/notices';
import type { ProfileData, Stream, Stretch } from '../profile/model';
import { stretchOf } from '../profile/stretch';
import { type Limits, limitsOf, onlyWaitsForPool } from './bottleneck';
import type { Status } from './questions';
import { Scope } from './reader';
import { largestSites } from './report';

// What `profiler top` shows of a recording that is still going.

/** Every live stream lacks its end, and the intervals show how few the samples are. */
const NEEDLESS_NOTICES = ['cut-off', 'few-samples'];

export interface LiveReport extends Status, Limits {
  /** The largest sites outside Node's own code, or in it if there is no other. */
  readonly sites: CallSite[];
}

/** `window` is in Unix milliseconds. */
export function liveReportOf(data: ProfileData, window: Stretch, top: number): LiveReport {
  // Threads that ended before the window would be counted in the headline.
  const isInWindow = (stream: Stream) => !stream.ended || stretchOf(stream).to > window.from;
  const ids = new Set(data.streams.filter(isInWindow).map(({ id }) => id));
  const began = data.streams.reduce((first, { startedAt }) => Math.min(first, startedAt), window.to);
  const range = { from: (window.from - began) / 1000, to: (window.to - began) / 1000 };
  const scopeBy = (clock?: 'cpu') => {
    const windowed = new Scope(data, { ...range, clock });
    return windowed.within(windowed.selection.streams.filter(({ id }) => ids.has(id)));
  };
  const ofThreads = scopeBy();
  const limits = limitsOf(ofThreads);
  // Only the CPU clock counts the pool's work.
  const scope = onlyWaitsForPool(limits) ? scopeBy('cpu') : ofThreads;
  // The window is no filter that the user chose.
  const overview = { ...scope.overview, filteredOut: null };
  const outsideNode = largestSites(scope.table, top, false);
  return {
    ...limits,
    overview,
    notices: noticesOf(overview, scope.selection).filter(
      ({ code, minor }) => !minor && !NEEDLESS_NOTICES.includes(code),
    ),
    sites: outsideNode.length > 0 ? outsideNode : largestSites(scope.table, top, true),
  };
}
