import { selectCalls } from '../analysis/calls/comparison';
import type { Gain } from '../analysis/findings/findings';
import { jointGain } from '../analysis/findings/joint-gain';
import type { RowSubject } from '../analysis/shares/grouping';
import { type Neighbours, neighboursOf } from '../analysis/views/neighbours';
import { type RawSample, samplesAt } from '../analysis/views/random-samples';
import { viewOf, type ViewOptions, type ViewRow } from '../analysis/views/views';
import type { Scope } from './reader';

// What the page asks when its reader opens a row. These name frames and sites by their numbers in the profile's
// tables, so they mean nothing outside one loaded profile.

/** `frames` has a 1 for each frame of the row. */
export function neighboursOfFrames(
  { selection }: Scope,
  side: 'callers' | 'callees',
  frames: Uint8Array,
): Neighbours {
  return neighboursOf(selection, side, frames);
}

/** Only the rows of a view that pass the test. The intervals of the others are not worked out. */
export function rowsWhere(
  { selection }: Scope,
  options: ViewOptions,
  test: (subject: RowSubject) => boolean,
): ViewRow[] {
  return viewOf(selection, options, test);
}

export function gainFromSites({ table }: Scope, sites: readonly number[]): Gain {
  return jointGain(table, sites);
}

/** `count` samples from the `first` on: stream by stream, and each stream in order of time. */
export function samplesInOrder({ selection }: Scope, first: number, count: number): RawSample[] {
  const length = Math.min(count, Math.floor(selection.tally.samples) - first);
  return samplesAt(
    selection,
    Array.from({ length }, (_, index) => first + index),
  );
}

/** The samples of the chosen calls and of the typical ones, to draw side by side. */
export function samplesOfCalls({ data, filters }: Scope): ReturnType<typeof selectCalls> {
  return selectCalls(data, filters);
}
