// Gives each entry of the browser's history a memory of how the reader left it.
import { parseState } from './state';

export interface Memory {
  /** What the view's components keep, by name. */
  readonly kept: Map<string, unknown>;
  /** Puts the page back as it was scrolled and unfolded when the reader left. */
  restore?: () => void;
  /** Which control had the keyboard's focus, as `placeOfFocus` gives it. */
  focus?: number;
}

/** One arrival at an entry of the history. */
export interface Visit {
  readonly memory: Memory;
  /** 'returned' is by Back or Forward. 'replaced' is a change that made no new entry. */
  readonly how: 'new' | 'replaced' | 'returned';
}

/** By the key in each entry's `history.state`. */
const memories = new Map<unknown, Memory>();
let current: { readonly visit: Visit; readonly fragment: string } | undefined;

function giveToEntry(memory: Memory): void {
  // Entries outlive a reload, so a counter would repeat their keys.
  const key = Math.random();
  memories.set(key, memory);
  // The browser would restore the position before the view is there. WebKit must be told so for each entry.
  history.scrollRestoration = 'manual';
  try {
    history.replaceState(key, '');
  } catch {
    // Safari allows 100 of these in a few seconds. Past that, Back finds this entry without its memory.
  }
}

/** Call it whenever the address may have changed. Undefined if the page is still at the same entry. */
export function arrive(isReplacing: boolean): Visit | undefined {
  const [last, fragment] = [current, location.hash];
  const known = memories.get(history.state);
  if (known && known === last?.visit.memory && fragment === last.fragment) return undefined;
  if (known && known !== last?.visit.memory) {
    current = { visit: { memory: known, how: 'returned' }, fragment };
    return current.visit;
  }
  // A link to the address that is showing makes no new entry either.
  const isSameEntry = last !== undefined && (isReplacing || fragment === last.fragment);
  const viewAt = (address: string) => parseState(address).view ?? 'findings';
  const inherited = last && viewAt(last.fragment) === viewAt(fragment) ? last.visit.memory.kept : [];
  const memory = isSameEntry ? last.visit.memory : { kept: new Map(inherited) };
  current = { visit: { memory, how: isSameEntry ? 'replaced' : 'new' }, fragment };
  giveToEntry(memory);
  return current.visit;
}

/** False while the screen of this visit is still showing, and the reader has already chosen something else. */
export const isLatest = (visit: Visit) => visit === current?.visit;
