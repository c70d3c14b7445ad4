// The sites that held the loop.
import { NONE, type ProfileData } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import type { Step } from '../findings/finding-context';
import { type Finding, findingsOf } from '../findings/findings';
import { type Filter, withStacksOf } from '../select/filter';
import { type CallSite, SiteTable } from '../shares/call-sites';
import { Selection } from '../shares/selection';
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

/** After the first, a site must add this share of the samples. */
const LEAST_IN_ONE = 0.1;
/** Unless it held a stall. */
const LEAST_IN_ALL = 0.02;
const MOST_IN_ONE = 3;
const MOST_IN_ALL = 10;

/** A blocked loop is blocked whether or not it is on a CPU. */
export function selectRuns(data: ProfileData, runs: readonly BusyRun[], hide: Filter['hide']): Selection {
  const slices = runs.flatMap((run) => run.slices);
  return new Selection(withStacksOf(excerptOf(data, slices), { hide }), { clock: 'wall' });
}

/** Node's own code is to blame only where no other is for much. */
function findingsIn(selection: Selection, top: number): Finding[] {
  const table = new SiteTable(selection);
  const { findings } = findingsOf(table, { top });
  if ((findings.at(-1)?.joint.fraction ?? 0) >= LEAST_IN_ONE) return findings;
  const withNode = findingsOf(table, { top, nodeFrames: true }).findings;
  return withNode.length > 0 ? withNode : findings;
}

function siteOf({ site, path }: Finding): StallSite {
  const { file, line, column, function: name, hits, fraction, interval } = site;
  return { file, line, column, function: name, text: site.text, hits, fraction, interval, path };
}

export function sitesOf(selection: Selection): StallSite[] {
  return findingsIn(selection, MOST_IN_ONE)
    .filter(({ addedHits }, index) => index === 0 || addedHits >= LEAST_IN_ONE * selection.tally.samples)
    .map((finding) => siteOf(finding));
}

/** The runs in which the site is on half or more of the busy samples. `data` has a stream for each of their slices. */
function heldBy(data: ProfileData, runs: readonly BusyRun[], { file, line, column }: CallSite): BusyRun[] {
  const site = data.sites.findIndex((one) => one.line === line && one.column === column && one.file === file);
  const { frame, parent } = data.stacks;
  const holds = new Uint8Array(frame.length);
  for (let stack = 0; stack < frame.length; stack++)
    holds[stack] =
      data.frames.site[frame[stack]] === site ? 1 : parent[stack] === NONE ? 0 : holds[parent[stack]];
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
export function causesOf(selection: Selection, runs: readonly BusyRun[], top = MOST_IN_ALL): StallCause[] {
  const causes = findingsIn(selection, top).map((finding): StallCause => {
    const held = heldBy(selection.data, runs, finding.site);
    const longestMs = held.reduce((most, { from, to }) => Math.max(most, to - from), 0);
    return {
      ...siteOf(finding),
      stalls: held.length,
      longestMs: held.length > 0 ? toMicros(longestMs) : null,
    };
  });
  return causes.filter(
    ({ stalls, fraction }, index) => index === 0 || stalls > 0 || fraction >= LEAST_IN_ALL,
  );
}

/** Unix milliseconds hold no finer fraction. */
export function toMicros(ms: number): number {
  return Math.round(1000 * ms) / 1000;
}
