// The boundary between the page and its worker: these questions go in, and plain data comes out.
import { beginStep, type WorkProgress } from '../../base/progress';
import type { Opening } from '../../html/opening';
import type { State } from '../state';
import type { Asking, Situation } from './asking';
import { factsOfBox, functionOfBox } from './box-facts';
import { screenOf } from './screen';
import { flameLead } from './views/flame';
import { sourceLead } from './views/source';

/** The change that brings a match of the search into sight. */
function leadOf(asking: Asking): State {
  beginStep('searching');
  return asking.state.view === 'flame' ? flameLead(asking) : sourceLead(asking);
}

export const QUESTIONS = { screen: screenOf, lead: leadOf, box: factsOfBox, function: functionOfBox };

export type QuestionName = keyof typeof QUESTIONS;
export type DetailsOf<Name extends QuestionName> =
  Parameters<(typeof QUESTIONS)[Name]> extends [Asking, infer Details] ? Details : undefined;
export type AnswerTo<Name extends QuestionName> = ReturnType<(typeof QUESTIONS)[Name]>;

/** The first message opens the profile. Each later one is sent when the one before has had its answer or error. */
export type Request =
  | { readonly opening: Opening; readonly base64: readonly string[] }
  | { readonly name: QuestionName; readonly situation: Situation; readonly details: unknown };

export type Reply =
  { readonly progress: WorkProgress } | { readonly answer: unknown } | { readonly error: string };
