// Some views are not made of samples, and so cannot apply every filter. Nor can every filter go with bytes.
import { TAG_FILTERS } from '../analysis/select/filter';
import type { Opening } from '../html/opening';
import type { MemoryMetric } from '../profile/memory';
import { DURATIONS_LIMIT, type FilterLimit, KINDS_OF_BYTES, STALLS_LIMIT } from '../query/filters';
import { MEMORY_LIMIT } from '../query/memory';
import { TESTS_LIMIT } from '../query/tests';
import type { State, View } from './state';

const LIMITS: Partial<Record<View, FilterLimit>> = {
  calls: DURATIONS_LIMIT,
  stalls: STALLS_LIMIT,
  memory: MEMORY_LIMIT,
  tests: TESTS_LIMIT,
};

/** A change that clears the filters which this state's view does not apply, and sets the metric that it counts. */
export function withoutUnapplied({ view = 'findings', metric }: State): State {
  const limit = LIMITS[view];
  if (!limit) return {};
  const keys = (['clock', 'kind', ...TAG_FILTERS] as const).filter((key) => limit.filters.includes(key));
  return {
    ...Object.fromEntries(keys.map((key) => [key, undefined])),
    metric: view === 'memory' ? 'allocated' : metric && 'time',
  };
}

export function appliedIn(state: State): State {
  return { ...state, ...withoutUnapplied(state) };
}

/** Undefined for time. With no metric in the state, it is the profile's own. */
export function memoryMetricIn({ status }: Opening, { metric }: State): MemoryMetric | undefined {
  return metric === 'time' ? undefined : (metric ?? status.overview.metric);
}

/** A change that clears the filters which have no meaning for bytes. */
export function forBytes({ kind }: State): State {
  return { clock: undefined, kind: KINDS_OF_BYTES.find((one) => one === kind) };
}
