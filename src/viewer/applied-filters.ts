// Two views are not made of samples, and so cannot apply every filter.
import { DURATIONS_LIMIT, STALLS_LIMIT } from '../query/questions';
import type { State } from './state';

/** A change that clears the filters which this state's view does not apply. */
export function withoutUnapplied({ view }: State): State {
  const limit = view === 'calls' ? DURATIONS_LIMIT : view === 'stalls' ? STALLS_LIMIT : undefined;
  const keys = (['clock', 'kind', 'label'] as const).filter((key) => limit?.filters.includes(key));
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

export function appliedIn(state: State): State {
  return { ...state, ...withoutUnapplied(state) };
}
