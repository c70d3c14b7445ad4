import { useEffect, useRef } from 'preact/hooks';
import type { Opening } from '../html/opening';
import { go } from './address';
import { EditorSettings } from './editor-settings';
import { lastPart, shown } from './names';
import { formatState, type State, type View, VIEWS, withChange } from './state';

const TAB_NAMES: Record<View, string> = {
  findings: 'Findings',
  memory: 'Memory',
  sites: 'Call sites',
  functions: 'Functions',
  flame: 'Flame graph',
  timeline: 'Timeline',
  source: 'Source',
  tests: 'Tests',
  labels: 'Labels',
  traces: 'Traces',
  stalls: 'Stalls',
  calls: 'Durations',
  diff: 'Diff',
  samples: 'Samples',
};

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function tabsOf({ hasCalls, report, change }: Opening): View[] {
  const has: Partial<Record<View, boolean>> = {
    memory: report.memory !== null,
    tests: report.tests !== null,
    labels: report.labels.length > 0,
    traces: report.spans.length > 0,
    stalls: report.stalls !== null,
    calls: hasCalls,
    diff: change.length > 0,
  };
  return VIEWS.filter((view) => has[view] ?? true);
}

interface HeaderProps {
  readonly opening: Opening;
  readonly views: readonly View[];
  /** That of the address, so that a tab keeps a filter whose answer has not come yet. */
  readonly state: State;
  readonly theme: 'light' | 'dark';
}

export function Header({ opening, views, state, theme }: HeaderProps) {
  const current = state.view ?? 'findings';
  const { main, node, startedAt = 0 } = opening.status.overview.threads.at(0) ?? {};
  const date = new Date(startedAt);
  const facts = [node && `Node ${shown(node).replace(/^v/, '')}`, date.getTime() > 0 && DATES.format(date)];
  const otherTheme = theme === 'dark' ? 'light' : 'dark';
  const tabs = useRef<HTMLElement>(null);
  useEffect(() => {
    const tab = tabs.current!.querySelector<HTMLElement>('[aria-current]')!;
    tabs.current!.scrollLeft = tab.offsetLeft - (tabs.current!.clientWidth - tab.clientWidth) / 2;
  }, [current]);
  return (
    <header class="top">
      <div class="top-inner">
        <div class="identity">
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="M1 2h14v3H1zm0 4.5h9v3H1zM1 11h5v3H1z" />
          </svg>
          <div>
            <h1 title={main ? shown(main) : undefined}>{main ? shown(lastPart(main)) : 'Profile'}</h1>
            <p>{facts.filter(Boolean).join(' · ')}</p>
          </div>
        </div>
        <nav aria-label="Views" ref={tabs}>
          {views.map((view, index) => (
            <a
              href={formatState(withChange(state, { view }))}
              aria-current={view === current ? 'page' : undefined}
              title={index < 9 ? `Key: ${index + 1}` : undefined}
            >
              {TAB_NAMES[view]}
            </a>
          ))}
        </nav>
        <div class="preferences">
          <EditorSettings cwd={opening.cwd} />
          <button
            class="theme"
            aria-label={`Use the ${otherTheme} theme`}
            title={`Use the ${otherTheme} theme`}
            onClick={() => go({ theme: otherTheme }, 'replace')}
          >
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <circle cx="8" cy="8" r="6.25" />
              <path d="M8 2a6 6 0 0 1 0 12z" />
            </svg>
          </button>
        </div>
      </div>
    </header>
  );
}
