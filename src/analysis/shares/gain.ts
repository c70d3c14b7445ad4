import { type HitNodes, type Interval, speedupOf } from '../../stats/share';
import { ByteMeter, type Bytes } from './bytes';
import type { Saving } from './saving';
import type { Selection } from './selection';

export interface Speedup {
  speedup: number | null;
  speedupInterval: [low: number, high: number | null];
}

/** What removing some sites would save. */
export interface Gain extends Speedup, Partial<Bytes> {
  hits: number;
  fraction: number;
  interval: Interval;
}

/** The subtrees of a selection's call tree that some sites hold. */
export type Tops = () => ArrayLike<number>;

const justHits = (hits: number): Saving => ({ hits, fewer: 0, more: 0 });

/** `possibleHits` are samples that may be the same calls'. */
function speedupFrom(selection: Selection, saving: Saving, possibleHits: number, where?: HitNodes): Speedup {
  const { tally, unsampled, charges, gainIntervals } = selection;
  const all = tally.samples + (unsampled?.all ?? 0);
  // V8's helpers work for the code that runs. What is charged to no call may still shrink in step with the samples.
  const uncharged = Math.max(0, (unsampled?.helpers ?? 0) - (charges?.whole.helpers ?? 0));
  const more = possibleHits + saving.more + uncharged * Math.min(1, saving.hits / tally.samples);
  // The bounds of a number of hits are worked out once, so these are whole where they come from estimates.
  const near = (hits: number) => Math.min(all, charges || unsampled ? Math.round(hits) : hits);
  const [least, most] = [near(saving.hits - saving.fewer), near(saving.hits + more)];
  const [low, high] = gainIntervals.of(least, most - least, where);
  return { speedup: speedupOf(saving.hits / all), speedupInterval: [1 / (1 - low), speedupOf(high)] };
}

/** The speedup from removing the samples under `tops`. */
export function speedupIn(selection: Selection, hits: number, possibleHits: number, tops: Tops): Speedup {
  return speedupFrom(
    selection,
    selection.charges?.savingAt(hits, tops()) ?? justHits(hits),
    possibleHits,
    tops,
  );
}

/** The same for samples that are no whole subtrees. `ends` are nodes of the tree from before any were charged. */
export function speedupAtEnds(
  charged: Selection,
  hits: number,
  possibleHits: number,
  where: () => { readonly ends: ArrayLike<number> },
): Speedup {
  const saving = charged.charges?.savingAtEnds(hits, where().ends) ?? justHits(hits);
  return speedupFrom(charged, saving, possibleHits, where);
}

/** The gain from removing the samples under `tops`. Bytes say nothing of speed, so they claim no speed-up. */
export function gainIn(selection: Selection, hits: number, possibleHits: number, tops: Tops): Gain {
  const share = {
    hits,
    fraction: hits / selection.tally.samples,
    interval: selection.intervals.of(hits, possibleHits, tops),
  };
  const bytes = ByteMeter.of(selection)?.at(hits, possibleHits, tops);
  return bytes
    ? { ...share, speedup: null, speedupInterval: [1, null], ...bytes }
    : { ...share, ...speedupIn(selection, hits, possibleHits, tops) };
}
