// All that the page shows for one state, in one answer. So figures of different filters are never on screen together.
import type { Sides } from '../../analysis/diff/runs';
import type { Overview } from '../../analysis/views/overview';
import { plural } from '../../base/numbers';
import { beginStep } from '../../base/progress';
import type { Activity } from '../../html/activity';
import type { FindingsScreen } from '../../html/opening';
import { headline } from '../../phrases/run';
import type { Status } from '../../query/questions';
import { appliedIn, memoryMetricIn } from '../applied-filters';
import type { View } from '../state';
import type { Asking } from './asking';
import { sideActivities, wholeActivity } from './strips';
import { callsView } from './views/calls';
import { diffView } from './views/diff';
import { flameView } from './views/flame';
import { memoryView } from './views/memory';
import { samplesView } from './views/samples';
import { sourceView } from './views/source';
import { stallsView } from './views/stalls';
import { functionsView, sitesView } from './views/table';
import { timelineView } from './views/timeline';
import { tracesView } from './views/traces';

const VIEWS = {
  findings: ({ scope, state }: Asking): FindingsScreen => scope.findingsScreen(state.nodeFrames ?? false),
  memory: memoryView,
  sites: sitesView,
  functions: functionsView,
  flame: flameView,
  timeline: timelineView,
  source: sourceView,
  tests: ({ scope }: Asking) => scope.ask('tests', {}),
  labels: ({ scope }: Asking) => scope.ask('labels', {}),
  traces: tracesView,
  stalls: stallsView,
  calls: callsView,
  diff: diffView,
  samples: samplesView,
} satisfies Record<View, (asking: Asking) => unknown>;

export type AnswerIn<Name extends View> = ReturnType<(typeof VIEWS)[Name]>;

export interface Screen {
  /** About the samples that pass the filters which the view applies. */
  readonly status: Status;
  /** What the view's figures are about. */
  readonly headline: string;
  /** With no filter, under the chosen metric. */
  readonly whole: Overview;
  readonly activity: Activity | null;
  readonly sides?: Sides<Activity>;
  /** The frame that each site in `view` links to. */
  readonly frames: ReadonlyMap<object, number>;
  readonly view: AnswerIn<View>;
}

function headlineOf({ scope, state }: Asking, { overview }: Status): string {
  if (state.view === 'diff') return 'Filters apply to each run of both sides, from its own start';
  if (state.view !== 'calls') return headline(overview);
  const { count, nameCount } = scope.ask('callTotals', { top: 1 });
  return `${plural(count, 'tracked call')} of ${plural(nameCount, 'name')}`;
}

export function screenOf(asking: Asking): Screen {
  const { opening, profile, state, frames } = asking;
  beginStep('analyzing');
  const { status } = profile.scope(appliedIn(state));
  const metric = memoryMetricIn(opening, state);
  return {
    status,
    headline: headlineOf(asking, status),
    whole: (metric ? profile.scope({ metric }) : opening).status.overview,
    activity: wholeActivity(asking),
    sides: sideActivities(asking),
    view: VIEWS[state.view ?? 'findings'](asking),
    frames,
  };
}
