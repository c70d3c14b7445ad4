// What the thread pool did, by the call that queued it.
import { groupBy } from '../../base/sums';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { coveredMillis, stretchOf } from '../../profile/stretch';
import { processKey } from '../../profile/threads';
import { clopperPearson, type Interval } from '../../stats/share';
import { OWNER_RANK, ownerOf } from '../select/code-owner';
import { type Filter, tagFiltersIn, withStacksOf } from '../select/filter';
import { asSamples } from '../select/pool-samples';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';

interface PoolTimes {
  jobs: number;
  /** Jobs in a flood of small file operations that were not followed. If there are any, the sums are estimates. */
  skippedJobs: number;
  /** This and `runningMs` are clocked, and summed over jobs. */
  queuedMs: number;
  runningMs: number;
  /** From samples. It includes the threads that an addon's jobs hand their work to. */
  cpuMs: number;
}

/** The jobs that one call queued. */
export interface PoolSite extends PoolTimes {
  /** The innermost call in your code, or else in a package, or else in Node. Null if the jobs' stack is not known. */
  site: SourceSite | null;
  /** Its share of the pool's CPU time. */
  cpuFraction: number;
  cpuInterval: Interval;
  /** Its share of the time for which the pool's threads ran while other jobs were queued. */
  queueFraction: number;
}

/** All the jobs of the thread pool. */
export interface PoolAccount extends PoolTimes {
  /** The most threads that one process was seen to use. */
  threads: number;
  /** The share of the time for which every thread was taken and jobs were queued, in the process where it is most. */
  fullFraction: number;
  /** Longest running first. */
  sites: PoolSite[];
}

interface Sums extends PoolTimes {
  aheadMs: number;
  instants: number;
}

const noSums = (): Sums => ({
  jobs: 0,
  skippedJobs: 0,
  queuedMs: 0,
  runningMs: 0,
  cpuMs: 0,
  aheadMs: 0,
  instants: 0,
});

/** The innermost of the sites that the user can change most readily. In Node's own code, the innermost of all. */
function queuingSite({ stacks, frames, functions, sites }: ProfileData, leaf: number): number {
  let [best, bestRank] = [NONE, -1];
  for (let stack = leaf; stack !== NONE && bestRank < OWNER_RANK.program; stack = stacks.parent[stack]) {
    const frame = stacks.frame[stack];
    if (functions[frames.function[frame]].kind >= FunctionKind.omitted) break;
    const site = frames.site[frame];
    const rank = site === NONE ? -1 : OWNER_RANK[ownerOf(sites[site].file)];
    if (rank > bestRank) [best, bestRank] = [site, rank];
  }
  return best;
}

function fullFractionOf(process: readonly Stream[]): number {
  const threads = process.reduce((most, { pool }) => Math.max(most, pool?.threads ?? 0), 1);
  const aheadMicros = process.reduce(
    (all, { pool }) => pool?.rows.aheadMicros.reduce((sum, some) => sum + some, all) ?? all,
    0,
  );
  return Math.min(1, aheadMicros / 1000 / threads / coveredMillis(process.map(stretchOf))) || 0;
}

/** Streams whose samples are the rows of their pools, with a weight of 0 where the filter leaves a row out. */
function filteredRows(window: ProfileData, { focus, hide, ...filter }: Filter): ProfileData {
  const streams = window.streams.flatMap((stream): Stream[] => {
    const rows = stream.pool?.rows;
    if (!rows) return [];
    return [
      {
        ...stream,
        tracked: undefined,
        samples: asSamples(
          rows,
          rows.instants.map(() => 1),
        ),
      },
    ];
  });
  return withStacksOf({ ...window, streams }, { ...tagFiltersIn(filter), focus, hide });
}

function sumsBySite(data: ProfileData): Map<number, Sums> {
  const bySite = new Map<number, Sums>();
  const byStack = new Map<number, Sums>();
  const sumsAt = (stack: number) => {
    const site = queuingSite(data, stack);
    const sums = bySite.get(site) ?? noSums();
    bySite.set(site, sums);
    byStack.set(stack, sums);
    return sums;
  };
  for (const { samples, pool, rate } of data.streams) {
    const { jobs, skippedJobs, queuedMicros, runningMicros, aheadMicros, instants } = pool!.rows;
    const millis = timeAt(rate, 'ms');
    samples.stack.forEach((stack, row) => {
      if (samples.weight[row] === 0 || jobs[row] + runningMicros[row] + instants[row] === 0) return;
      const sums = byStack.get(stack) ?? sumsAt(stack);
      sums.jobs += jobs[row];
      sums.skippedJobs += skippedJobs[row];
      sums.queuedMs += queuedMicros[row] / 1000;
      sums.runningMs += runningMicros[row] / 1000;
      sums.aheadMs += aheadMicros[row] / 1000;
      sums.instants += instants[row];
      sums.cpuMs += millis.amountOf(instants[row]);
    });
  }
  return bySite;
}

function timesOf({ jobs, skippedJobs, queuedMs, runningMs, cpuMs }: Sums): PoolTimes {
  const toMicros = (ms: number) => Math.round(1000 * ms) / 1000;
  return {
    jobs: Math.round(jobs),
    skippedJobs: Math.round(skippedJobs),
    queuedMs: toMicros(queuedMs),
    runningMs: toMicros(runningMs),
    cpuMs: toMicros(cpuMs),
  };
}

/** `window` is already cut to threads and time. Null if no job passes the filter. */
export function poolAccountOf(window: ProfileData, filter: Filter = {}): PoolAccount | null {
  if (!window.streams.some(({ pool }) => pool)) return null;
  const data = filteredRows(window, filter);
  const bySite = [...sumsBySite(data)].sort(([, a], [, b]) => b.runningMs - a.runningMs);
  if (bySite.length === 0) return null;
  const all = noSums();
  for (const [, sums] of bySite) for (const key of Object.keys(all) as (keyof Sums)[]) all[key] += sums[key];
  const processes = [...groupBy(window.streams, processKey).values()];
  return {
    threads: data.streams.reduce((most, { pool }) => Math.max(most, pool!.threads), 0),
    fullFraction: processes.reduce((most, process) => Math.max(most, fullFractionOf(process)), 0),
    ...timesOf(all),
    sites: bySite.map(([site, sums]) => {
      const cpuFraction = sums.cpuMs / all.cpuMs || 0;
      return {
        site: site === NONE ? null : sourceSiteOf(data, site),
        ...timesOf(sums),
        cpuFraction,
        cpuInterval: clopperPearson(cpuFraction * all.instants, all.instants),
        queueFraction: sums.aheadMs / all.aheadMs || 0,
      };
    }),
  };
}
