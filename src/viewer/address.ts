// Keeps the page's state in the fragment of its URL, so that links and the Back button work.
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { rememberPlace } from './scrolling';
import { formatState, parseState, type State, withChange } from './state';
import { arrive, type Visit } from './visits';

/** The keys that are quick to change at any size of profile. A change to these alone is shown at once. */
const QUICK_KEYS: State = { zoom: undefined, sample: undefined, theme: undefined };

/** Changes the state. With 'replace', the old state is not kept in the history, as suits each letter of a search. */
export type Go = (change: State | ((now: State) => State), how?: 'replace') => void;

export interface Address {
  /** What the address says. */
  readonly wanted: State;
  /** What is on screen. It follows `wanted` one paint later, so that the page can first show that it is working. */
  readonly state: State;
  readonly visit: Visit;
  readonly isBehind: boolean;
  readonly go: Go;
}

let isReplacing = false;

const go: Go = (change, how) => {
  const now = parseState(location.hash);
  const fragment = formatState(withChange(now, typeof change === 'function' ? change(now) : change));
  rememberPlace();
  isReplacing = how === 'replace';
  if (isReplacing) location.replace(fragment);
  else location.hash = fragment;
  // The browser's own event comes a frame or two later.
  dispatchEvent(new Event('hashchange'));
  isReplacing = false;
};

export function useAddress(): Address {
  const [wanted, setWanted] = useState(() => ({ state: parseState(location.hash), visit: arrive(false)! }));
  const [delayed, setDelayed] = useState(wanted);
  useLayoutEffect(() => {
    const follow = () => {
      const visit = arrive(isReplacing);
      if (visit) setWanted({ state: parseState(location.hash), visit });
    };
    // Only `popstate` tells of a step between two entries with the same address.
    const events = ['hashchange', 'popstate'];
    for (const name of events) addEventListener(name, follow);
    return () => events.forEach((name) => removeEventListener(name, follow));
  }, []);
  // Effects run after the browser has painted.
  useEffect(() => setDelayed(wanted), [wanted]);
  const slowPartOf = ({ state }: typeof wanted) => formatState({ ...state, ...QUICK_KEYS });
  const isBehind = slowPartOf(wanted) !== slowPartOf(delayed);
  return { wanted: wanted.state, ...(isBehind ? delayed : wanted), isBehind, go };
}

export function useTheme(chosen: State['theme']): 'light' | 'dark' {
  const [query] = useState(() => matchMedia('(prefers-color-scheme: dark)'));
  const [prefersDark, setPrefersDark] = useState(query.matches);
  useEffect(() => {
    query.onchange = () => setPrefersDark(query.matches);
  }, [query]);
  const theme = chosen ?? (prefersDark ? 'dark' : 'light');
  // Set before any child draws, as canvases read their colours from the style sheet.
  document.documentElement.dataset.theme = theme;
  return theme;
}
