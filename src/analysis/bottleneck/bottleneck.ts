// Decides what limits a run.
import { coveredMillis, stretchOf } from '../../profile/stretch';
import { SampleKind, ThreadState } from '../../profile/records';
import { hasCoarseClock } from '../../profile/timing';
import { lacks } from '../../profile/unknowns';
import type { CollectionSummary } from '../memory/collection-summary';
import { isConditional } from '../select/call-filter';
import { cpuUse } from '../select/usage';
import type { Selection } from '../shares/selection';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { loadingOf } from '../views/loading';
import type { PoolAccount } from './pool-account';
import { type TimeSplit, timeSplitOf } from './time-split';

/** The first three are work that the sampled threads do themselves. */
export type Limit = 'code' | 'collections' | 'loading' | 'pool' | 'outside' | 'machine';

/** What limits a run. docs/internals/findings.md says how that is decided. */
export interface Verdict {
  kind: Limit;
  /** Shares of the run's wall time, which add up to 1. */
  shares: Record<Limit, number>;
  /** The part of `shares.outside` that a thread spent blocked in a call. The event loop was idle for the rest. */
  blockedFraction: number;
  /** The share of the time in which a sampled thread was not idle. Findings by the wall clock are shares of that. */
  busyFraction: number;
  /** The call that most of the limit belongs to, for imports, collections and the pool. Null if none is known to. */
  site: SourceSite | null;
  /** CPU time that no sample and no job accounts for, if that could be what the threads wait for. */
  untracedCpuMs: number | null;
  /** Set for another sampler than ours. `code` then includes blocked calls, and `outside` the thread pool. */
  coarse?: true;
}

/** With fewer, chance would decide. */
const FEWEST_INSTANTS = 20;
/** Jobs that use less of their running time than this on a CPU are themselves waiting, as for a disk or for DNS. */
const WAITING_JOBS_CPU_SHARE = 0.02;
/** Even such jobs count for the pool if it is full for over this share of the time. */
const CONTENDED_POOL_SHARE = 0.1;
/** The pool holds up the run from this share of time with every thread taken, if the threads are less busy than that. */
const FULL_POOL_SHARE = 0.5;
/** Other threads are worth a mention from this much CPU time for each unit of the time that is spent waiting. */
const UNTRACED_CPU_SHARE = 0.5;

function largest<Key extends string>(shares: Record<Key, number>): Key {
  return (Object.keys(shares) as Key[]).reduce((a, b) => (shares[b] > shares[a] ? b : a));
}

/** The shares of the threads' work that go on collections and on loading modules. They have no sample in common. */
function partsOfWork(selection: Selection): {
  collections: number;
  loading: number;
  heaviestImport?: number;
} {
  const { kind, state, weight } = selection.tally;
  let [working, collecting] = [0, 0];
  weight.forEach((hits, row) => {
    if (state[row] === ThreadState.blocked) return;
    working += hits;
    if (kind[row] === SampleKind.gc) collecting += hits;
  });
  const { hits, heaviest } = loadingOf(selection);
  const loading = hits / selection.tally.samples || 0;
  return {
    loading,
    collections: Math.min(collecting / working || 0, 1 - loading),
    heaviestImport: heaviest && heaviest.hits > hits / 2 ? heaviest.site : undefined,
  };
}

/** For a file that tells neither the order of its samples nor its idle time. */
const ALL_WORK: TimeSplit = { working: 1, withoutCpu: 0, pool: 0, blocked: 0, idle: 0 };

function splitOf({ streams }: Selection, pool: PoolAccount | null): TimeSplit | null {
  if (lacks(streams, 'times') || lacks(streams, 'idle')) return ALL_WORK;
  const countsPool =
    pool !== null &&
    (pool.cpuMs >= WAITING_JOBS_CPU_SHARE * pool.runningMs || pool.fullFraction > CONTENDED_POOL_SHARE);
  return timeSplitOf(streams, countsPool);
}

function kindOf(split: TimeSplit, shares: Record<Limit, number>, poolFullFraction: number): Limit {
  // The pool's own threads may be what keeps a thread from a CPU, so that time does not count against this.
  const isPoolFull = poolFullFraction > Math.max(FULL_POOL_SHARE, split.working + split.blocked);
  return isPoolFull ? 'pool' : largest(shares);
}

function untracedCpuMs({ streams, data }: Selection, idle: number): number | null {
  const cpu = cpuUse(streams, data.streams);
  const untraced = (cpu?.otherThreadsMs ?? 0) - (cpu?.helpers?.ms ?? 0) - (cpu?.poolMs ?? 0);
  return untraced > UNTRACED_CPU_SHARE * idle * coveredMillis(streams.map(stretchOf)) ? untraced : null;
}

/** The call whose surviving objects cost most of the collections, which only a memory profile tells. */
function mainSurvivor(collected: CollectionSummary | null): SourceSite | null {
  if (!collected?.costliest || collected.costliest.fraction <= collected.fraction / 2) return null;
  const { file, line, column, function: name, text } = collected.costliest.site;
  return line === null ? null : { file, line, column, function: name, text };
}

/** `selection` has every sample of some threads and time, by the wall clock. Null if it is too little to tell. */
export function verdictOn(
  selection: Selection,
  pool: PoolAccount | null,
  collected: CollectionSummary | null,
): Verdict | null {
  const { streams, tally, data } = selection;
  if (tally.samples + tally.others.idle < FEWEST_INSTANTS || streams.some(isConditional)) return null;
  // Work cannot be told from waiting for a CPU there, nor from a short wait in a call.
  if (streams.some(hasCoarseClock)) return null;
  const split = splitOf(selection, pool);
  if (!split) return null;
  const { collections, loading, heaviestImport } = partsOfWork(selection);
  const shares = {
    code: split.working * Math.max(0, 1 - collections - loading),
    collections: split.working * collections,
    loading: split.working * loading,
    pool: split.pool,
    outside: split.blocked + split.idle,
    machine: split.withoutCpu,
  };
  const kind = kindOf(split, shares, pool?.fullFraction ?? 0);
  const mainJobs = pool?.sites.find(({ runningMs }) => runningMs > pool.runningMs / 2);
  const sites: Partial<Record<Limit, SourceSite | null>> = {
    pool: mainJobs?.site,
    collections: mainSurvivor(collected),
    loading: heaviestImport === undefined ? null : sourceSiteOf(data, heaviestImport),
  };
  return {
    kind,
    shares,
    blockedFraction: split.blocked,
    busyFraction: Math.max(0, 1 - split.idle - split.pool),
    site: sites[kind] ?? null,
    untracedCpuMs:
      kind === 'outside' && split.idle > split.blocked ? untracedCpuMs(selection, split.idle) : null,
    ...(streams.some(({ engine }) => engine !== 'native') && { coarse: true }),
  };
}
