import { fullTraceId, TRACE_ID } from '../../../profile/traces';
import type { Asking } from '../asking';

/** A service has far more traces than anyone reads through. The search finds the others by id. */
const MOST_TRACES = 200;

export function tracesView({ scope, state }: Asking) {
  const wanted = (state.search ?? '').trim().toLowerCase();
  const holds = (text: string | null) => text?.toLowerCase().includes(wanted) ?? wanted === '';
  const traces = scope.ask('traces', wanted === '' ? { top: MOST_TRACES } : {});
  const id = TRACE_ID.test(wanted) ? fullTraceId(wanted) : undefined;
  return {
    spans: scope.ask('spans', {}).filter(({ name }) => holds(name)),
    traces: traces
      .filter(({ traceId, span }) => traceId === id || holds(traceId) || holds(span))
      .slice(0, MOST_TRACES),
  };
}
