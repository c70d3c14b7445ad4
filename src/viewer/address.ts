// Keeps the page's state in the fragment of its URL, so that links and the Back button work.
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { rememberPlace } from './scrolling';
import { formatState, parseState, type State, withChange } from './state';
import { arrive, type Visit } from './visits';

/**
 * Changes the state. With 'replace', the old state is not kept in the history, as suits each letter of a search. 'seek'
 * does that too, and then goes on to a match of the search.
 */
export type Go = (change: State | ((now: State) => State), how?: 'replace' | 'seek') => void;

export interface Address {
  readonly state: State;
  readonly visit: Visit;
  readonly isSeeking: boolean;
}

let going: Parameters<Go>[1];

export const go: Go = (change, how) => {
  const now = parseState(location.hash);
  const fragment = formatState(withChange(now, typeof change === 'function' ? change(now) : change));
  rememberPlace();
  going = how;
  if (how) location.replace(fragment);
  else location.hash = fragment;
  // The browser's own event comes a frame or two later.
  dispatchEvent(new Event('hashchange'));
  going = undefined;
};

const addressAt = (visit: Visit): Address => ({
  state: parseState(location.hash),
  visit,
  isSeeking: going === 'seek',
});

export function useAddress(): Address {
  const [address, setAddress] = useState(() => addressAt(arrive(false)!));
  useLayoutEffect(() => {
    const follow = () => {
      const visit = arrive(going !== undefined);
      if (visit) setAddress(addressAt(visit));
    };
    // Only `popstate` tells of a step between two entries with the same address.
    const events = ['hashchange', 'popstate'];
    for (const name of events) addEventListener(name, follow);
    return () => events.forEach((name) => removeEventListener(name, follow));
  }, []);
  return address;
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
