// How many bytes each site held, over time.
import { firstRows } from '../../base/cut-lists';
import { countUpTo } from '../../base/search';
import { groupBy } from '../../base/sums';
import { NONE } from '../../profile/model';
import { hull } from '../../profile/stretch';
import { retainedIfBornBefore } from '../select/on-metric';
import type { Blame, MemorySite } from './blame';
import type { Life, Lives } from './lives';

/** The bytes that were alive at 60 moments of the recording. */
export interface LiveBytes {
  /** Evenly spaced Unix times in milliseconds, of which the last is the end. Each list of bytes has one entry for each. */
  times: number[];
  /** Of all sites. */
  bytes: number[];
  /** The sites that held most at any one time. */
  sites: { site: MemorySite; bytes: number[] }[];
}

const POINTS = 60;

/**
 * Each object, for the time that collections found it alive. That leaves out young garbage, which fills the young
 * generation between any two scavenges and would hide the trend. What is retained at the end counts from its birth.
 */
function lasting({ lives, parts, to, collectionTimes }: Lives): Life[] {
  const bornBefore = retainedIfBornBefore(parts, to);
  return lives.flatMap((life) => {
    const isRetained = life.died === Infinity && life.born < bornBefore;
    const born = isRetained ? life.born : collectionTimes[countUpTo(collectionTimes, life.born)];
    return born < life.died && born <= to ? { ...life, born, died: Math.min(life.died, to + 1) } : [];
  });
}

export function liveBytesOf(recordings: readonly Lives[], blame: Blame, top: number): LiveBytes {
  const { from, to } = hull(recordings);
  const times = Array.from({ length: POINTS }, (_, point) => from + ((to - from) * (point + 1)) / POINTS);
  const curveOf = (lives: readonly Life[]) => {
    const steps = new Float64Array(POINTS + 1);
    for (const { born, died, bytes } of lives) {
      steps[Math.min(countUpTo(times, born), POINTS - 1)] += bytes;
      steps[countUpTo(times, died)] -= bytes;
    }
    let held = 0;
    return times.map((_, point) => Math.max(0, Math.round((held += steps[point]))));
  };
  const lives = recordings.flatMap(lasting);
  const largest = [...groupBy(lives, ({ stack }) => blame.keyOf(stack))]
    .map(([key, ofSite]) => ({ key, bytes: curveOf(ofSite) }))
    .filter(({ key, bytes }) => key !== NONE && Math.max(...bytes) > 0)
    .sort((a, b) => Math.max(...b.bytes) - Math.max(...a.bytes));
  const sites = firstRows(largest, top, ({ key, bytes }) => ({ site: blame.describe(key), bytes }));
  return { times, bytes: curveOf(lives), sites };
}

/** The bytes that each site held when the recording ended, most first. */
export function heldAtEnd({ sites }: LiveBytes): { site: MemorySite; held: number }[] {
  return sites.map(({ site, bytes }) => ({ site, held: bytes.at(-1) ?? 0 })).sort((a, b) => b.held - a.held);
}
