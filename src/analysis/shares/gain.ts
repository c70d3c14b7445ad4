import { type HitNodes, type Interval, speedupOf } from '../../stats/share';
import { ByteMeter, type Bytes } from './bytes';
import type { Selection } from './selection';

/** What removing some sites would save. */
export interface Gain extends Partial<Bytes> {
  hits: number;
  fraction: number;
  interval: Interval;
  speedup: number | null;
  speedupInterval: [low: number, high: number | null];
}

export function gainOf(hits: number, samples: number, interval: Interval): Gain {
  const fraction = hits / samples;
  const speedupInterval: Gain['speedupInterval'] = [1 / (1 - interval[0]), speedupOf(interval[1])];
  return { hits, fraction, interval, speedup: speedupOf(fraction), speedupInterval };
}

/** The gain from removing the samples at `where`. Bytes say nothing of speed, so they claim no speed-up. */
export function gainIn(selection: Selection, hits: number, possibleHits: number, where: HitNodes): Gain {
  const gain = gainOf(hits, selection.tally.samples, selection.intervals.of(hits, possibleHits, where));
  const bytes = ByteMeter.of(selection)?.at(hits, possibleHits, where);
  return bytes ? { ...gain, speedup: null, speedupInterval: [1, null], ...bytes } : gain;
}
