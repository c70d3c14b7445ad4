import { createContext } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { Opening } from '../html/opening';
import type { Status } from '../query/questions';
import type { Go } from './address';
import type { Analyst, Outcome } from './analyst';
import type { Names } from './names';
import { situationOf } from './showing';
import type { State, View } from './state';
import type { Visit } from './visits';
import type { AnswerTo, DetailsOf } from './worker/questions';
import type { AnswerIn, Screen } from './worker/screen';

export interface Page {
  readonly opening: Opening;
  readonly analyst: Analyst;
  /** What `screen` is the answer for. The address may be ahead of it. */
  readonly state: State;
  readonly screen: Screen;
  readonly visit: Visit;
  readonly names: Names;
  readonly theme: 'light' | 'dark';
  readonly go: Go;
  readonly href: (change: State) => string;
  /** Keeps how far a list or a chart is unfolded, and has the worker fill it. */
  readonly unfold: (name: string, extent: unknown) => void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext)!;
}

/** For the components of that view alone. */
export function useAnswer<Name extends View>(): AnswerIn<Name> {
  return usePage().screen.view as AnswerIn<Name>;
}

/** About the samples that pass the filters which this view applies. */
export function useStatus(): Status {
  return usePage().screen.status;
}

/** Asks more about what is on screen. Undefined until the outcome of this very question has come. */
export function useFollowUp<Name extends 'box' | 'function'>(
  name: Name,
  details: DetailsOf<Name>,
): Outcome<AnswerTo<Name>> | undefined {
  const { analyst, state, visit } = usePage();
  const question = JSON.stringify([name, details, state]);
  const [last, setLast] = useState<{ question: string; outcome: Outcome<AnswerTo<Name>> }>();
  useLayoutEffect(
    () => analyst.ask(name, situationOf(state, visit), details, (outcome) => setLast({ question, outcome })),
    [question],
  );
  return last?.question === question ? last.outcome : undefined;
}

/** How far a list that the page holds whole is unfolded, which Back brings back. `name` must be unique within the view. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const { kept } = usePage().visit.memory;
  const [, setLast] = useState<object>();
  const keep = (value: Value) => {
    kept.set(name, value);
    setLast({});
  };
  return [kept.has(name) ? (kept.get(name) as Value) : initial, keep];
}
