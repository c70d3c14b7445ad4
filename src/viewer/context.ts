import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Opening } from '../html/opening';
import type { Status } from '../query/questions';
import { appliedIn } from './applied-filters';
import type { Go } from './address';
import type { Names } from './names';
import type { LoadedProfile, PageScope } from './scope';
import type { State } from './state';
import type { Visit } from './visits';

export interface Page {
  readonly opening: Opening;
  /** Undefined for the moment that the first screen shows and the profile is still being read. */
  readonly profile: LoadedProfile | undefined;
  readonly state: State;
  readonly visit: Visit;
  readonly names: Names;
  readonly theme: 'light' | 'dark';
  readonly go: Go;
  readonly href: (change: State) => string;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext)!;
}

/** For all but the first screen. */
export function useReport(): Page & { readonly profile: LoadedProfile; readonly scope: PageScope } {
  const page = usePage();
  return { ...page, profile: page.profile!, scope: page.profile!.scope(page.state) };
}

/** About the samples that pass the filters which this view applies. */
export function useStatus(): Status {
  const { opening, profile, state } = usePage();
  return profile?.scope(appliedIn(state)).status ?? opening.status;
}

/** State such as how far a list is unfolded, which Back brings back. `name` must be unique within the view. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const { kept } = usePage().visit.memory;
  const [, setLast] = useState<object>();
  const keep = (value: Value) => {
    kept.set(name, value);
    setLast({});
  };
  return [kept.has(name) ? (kept.get(name) as Value) : initial, keep];
}

/** Until the profile has been read, it is the screen that the page was written with. */
export function findingsScreenIn({ opening, profile, state }: Page) {
  return profile?.scope(state).findingsScreen(state.nodeFrames ?? false) ?? opening;
}
