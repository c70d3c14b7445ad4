// Splits the time of calls into running and waiting, and charges the waiting to `await` sites. These times come from
// the clock. Only the time held up is estimated from samples.
import { addTo } from '../../base/sums';
import { Kept } from '../../profile/calls';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { type CallTest, WantedCalls } from '../select/call-filter';
import { isApproximate } from '../select/tally';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { type AwaitChain, AwaitChains, linksOf } from './await-chains';
import { AwaitCounts, type TimesReached } from './await-counts';
import { type HeldUp, HoldUps } from './held-up';
import { microsBeforeStream, SeriesWaits } from './series-waits';

/** One `await` of a chain. `times` says how often a call reaches it under the awaits before it. */
export type AwaitStep = SourceSite & { times: TimesReached | null };

/** The waiting at one `await` under one chain of awaiting callers. */
export interface AwaitPath {
  /** Outermost first. The last is the `await`. */
  steps: AwaitStep[];
  ms: number;
  /** Of the time in the calls. */
  fraction: number;
}

export interface AwaitSite {
  /** The deepest `await` in the program's own code, if there is one. Null for waits at no known `await`. */
  site: SourceSite | null;
  ms: number;
  /** Of the time in the calls. */
  fraction: number;
  /** How often a call reaches it, under any callers. Null if no call came back from it. */
  times: TimesReached | null;
  /** The awaiting callers under which it waited longest, outermost first. */
  callers: AwaitStep[];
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
  /**
   * The part of `waitingMs` that lies in rotated files which were not read. Its `await`s may be unknown, and it never
   * counts as held up.
   */
  unreadMs: number;
  /** The calls, by what took most of their time. One that waited for under five sampling gaps is never `heldUp`. */
  mostly: { running: number; waiting: number; heldUp: number };
  /** Longest first. */
  awaits: AwaitSite[];
  /**
   * The same waiting split by callers, longest first, down to 1% of the time. A helper's `await` may be in a loop under
   * only one.
   */
  paths: AwaitPath[];
  /** Null under a fallback engine, which cannot tell whose a sample is. */
  heldUp: HeldUp | null;
}

/** A call that waited for fewer sampling gaps never counts as mostly held up, since chance would decide that. */
const FEWEST_GAPS = 5;

/** A smaller share of the calls' time gets no path. */
const SMALLEST_PATH = 0.01;

function awaitsOf(
  data: ProfileData,
  byStack: ReadonlyMap<number, number>,
  { chains, counts }: { chains: AwaitChains; counts: AwaitCounts },
  totalMicros: number,
): Pick<Waiting, 'awaits' | 'paths'> {
  const byChain = new Map<AwaitChain | undefined, number>();
  for (const [stack, micros] of byStack) addTo(byChain, chains.of(stack), micros);
  const longestFirst = [...byChain].sort((a, b) => b[1] - a[1]);
  const bySite = new Map<number, { micros: number; chain: AwaitChain | undefined }>();
  for (const [chain, micros] of longestFirst) {
    const sum = bySite.get(chain?.site ?? NONE) ?? { micros: 0, chain };
    bySite.set(chain?.site ?? NONE, sum);
    sum.micros += micros;
  }
  const timeOf = (micros: number) => ({
    ms: micros / 1000,
    fraction: totalMicros > 0 ? micros / totalMicros : 0,
  });
  const stepsOf = (chain: AwaitChain | undefined) =>
    linksOf(chain).map((link) => ({ ...sourceSiteOf(data, link.site), times: counts.of(link) }));
  return {
    awaits: [...bySite]
      .map(([site, { micros, chain }]) => ({
        site: site === NONE ? null : sourceSiteOf(data, site),
        ...timeOf(micros),
        times: counts.of(site),
        callers: stepsOf(chain?.caller),
      }))
      .sort((a, b) => b.ms - a.ms),
    paths: longestFirst
      .filter(([chain, micros]) => chain && micros >= SMALLEST_PATH * totalMicros)
      .map(([chain, micros]) => ({ steps: stepsOf(chain), ...timeOf(micros) })),
  };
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
  const chains = new AwaitChains(data);
  const counts = new AwaitCounts(data, chains);
  const series = SeriesWaits.of(data.streams);
  let unreadMicros = 0;
  const mostly = { running: 0, waiting: 0, heldUp: 0 };
  let [count, totalMicros, waitingMicros, knowsSamples] = [0, 0, 0, true];
  for (const stream of data.streams) {
    const clocked = clockedCalls(stream, isWanted);
    if (!stream.tracked || clocked.size === 0) continue;
    count += clocked.size;
    knowsSamples &&= !isApproximate(stream);
    const { calls, waits, resumptions } = stream.tracked;
    if (resumptions) counts.add(resumptions, clocked, calls.weight);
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
    ...awaitsOf(data, byStack, { chains, counts }, totalMicros),
    heldUp: knowsSamples ? holdUps.finish(waitingMicros, totalMicros) : null,
  };
}
