import type { FunctionComponent } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo } from 'preact/hooks';
import type { Opening } from '../html/opening';
import { go, useAddress, useTheme } from './address';
import type { Analyst } from './analyst';
import { forBytes, memoryMetricIn } from './applied-filters';
import { type Page, PageContext, usePage } from './context';
import { EditorContext, useEditor } from './editor';
import { Header, tabsOf } from './header';
import { Names, shown } from './names';
import { Notices } from './parts/notices';
import { ProgressNote } from './parts/progress';
import { Empty } from './parts/text';
import { SampleBar } from './sample-bar';
import { ScreenLinks } from './screen-links';
import { useScrolling } from './scrolling';
import { useShowing } from './showing';
import { formatState, type State, subjectOf, type View } from './state';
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
import { TracesView } from './views/traces';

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
  traces: TracesView,
  stalls: StallsView,
  calls: CallsView,
  diff: DiffView,
  samples: SamplesView,
};

/** Any choice may be the cause, such as a range of durations, so the link drops them all. */
function Refusal({ message, state: { view, theme } }: { message: string; state: State }) {
  return (
    <Empty title="This cannot be shown" role="alert">
      {shown(message)} <a href={formatState({ view, theme })}>Clear the filters</a>
    </Empty>
  );
}

function Content() {
  const { screen, state } = usePage();
  const [error, retry] = useErrorBoundary() as [Error | undefined, () => void];
  // This runs before the browser paints, so an old error never shows in place of a new screen.
  useLayoutEffect(() => error && retry(), [screen]);
  if (error) return <Refusal message={error.message} state={state} />;
  const Current = COMPONENTS[state.view ?? 'findings'];
  return (
    <>
      <SampleBar />
      {state.view !== 'diff' && <Notices />}
      <Current />
    </>
  );
}

function useShortcuts(views: readonly View[]): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches(
        'dialog, dialog *, select, input:not([type=checkbox], [type=radio])',
      );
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
  }, [views]);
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

export function App({ opening, analyst }: { opening: Opening; analyst: Analyst }) {
  const views = useMemo(() => tabsOf(opening), [opening]);
  const names = useMemo(() => new Names(opening.cwd), [opening]);
  const given = useAddress();
  const wanted = useMemo(() => ({ ...given, state: allowedIn(opening, views, given.state) }), [given]);
  const { shown: last, isCurrent, askAgain } = useShowing(opening, analyst, wanted);
  const theme = useTheme(wanted.state.theme);
  const editor = useEditor(opening.cwd);
  const links = useMemo(() => last && new ScreenLinks(last.address.state, last.address.visit), [last]);
  useShortcuts(views);
  useScrolling(last?.address.visit, last?.address.state ?? {});

  // The same element is not rendered again, so nothing slow runs while the page only says that it is working.
  const content = useMemo(() => {
    if (!last || !links) return null;
    const { state, visit } = last.address;
    if (last.outcome.error !== undefined) return <Refusal message={last.outcome.error} state={state} />;
    const unfold = (name: string, extent: unknown) => {
      visit.memory.kept.set(name, extent);
      askAgain();
    };
    const page: Page = {
      opening,
      analyst,
      state,
      screen: last.outcome.answer,
      visit,
      names,
      theme,
      go,
      href: links.href,
      unfold,
    };
    return (
      <PageContext.Provider value={page}>
        <Content />
      </PageContext.Provider>
    );
  }, [last, theme]);

  const isStale = last !== undefined && subjectOf(last.address.state) !== subjectOf(wanted.state);
  return (
    <EditorContext.Provider value={editor}>
      <Header opening={opening} views={views} state={wanted.state} theme={theme} />
      <main
        class={isStale ? 'stale' : undefined}
        onClick={links?.onClick}
        aria-busy={!isCurrent}
        data-shown={isCurrent ? formatState(given.state) : undefined}
      >
        {content}
      </main>
      <ProgressNote analyst={analyst} isWaiting={!isCurrent} isStale={isStale} />
    </EditorContext.Provider>
  );
}
