// Keeps the page's state in the fragment of its URL, so that links and the Back button work.
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { formatState, parseState, type State, withChange } from './state';

/** The keys that are quick to change at any size of profile. A change to these alone is shown at once. */
const QUICK_KEYS: State = { zoom: undefined, sample: undefined, theme: undefined };

/** Changes the state. With 'replace', the old state is not kept in the history, as suits each letter of a search. */
export type Go = (change: State | ((now: State) => State), how?: 'replace') => void;

export interface Address {
  /** What the address says. */
  readonly wanted: State;
  /** What is on screen. It follows `wanted` one paint later, so that the page can first show that it is working. */
  readonly state: State;
  readonly isBehind: boolean;
  readonly go: Go;
}

const go: Go = (change, how) => {
  const now = parseState(location.hash);
  const fragment = formatState(withChange(now, typeof change === 'function' ? change(now) : change));
  if (how === 'replace') location.replace(fragment);
  else location.hash = fragment;
  // The browser's own event comes a frame or two later.
  dispatchEvent(new Event('hashchange'));
};

export function useAddress(): Address {
  const [wanted, setWanted] = useState(() => parseState(location.hash));
  const [delayed, setDelayed] = useState(wanted);
  useLayoutEffect(() => {
    let followed = location.hash;
    const follow = () => {
      if (location.hash !== followed) setWanted(parseState((followed = location.hash)));
    };
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  // Effects run after the browser has painted.
  useEffect(() => setDelayed(wanted), [wanted]);
  const isBehind = formatState({ ...wanted, ...QUICK_KEYS }) !== formatState({ ...delayed, ...QUICK_KEYS });
  return { wanted, state: isBehind ? delayed : wanted, isBehind, go };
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
