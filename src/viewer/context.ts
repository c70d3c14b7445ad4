import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Opening } from '../html/opening';
import type { Status } from '../query/questions';
import type { Go } from './address';
import type { Names } from './names';
import type { LoadedProfile, PageScope } from './scope';
import type { State } from './state';

export interface Page {
  readonly opening: Opening;
  /** Undefined for the moment that the first screen shows and the profile is still being read. */
  readonly profile: LoadedProfile | undefined;
  readonly state: State;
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

export function useStatus(): Status {
  const { opening, profile, state } = usePage();
  return profile?.scope(state).status ?? opening.status;
}
