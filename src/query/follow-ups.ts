import { selectCalls } from '../analysis/calls/comparison';
import type { Gain } from '../analysis/findings/findings';
import { jointGain } from '../analysis/findings/joint-gain';
import { tagFiltersIn, withoutSamplesWhere, withStacksOf } from '../analysis/select/filter';
import { onMetric } from '../analysis/select/on-metric';
import { isCounted } from '../analysis/select/tally';
import { type Speedup, speedupAtEnds } from '../analysis/shares/gain';
import type { Grouping, RowSubject } from '../analysis/shares/grouping';
import { hottestFrames } from '../analysis/shares/hottest';
import { type Origin, originsOf } from '../analysis/shares/site-origins';
import { StackFlag } from '../analysis/shares/stack-facts';
import { stallsInBrief, type StallSummary } from '../analysis/stalls/stalls';
import { type Neighbours, neighboursOf } from '../analysis/views/neighbours';
import { type RawSample, samplesAt } from '../analysis/views/random-samples';
import { viewOf, type ViewOptions, type ViewRow } from '../analysis/views/views';
import type { Stream } from '../profile/model';
import { chosenStretch } from '../profile/stretch';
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

/** For each row, a frame on its hottest line, or NONE. */
export function hottestOfRows({ selection }: Scope, rows: Grouping): Int32Array {
  return hottestFrames(selection, rows);
}

export function gainFromSites({ table }: Scope, sites: readonly number[]): Gain {
  return jointGain(table, sites);
}

/** The speedup from removing a box of the flame graph, whose samples end at these nodes of the call tree. */
export function speedupFromBox(
  { selection, charged }: Scope,
  hits: number,
  isSite: boolean,
  where: () => { ends: number[] },
): Speedup {
  const unknown = selection.weightFlagged(StackFlag.unreadable | (isSite ? StackFlag.unpositioned : 0));
  return speedupAtEnds(charged, hits, unknown, where);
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

export function originsOfSite({ selection }: Scope, site: number, split: 'process' | 'thread'): Origin[] {
  return originsOf(selection, site, split);
}

/** The stalls that a report counts: those of a server's main threads, after start-up. */
export function stallsInReport({ data, selection, filters }: Scope): StallSummary | null {
  return stallsInBrief(data, selection, filters);
}

/** Some streams with the samples of the scope's metric. Under one of memory, those without allocations are left out. */
export function streamsOnMetric(
  { data, filters, selection }: Scope,
  streams: readonly Stream[],
): readonly Stream[] {
  const metric = selection.memoryMetric;
  return metric ? onMetric(data, streams, metric, chosenStretch(data, filters)) : streams;
}

/** The same streams, in which each busy sample that the clock, the kind, a label or a span leaves out has a weight of 0. */
export function streamsAsFiltered(
  { data, filters, selection }: Scope,
  streams: readonly Stream[],
): readonly Stream[] {
  const { clock } = selection;
  const passing = withStacksOf({ ...data, streams }, { kind: filters.kind, ...tagFiltersIn(filters) });
  if (clock === 'wall') return passing.streams;
  return withoutSamplesWhere(passing, (stream) => (row) => !isCounted(stream, row, clock)).streams;
}
