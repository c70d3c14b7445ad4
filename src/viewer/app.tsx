import type { ComponentChildren, FunctionComponent } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo } from 'preact/hooks';
import type { Opening } from '../html/opening';
import { useAddress, useTheme } from './address';
import { forBytes, memoryMetricIn } from './applied-filters';
import { type Page, PageContext, usePage } from './context';
import { Header, tabsOf } from './header';
import { Names, shown } from './names';
import { Notices } from './parts/notices';
import { Empty } from './parts/text';
import { SampleBar } from './sample-bar';
import type { LoadedProfile } from './scope';
import { useScrolling } from './scrolling';
import { filterKey, formatState, type State, type View, withChange } from './state';
import { CallsView } from './views/calls';
import { DiffView } from './views/diff';
import { FindingsView } from './views/findings';
import { FlameView } from './views/flame';
import { LabelsView } from './views/labels';
import { MemoryView } from './views/memory';
import { SamplesView } from './views/samples';
import { SourceView } from './views/source';
import { StallsView } from './views/stalls';
import { FunctionsView, SitesView } from './views/table';
import { TestsView } from './views/tests';
import { TimelineView } from './views/timeline';

const COMPONENTS: Record<View, FunctionComponent> = {
  findings: FindingsView,
  memory: MemoryView,
  sites: SitesView,
  functions: FunctionsView,
  flame: FlameView,
  timeline: TimelineView,
  source: SourceView,
  tests: TestsView,
  labels: LabelsView,
  stalls: StallsView,
  calls: CallsView,
  diff: DiffView,
  samples: SamplesView,
};

/** The analysis refuses some choices, and says why. Any other choice tries again. */
function Refusals({ address, children }: { address: string; children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary() as [Error | undefined, () => void];
  // This runs before the browser paints, so the old refusal never shows under the new address.
  useLayoutEffect(() => error && retry(), [address]);
  const { view, theme } = usePage().state;
  if (!error) return <>{children}</>;
  // Any choice may be the cause, such as a range of durations, so the link drops them all.
  return (
    <Empty title="This cannot be shown" role="alert">
      {shown(error.message)} <a href={formatState({ view, theme })}>Clear the filters</a>
    </Empty>
  );
}

function useShortcuts(views: readonly View[], go: Page['go']): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches('select, input:not([type=checkbox], [type=radio])');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const search = document.querySelector<HTMLElement>('[type=search]');
      if (/^[1-9]$/.test(event.key) && views[Number(event.key) - 1])
        go({ view: views[Number(event.key) - 1] });
      else if (event.key === '/' && search) search.focus();
      else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [views, go]);
}

/** Without times, no range can be chosen. Bytes have no clock. */
function allowedIn(opening: Opening, views: readonly View[], state: State): State {
  const { activity, metrics, firstMetric } = opening;
  const metric = metrics?.find((one) => one === state.metric) ?? firstMetric;
  const view = views.find((one) => one === state.view);
  return {
    ...state,
    view,
    metric,
    ...(!activity && { from: undefined, to: undefined }),
    ...(memoryMetricIn(opening, { metric }) && forBytes(state)),
  };
}

export function App({ opening, profile }: { opening: Opening; profile?: LoadedProfile }) {
  const { wanted, state: given, visit, isBehind, go } = useAddress();
  const views = useMemo(() => tabsOf(opening), [opening]);
  const names = useMemo(() => new Names(opening.cwd), [opening]);
  const theme = useTheme(wanted.theme);
  useShortcuts(views, go);

  const address = formatState(given);
  const page = useMemo((): Page => {
    const state = allowedIn(opening, views, given);
    const href = (change: State) => formatState(withChange(state, change));
    return { opening, profile, state, visit, names, theme, go, href };
  }, [visit, profile, theme]);
  const { view = 'findings', nodeFrames } = page.state;
  const isOwnMetric = memoryMetricIn(opening, page.state) === opening.status.overview.metric;
  const isFirstScreen = view === 'findings' && isOwnMetric && !nodeFrames && filterKey(page.state) === '';
  const canShow = profile !== undefined || isFirstScreen;
  useScrolling(canShow ? visit : undefined, page.state);
  // The same element is not rendered again, so nothing slow runs while the page only says that it is working.
  const content = useMemo(() => {
    const Current = COMPONENTS[view];
    return canShow ? (
      <Refusals address={address}>
        <SampleBar />
        {view !== 'diff' && <Notices />}
        <Current />
      </Refusals>
    ) : (
      <Empty title="Reading the profile…" />
    );
  }, [page]);

  return (
    <PageContext.Provider value={page}>
      <Header views={views} current={allowedIn(opening, views, wanted).view ?? 'findings'} />
      <main aria-busy={isBehind || !canShow} data-shown={profile && !isBehind ? address : undefined}>
        {content}
      </main>
    </PageContext.Provider>
  );
}
