// What the findings, which are all single sites, do not show about the run as a whole.
import { percent } from '../../base/numbers';
import { NONE } from '../../profile/model';
import { ThreadState } from '../../profile/records';
import { weightWhere } from '../shares/breakdown';
import type { MainPackage } from '../select/main-package';
import type { Selection } from '../shares/selection';
import { loadingOf } from '../views/loading';
import type { Remark } from './remark';
import { trackHints } from './track-hint';

/** A remark is made when its share is surely above this. */
const LARGE_SHARE = 0.2;
/** If no finding reaches this share, a remark says that the time is spread evenly. */
const SPREAD_SHARE = 0.05;
/** If loading takes over this share, what is left of the run may well be shorter than Node's own start. */
const MOSTLY_LOADING = 0.7;

export const BLOCKED_ADVICE =
  'Faster code will not shorten a wait. --kind blocked shows the calls that wait.';
export const LOADING_ADVICE =
  'To load less, import only the parts that are used, import them later, or bundle them. --by package shows whose they are.';

/** `largestHits` are the hits of the largest finding. `findings` has the site of each finding. */
export function remarksOn(
  selection: Selection,
  mainPackage: MainPackage | null,
  largestHits: number,
  findings: readonly number[] = [],
): Remark[] {
  const { tally, intervals, facts, totals } = selection;
  const remarks: Remark[] = [];
  const isBytes = selection.memoryMetric !== undefined;
  const remark = (code: string, hits: number, message: (share: string) => string) => {
    const fraction = hits / tally.samples;
    remarks.push({ code, message: message(percent(fraction)), fraction });
  };
  const ifLarge: typeof remark = (code, hits, message) => {
    if (intervals.of(hits)[0] > LARGE_SHARE) remark(code, hits, message);
  };
  ifLarge(
    'blocked',
    weightWhere(tally, tally.state, ThreadState.blocked),
    (share) => `The thread is blocked for ${share} of its busy time. ${BLOCKED_ADVICE}`,
  );
  ifLarge(
    'kernel',
    weightWhere(tally, tally.state, ThreadState.kernel),
    (share) =>
      `The kernel takes ${share}. Fewer and larger system calls may help. --kind kernel shows the calls.`,
  );
  const loading = loadingOf(selection).hits;
  ifLarge(
    'module-loading',
    loading,
    (share) => `Loading modules takes ${share} of the ${isBytes ? 'bytes' : 'samples'}. ${LOADING_ADVICE}`,
  );
  if (!isBytes && selection.filteredOut === null && loading > MOSTLY_LOADING * tally.samples) {
    remark(
      'node-start',
      loading,
      () =>
        "Node's own start comes before sampling, so the whole command will gain less than these figures say.",
    );
  }
  if (mainPackage) {
    remark(
      'main-package',
      mainPackage.hits,
      (share) =>
        `${share} of the ${isBytes ? 'bytes are' : 'time is'} inside ${mainPackage.name}, so the findings look inside it. --hide ${mainPackage.name} shows your calls to it.`,
    );
  }
  const underSites = selection.ends.reduce(
    (sum, node) => (facts.lastSiteOutsideNode[node] === NONE ? sum : sum + totals[node + 1] - totals[node]),
    0,
  );
  if (
    underSites > tally.samples / 2 &&
    largestHits < SPREAD_SHARE * tally.samples &&
    intervals.of(largestHits)[1] < 2 * SPREAD_SHARE
  ) {
    remark(
      'spread',
      largestHits,
      () =>
        `The ${isBytes ? 'bytes are' : 'time is'} spread evenly: no finding reaches ${100 * SPREAD_SHARE}%. Look for a whole step to skip, with --tree top-down.`,
    );
  }
  return isBytes ? remarks : [...remarks, ...trackHints(selection, findings)];
}
