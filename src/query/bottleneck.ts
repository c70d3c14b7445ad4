import { type Verdict, verdictOn } from '../analysis/bottleneck/bottleneck';
import { type PoolAccount, poolAccountOf } from '../analysis/bottleneck/pool-account';
import { choosesCalls } from '../analysis/select/call-filter';
import { inWindow, picksTags } from '../analysis/select/filter';
import { loadIn } from '../analysis/select/load';
import { Selection } from '../analysis/shares/selection';
import { chosenStretch, coverageOf } from '../profile/stretch';
import type { Scope } from './reader';

export interface Limits {
  /** About all that the chosen threads did in the chosen time, whatever the other filters. Null if that is too little, and for bytes. */
  readonly bottleneck: Verdict | null;
  /** Null if no job passes the filters, for bytes, or under a filter by kind or by call. */
  readonly pool: PoolAccount | null;
  /** Whether both leave out a server's start-up. */
  readonly isAfterStartUp: boolean;
  /** The length of a load test, if the verdict leaves out the idle time before and after it. */
  readonly loadMs?: number;
  /** Set if the verdict counts samples that a filter keeps out of the rest of the report. */
  readonly ignoresFilter?: true;
}

/** A smaller start-up changes no verdict, so the samples are not arranged again to leave it out. */
const NOTABLE_START_UP = 0.02;
/** Where the pool is the limit and the thread is busy for less than this, the thread's own costs are not worth showing. */
const LEAST_BUSY_BESIDE_POOL = 0.2;

const known = new WeakMap<Scope, Limits>();

/** The chosen threads during a load test. Null if the recording shows none. */
function underLoad({ data, filters: { thread, pid }, apart }: Scope) {
  const load = loadIn(inWindow(data, { from: apart.startUp?.endSeconds, thread, pid }));
  if (!load) return null;
  const [from, to] = [load.from, load.to].map((time) => (time - coverageOf(data).from) / 1000);
  return { window: inWindow(data, { from, to, thread, pid }), ms: load.to - load.from };
}

function findLimits(scope: Scope): Limits {
  const { filters, selection } = scope;
  if (selection.memoryMetric) return { bottleneck: null, pool: null, isAfterStartUp: false };
  const { to, thread, pid, kind, focus, hide } = filters;
  const { startUp } = scope.apart;
  const isAfterStartUp = startUp !== null && startUp.fraction >= NOTABLE_START_UP;
  const window = inWindow(scope.data, {
    from: isAfterStartUp ? startUp.endSeconds : filters.from,
    to,
    thread,
    pid,
  });
  const isByCall = choosesCalls(window.streams, filters);
  const picksStacks = picksTags(filters) || (focus ?? hide) !== undefined;
  const loaded = chosenStretch(scope.data, filters) ? null : underLoad(scope);
  const isAllWallTime =
    selection.clock === 'wall' && !isAfterStartUp && !loaded && !kind && !picksStacks && !isByCall;
  const wholePool = poolAccountOf(window);
  const judgedPool = loaded ? poolAccountOf(loaded.window) : wholePool;
  const showsPool = !isByCall && (kind?.includes('pool') ?? true);
  const pool = !showsPool ? null : picksStacks ? poolAccountOf(window, filters) : wholePool;
  return {
    bottleneck: verdictOn(
      isAllWallTime ? selection : new Selection(loaded?.window ?? window, { clock: 'wall' }),
      judgedPool,
      scope.collections,
    ),
    // The table has every job. How full the pool was is part of the verdict.
    pool: pool && loaded && judgedPool ? { ...pool, fullFraction: judgedPool.fullFraction } : pool,
    isAfterStartUp,
    ...(loaded && { loadMs: loaded.ms }),
    ...((selection.filteredOut ?? 0) > 0 && { ignoresFilter: true }),
  };
}

export function limitsOf(scope: Scope): Limits {
  const limits = known.get(scope) ?? findLimits(scope);
  known.set(scope, limits);
  const { pool } = limits;
  // The caller gets a list of its own, as the API hands it out.
  return { ...limits, pool: pool && { ...pool, sites: [...pool.sites] } };
}

/** Whether the threads do little but wait for the pool. */
export function onlyWaitsForPool({ bottleneck, pool }: Limits): boolean {
  return pool !== null && bottleneck?.kind === 'pool' && bottleneck.busyFraction < LEAST_BUSY_BESIDE_POOL;
}
