// Asks the worker for the screen of each address. A screen stays with the state that it was asked for.
import { useCallback, useLayoutEffect, useState } from 'preact/hooks';
import type { Opening } from '../html/opening';
import { headline } from '../phrases/run';
import { type Address, go } from './address';
import type { Analyst, Outcome } from './analyst';
import { memoryMetricIn } from './applied-filters';
import { filterKey, formatState, type State } from './state';
import type { Visit } from './visits';
import type { Situation } from './worker/asking';
import type { Screen } from './worker/screen';

export interface Shown {
  readonly address: Address;
  readonly outcome: Outcome<Screen>;
  /** How often the reader had unfolded something. Absent for the screen that the page was written with. */
  readonly unfoldings?: number;
}

export interface Showing {
  /** Undefined until there is something to show. */
  readonly shown: Shown | undefined;
  /** Whether `shown` is the worker's answer to the last question. */
  readonly isCurrent: boolean;
  readonly askAgain: () => void;
}

export function situationOf(state: State, { memory }: Visit): Situation {
  return { state, kept: memory.kept, window: { width: innerWidth, height: innerHeight } };
}

/** The page was written with the answer for one state, so that it need not wait for the profile to be read. */
function firstScreen(opening: Opening, address: Address): Shown | undefined {
  const { state } = address;
  const { status, activity } = opening;
  const isOwnMetric = memoryMetricIn(opening, state) === status.overview.metric;
  if (
    (state.view ?? 'findings') !== 'findings' ||
    !isOwnMetric ||
    state.nodeFrames ||
    filterKey(state) !== ''
  )
    return undefined;
  const answer: Screen = {
    status,
    headline: headline(status.overview),
    whole: status.overview,
    activity,
    frames: new Map(),
    view: opening,
  };
  return { address, outcome: { answer } };
}

export function useShowing(opening: Opening, analyst: Analyst, address: Address): Showing {
  const [shown, setShown] = useState(() => firstScreen(opening, address));
  const [unfoldings, setUnfoldings] = useState(0);
  useLayoutEffect(() => {
    const { state, visit, isSeeking } = address;
    const situation = situationOf(state, visit);
    const askForScreen = () =>
      analyst.ask('screen', situation, undefined, (outcome) => setShown({ address, outcome, unfoldings }));
    let withdraw = isSeeking
      ? analyst.ask('lead', situation, undefined, ({ answer: change = {} }) => {
          if (formatState({ ...state, ...change }) === formatState(state)) withdraw = askForScreen();
          else go(change, 'replace');
        })
      : askForScreen();
    return () => withdraw();
  }, [address, unfoldings]);
  return {
    shown,
    isCurrent: shown?.address === address && shown.unfoldings === unfoldings,
    askAgain: useCallback(() => setUnfoldings((count) => count + 1), []),
  };
}
