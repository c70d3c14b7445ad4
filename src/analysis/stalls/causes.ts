// Finds the sites that held the event loop during stalls.
import { NONE, type ProfileData } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import type { Step } from '../findings/finding-context';
import { type Finding, findingsOf } from '../findings/findings';
import { type Filter, withStacksOf } from '../select/filter';
import { stacksHolding } from '../select/stacks-holding';
import { type CallSite, SiteTable } from '../shares/call-sites';
import { Selection } from '../shares/selection';
import { isSamePosition } from '../shares/source-site';
import { excerptOf } from './excerpt';
import type { BusyRun } from './turns';

export interface StallSite extends Pick<
  CallSite,
  'file' | 'line' | 'column' | 'function' | 'text' | 'hits' | 'fraction' | 'interval'
> {
  /** The heaviest way to the site, outermost first. */
  path: Step[];
}

/** A site that stalls have in common. Its share is of the samples in all of them. */
export interface StallCause extends StallSite {
  /** The stalls of which it was half or more. */
  stalls: number;
  /** The longest of those. Null if there is none. */
  longestMs: number | null;
}

/** Within one stall, each site after the first must add this share of the samples. */
const LEAST_SHARE_OF_STALL = 0.1;
/** Over all stalls, each site after the first must have this share, unless it was half or more of some stall. */
const LEAST_SHARE_OF_ALL_STALLS = 0.02;
const MOST_SITES_PER_STALL = 3;
const MOST_CAUSES = 10;

/** The samples of these runs. The clock is always 'wall', since the loop is held whether or not it is on a CPU. */
export function selectRuns(data: ProfileData, runs: readonly BusyRun[], hide: Filter['hide']): Selection {
  const slices = runs.flatMap((run) => run.slices);
  return new Selection(withStacksOf(excerptOf(data, slices), { hide }), { clock: 'wall' });
}

/** Sites in Node's own code are named only if the findings outside it cover too little of the time. */
function findingsIn(selection: Selection, top: number): Finding[] {
  const table = new SiteTable(selection);
  const { findings } = findingsOf(table, { top });
  if ((findings.at(-1)?.joint.fraction ?? 0) >= LEAST_SHARE_OF_STALL) return findings;
  const withNode = findingsOf(table, { top, nodeFrames: true }).findings;
  return withNode.length > 0 ? withNode : findings;
}

function siteOf({ site, path }: Finding): StallSite {
  const { file, line, column, function: name, hits, fraction, interval } = site;
  return { file, line, column, function: name, text: site.text, hits, fraction, interval, path };
}

export function sitesOf(selection: Selection): StallSite[] {
  return findingsIn(selection, MOST_SITES_PER_STALL)
    .filter(
      ({ addedHits }, index) => index === 0 || addedHits >= LEAST_SHARE_OF_STALL * selection.tally.samples,
    )
    .map((finding) => siteOf(finding));
}

/** The runs in which the site is on half or more of the busy samples. `data` has a stream for each of their slices. */
function heldBy(data: ProfileData, runs: readonly BusyRun[], position: CallSite): BusyRun[] {
  const site = data.sites.findIndex((one) => isSamePosition(one, position));
  const isAtSite = Uint8Array.from(data.frames.site, (one) => Number(one === site));
  const holds = stacksHolding(data.stacks, isAtSite);
  let next = 0;
  return runs.filter(({ slices }) => {
    let balance = 0;
    for (const { samples } of data.streams.slice(next, (next += slices.length))) {
      const { kind, stack, weight } = samples;
      for (let row = 0; row < kind.length; row++)
        if (kind[row] < BUSY_KINDS)
          balance += stack[row] !== NONE && holds[stack[row]] ? weight[row] : -weight[row];
    }
    return balance >= 0;
  });
}

/** `selection` is what `selectRuns` gives for the runs. */
export function causesOf(selection: Selection, runs: readonly BusyRun[], top = MOST_CAUSES): StallCause[] {
  const causes = findingsIn(selection, top).map((finding): StallCause => {
    const held = heldBy(selection.data, runs, finding.site);
    const longestMs = held.reduce((most, { from, to }) => Math.max(most, to - from), 0);
    return {
      ...siteOf(finding),
      stalls: held.length,
      longestMs: held.length > 0 ? roundedMs(longestMs) : null,
    };
  });
  return causes.filter(
    ({ stalls, fraction }, index) => index === 0 || stalls > 0 || fraction >= LEAST_SHARE_OF_ALL_STALLS,
  );
}

/** Rounds milliseconds to a whole microsecond. A difference of two Unix times has only rounding error below that. */
export function roundedMs(ms: number): number {
  return Math.round(1000 * ms) / 1000;
}
