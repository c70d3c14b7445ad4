// The JSON of `diff` and `compare`.
import type { AnyChange, AnyDiff, ChangeCause } from '../analysis/diff/result';
import { markedAsCut } from '../base/cut-lists';
import { gateSentence, shownCallers, verdictSentence } from '../phrases/diff';
import { type Bounded, bounded } from './bounded';
import { pick } from './brief-parts';
import type { BriefDiff } from './brief-types';
import { fitted } from './fitting';

export function diffJson(diff: AnyDiff, top?: number): Bounded<AnyDiff> {
  return bounded(diff, top);
}

function briefCause(cause: ChangeCause<AnyChange>): ChangeCause<AnyChange> {
  const shown = shownCallers(cause);
  const callers = cause.callers.filter((caller) => shown.includes(caller));
  return { ...cause, callers: markedAsCut(callers, () => cause.callers.length) };
}

export function briefDiffJson(diff: AnyDiff, top?: number): Bounded<BriefDiff<AnyChange>> {
  const { gate } = diff;
  const brief: BriefDiff<AnyChange> = {
    summary: [verdictSentence(diff), ...(gate ? [gateSentence(gate, diff)] : [])].join(' '),
    ...pick(diff, 'verdict', 'notices', 'unit', 'counted', 'countedNames', 'metric', 'clock'),
    ...pick(diff, 'runNoiseKnown', 'approximate', 'before', 'after', 'total', 'collections'),
    gate: gate && {
      ...pick(gate, 'passed', 'margin', 'everySite', 'totalFailed'),
      regressions: gate.regressions.map(briefCause),
    },
    causes: diff.causes.map(briefCause),
  };
  return fitted(brief, top);
}
