// Where the page is scrolled to after each change: to what was followed, or back to where the reader was.
import { useLayoutEffect } from 'preact/hooks';
import { placeOfFocus, recoverFocus } from './focus';
import type { State } from './state';
import type { Visit } from './visits';

/** The boxes that scroll by themselves. Charts are not among them, as they lay out only the rows in sight. */
const SCROLLING_BOXES = '.listing, .sample-list, .captures';

/** A change to one of these chooses something that must come into sight. */
const FOLLOWED_KEYS = ['at', 'line', 'shortest', 'longest'] as const;

let onScreen: { readonly visit: Visit; readonly state: State } | undefined;

const all = <Found extends Element>(selector: string) => [...document.querySelectorAll<Found>(selector)];

/** Notes how the page is scrolled, unfolded and focused, for when the reader returns. */
export function rememberPlace(): void {
  if (!onScreen) return;
  const top = scrollY;
  const areOpen = all<HTMLDetailsElement>('details').map(({ open }) => open);
  const offsets = all(SCROLLING_BOXES).map((box) => ({ left: box.scrollLeft, top: box.scrollTop }));
  const { memory } = onScreen.visit;
  // The browser may already have dropped the focus for this step.
  memory.focus = placeOfFocus() ?? memory.focus;
  memory.restore = () => {
    all<HTMLDetailsElement>('details').forEach((details, at) => (details.open = areOpen[at]));
    all(SCROLLING_BOXES).forEach((box, at) => box.scrollTo(offsets[at]));
    recoverFocus(memory.focus);
    scrollTo(0, top);
  };
}

/** A view marks what a link leads to with `data-followed`. If not all of that fits, the first marked wins. */
function showFollowed(): void {
  for (const element of all('[data-followed]').reverse()) element.scrollIntoView({ block: 'nearest' });
}

function followsSomethingNew(before: State, now: State): boolean {
  const isSearchingGraph = now.view === 'flame' && before.search !== now.search;
  return isSearchingGraph || FOLLOWED_KEYS.some((key) => before[key] !== now[key]);
}

/** `visit` is undefined until its view can be shown. */
export function useScrolling(visit: Visit | undefined, state: State): void {
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    // For an empty fragment a browser jumps to the top, so a click is noted before it takes effect, and not after.
    addEventListener('click', rememberPlace, options);
    for (const name of ['hashchange', 'popstate'])
      addEventListener(name, () => location.href.endsWith('#') || rememberPlace(), options);
    return () => listening.abort();
  }, []);

  useLayoutEffect(() => {
    if (!visit) return;
    const before = onScreen?.state;
    onScreen = { visit, state };
    const { restore } = visit.memory;
    // Charts take their height only once they have measured their width, which is done by the time this runs.
    queueMicrotask(() => {
      if (visit.how === 'returned' && restore) return restore();
      const isOtherView = !before || (before.view ?? 'findings') !== (state.view ?? 'findings');
      if (before && isOtherView) scrollTo(0, 0);
      if (isOtherView || followsSomethingNew(before, state)) showFollowed();
    });
  }, [visit]);
}
