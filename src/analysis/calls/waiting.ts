// Splits the time of calls into running and waiting, and charges the waiting to `await` sites. These times come from
// the clock. Only the time held up is estimated from samples.
import { addTo } from '../../base/sums';
import { Kept } from '../../profile/calls';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { type CallTest, WantedCalls } from '../select/call-filter';
import { OWNER_RANK, ownerOf } from '../select/code-owner';
import { isApproximate } from '../select/tally';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { type HeldUp, HoldUps } from './held-up';
import { microsBeforeStream, SeriesWaits } from './series-waits';

export interface AwaitSite {
  /** The deepest `await` in the program's own code, if there is one. Null for waits at no known `await`. */
  site: SourceSite | null;
  ms: number;
  /** Of the time in the calls. */
  fraction: number;
  /** The awaiting callers under which it waited longest, outermost first. */
  callers: SourceSite[];
}

/** Times are sums over the calls. Under load only a random few are clocked, and each counts for all it stands for. */
export interface Waiting {
  /** The calls whose waits were clocked. */
  clockedCalls: number;
  /** The calls that they stand for. This is more than `clockedCalls` if those were picked at random. */
  calls: number;
  totalMs: number;
  runningMs: number;
  /** Includes the time held up. */
  waitingMs: number;
  /** The part of `waitingMs` that lies in rotated files which were not read. Its `await`s may be unknown. */
  unreadMs: number;
  /** The calls, by what took most of their time. */
  mostly: { running: number; waiting: number; heldUp: number };
  /** Longest first. */
  awaits: AwaitSite[];
  /** Null under a fallback engine, which cannot tell whose a sample is. */
  heldUp: HeldUp | null;
}

/** A call that waited for fewer sampling gaps never counts as mostly held up, since chance would decide that. */
const FEWEST_GAPS = 5;

/**
 * A stack's sites in the program's own code, outermost first. If there are none, those in packages, or else in Node.
 * The last is the `await` that the wait is charged to, and the others are its callers.
 */
function awaitChain({ stacks, frames, sites }: ProfileData, stack: number): number[] {
  const chain: number[] = [];
  for (let at = stack; at !== NONE; at = stacks.parent[at]) {
    if (frames.site[stacks.frame[at]] !== NONE) chain.push(frames.site[stacks.frame[at]]);
  }
  const rankOf = (site: number) => OWNER_RANK[ownerOf(sites[site].file)];
  const best = chain.reduce((most, site) => Math.max(most, rankOf(site)), 0);
  return chain.filter((site) => rankOf(site) === best).reverse();
}

function awaitSites(
  data: ProfileData,
  byStack: ReadonlyMap<number, number>,
  totalMicros: number,
): AwaitSite[] {
  const bySite = new Map<number, { micros: number; callers: number[] }>();
  for (const [stack, micros] of [...byStack].sort((a, b) => b[1] - a[1])) {
    const callers = awaitChain(data, stack);
    const site = callers.pop() ?? NONE;
    const sum = bySite.get(site) ?? { micros: 0, callers };
    bySite.set(site, sum);
    sum.micros += micros;
  }
  return [...bySite]
    .map(([site, { micros, callers }]) => ({
      site: site === NONE ? null : sourceSiteOf(data, site),
      ms: micros / 1000,
      fraction: totalMicros > 0 ? micros / totalMicros : 0,
      callers: callers.map((caller) => sourceSiteOf(data, caller)),
    }))
    .sort((a, b) => b.ms - a.ms);
}

/** The clocked calls that are wanted and have ended. One inside another is part of that one, and is left out. */
function clockedCalls(stream: Stream, isWanted: CallTest): Set<number> {
  const { tracked } = stream;
  const clocked = new Set<number>();
  if (!tracked) return clocked;
  const wanted = new WantedCalls(stream, tracked, isWanted);
  const { kept, endMicros } = tracked.calls;
  endMicros.forEach((end, call) => {
    if (kept[call] & Kept.clocked && !Number.isNaN(end) && wanted.outermost(call, end) === call)
      clocked.add(call);
  });
  return clocked;
}

/** How the wanted calls spent their time. Null if none of them was clocked. `data` must have all its samples. */
export function waitingOf(data: ProfileData, isWanted: CallTest): Waiting | null {
  const byStack = new Map<number, number>();
  const holdUps = new HoldUps(data);
  const series = SeriesWaits.of(data.streams);
  let unreadMicros = 0;
  const mostly = { running: 0, waiting: 0, heldUp: 0 };
  let [count, totalMicros, waitingMicros, knowsSamples] = [0, 0, 0, true];
  for (const stream of data.streams) {
    const clocked = clockedCalls(stream, isWanted);
    if (!stream.tracked || clocked.size === 0) continue;
    count += clocked.size;
    knowsSamples &&= !isApproximate(stream);
    const { calls, waits } = stream.tracked;
    const [waited, held] = [new Float64Array(calls.name.length), new Float64Array(calls.name.length)];
    waits.call.forEach((call, wait) => {
      if (!clocked.has(call)) return;
      const [micros, times] = [waits.durationMicros[wait], calls.weight[call]];
      addTo(byStack, waits.stack[wait], times * micros);
      waited[call] += micros;
      const start = waits.startMicros[wait];
      const end = start + micros;
      if (start < 0) unreadMicros += times * microsBeforeStream(series.piecesOf(stream, start, end).at(-1)!);
      if (isApproximate(stream)) return;
      held[call] += holdUps.add(series.piecesOf(stream, series.overtakenAt(stream)[wait], end), times);
    });
    for (const call of clocked) {
      const times = calls.weight[call];
      totalMicros += times * Math.max(calls.durationMicros[call], waited[call]);
      waitingMicros += times * waited[call];
      const canTell = waited[call] >= timeAt(stream.rate, 'µs').amountOf(FEWEST_GAPS);
      if (waited[call] <= calls.durationMicros[call] / 2) mostly.running += times;
      else if (canTell && held[call] > waited[call] / 2) mostly.heldUp += times;
      else mostly.waiting += times;
    }
  }
  if (count === 0) return null;
  return {
    clockedCalls: count,
    calls: mostly.running + mostly.waiting + mostly.heldUp,
    totalMs: totalMicros / 1000,
    runningMs: (totalMicros - waitingMicros) / 1000,
    waitingMs: waitingMicros / 1000,
    unreadMs: unreadMicros / 1000,
    mostly,
    awaits: awaitSites(data, byStack, totalMicros),
    heldUp: knowsSamples ? holdUps.finish(waitingMicros, totalMicros) : null,
  };
}
