import { originOf } from '../../../html/activity';
import { stallsInReport } from '../../../query/follow-ups';
import { appliedIn } from '../../applied-filters';
import type { Asking } from '../asking';

const FIRST_ROWS = 20;

export function stallsView(asking: Asking) {
  const { profile, scope, state } = asking;
  const top = asking.kept('stalls', FIRST_ROWS);
  const passing = scope.ask('stalls', { top });
  // Those outside the filters are listed too, so that choosing one stall leaves the others in reach.
  const all = profile.scope({}).ask('stalls', { top });
  const applied = profile.scope(appliedIn(state));
  const counted = applied.results.get('stalls in a report', () => stallsInReport(applied.samples)) ?? passing;
  asking.linkToSource([...passing.stalls, ...all.stalls].flatMap(({ sites }) => sites));
  return { top, passing, all, counted, origin: originOf(scope.data.streams) };
}
