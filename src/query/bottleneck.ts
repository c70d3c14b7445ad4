import { type Verdict, verdictOn } from '../analysis/bottleneck/bottleneck';
import { type PoolAccount, poolAccountOf } from '../analysis/bottleneck/pool-account';
import { choosesCalls } from '../analysis/select/call-filter';
import { inWindow } from '../analysis/select/filter';
import { Selection } from '../analysis/shares/selection';
import type { Scope } from './reader';

export interface Limits {
  /** About all that the chosen threads did in the chosen time, whatever the other filters. Null if that is too little, and for bytes. */
  readonly bottleneck: Verdict | null;
  /** Null if no job passes the filters, for bytes, or under a filter by kind or by call. */
  readonly pool: PoolAccount | null;
}

/** A smaller start-up changes no verdict, so the samples are not arranged again to leave it out. */
const NOTABLE_START_UP = 0.02;

export function limitsOf(scope: Scope, top?: number): Limits {
  const { filters, selection } = scope;
  if (selection.memoryMetric) return { bottleneck: null, pool: null };
  const { to, thread, pid, kind, label, focus, hide } = filters;
  const { startUp } = scope.apart;
  const from = startUp && startUp.fraction >= NOTABLE_START_UP ? startUp.endSeconds : filters.from;
  const window = inWindow(scope.data, { from, to, thread, pid });
  const isByCall = choosesCalls(window.streams, filters);
  const picksStacks = (label ?? focus ?? hide) !== undefined;
  const isAllWallTime =
    selection.clock === 'wall' && from === filters.from && !kind && !picksStacks && !isByCall;
  const wholePool = poolAccountOf(window, {}, top);
  const showsPool = !isByCall && (kind?.includes('pool') ?? true);
  return {
    bottleneck: verdictOn(
      isAllWallTime ? selection : new Selection(window, { clock: 'wall' }),
      wholePool,
      scope.collections,
    ),
    pool: !showsPool ? null : picksStacks ? poolAccountOf(window, filters, top) : wholePool,
  };
}
