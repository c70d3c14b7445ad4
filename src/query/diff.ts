// The questions about two sets of runs. They take the same filters as those about one profile.
import { tracksRequests } from '../analysis/diff/counted-work';
import { type AnyDiffOptions, diffRuns } from '../analysis/diff/diff';
import type { GateOptions } from '../analysis/diff/gate';
import type { AnyDiff } from '../analysis/diff/result';
import { comparedSamples } from '../analysis/diff/run';
import type { RunInput, Sides } from '../analysis/diff/runs';
import { type SampleChoice, Selection } from '../analysis/shares/selection';
import { BOOLEAN, checkOptions, isObject, numberFrom, type Rule, type Rules } from '../base/options';
import { beginStep } from '../base/progress';
import type { Stream } from '../profile/model';
import { stretchOf, type TimeRange } from '../profile/stretch';
import { checkSuitsMetric, FILTER_RULES } from './filters';

type Runs = Sides<readonly RunInput[]>;

const isWork = (value: unknown) =>
  [value].flat().every((amount) => typeof amount === 'number' && amount > 0 && amount < Infinity);

export const UNITS: Rule = {
  expected: '{ before, after }, each a positive number or a list with one for each run',
  accepts: (value) =>
    ['before', 'after'].every((side) => isWork((value as Record<string, unknown> | null)?.[side])),
};

const DIFF_RULES: Rules<AnyDiffOptions> = {
  units: UNITS,
  gate: { expected: 'an object, such as { margin: 0.05 }', accepts: isObject },
  ...FILTER_RULES,
};

const GATE_RULES: Rules<GateOptions> = { margin: numberFrom(0), everySite: BOOLEAN };

export function checkDiffOptions(options: AnyDiffOptions): void {
  checkOptions(options, DIFF_RULES);
  checkSuitsMetric(options);
  if (options.gate) checkOptions(options.gate, GATE_RULES, 'gate');
}

export function askDiff(runs: Runs, options: AnyDiffOptions): AnyDiff {
  checkDiffOptions(options);
  beginStep('comparing');
  return diffRuns(runs, options);
}

/** Where an offset falls is not known until all files are read, so it may cut any part. */
function mayCut({ from, to }: TimeRange, part: Stream): boolean {
  const stretch = stretchOf(part);
  const isInside = (date: Date) => date.getTime() >= stretch.from && date.getTime() <= stretch.to;
  return [from, to].some((end) => end !== undefined && (typeof end === 'number' || isInside(end)));
}

/** Whether a diff needs a part's rows of tracked calls. `range` is the time that is taken from the part's side. */
export function diffNeedsCalls(
  { call, duration, units, metric }: AnyDiffOptions,
  range: TimeRange,
  part: Stream,
): boolean {
  if ((call ?? duration) !== undefined) return true;
  if (units || metric === 'retained') return false;
  // The rows tell how many requests ended in the piece of the part that the range takes. Without requests, they tell
  // which calls are the outermost.
  return tracksRequests(part) ? mayCut(range, part) : part.samples.context.some((id) => id !== 0);
}

/** The samples that a diff compared on one side. Runs of another model than the first have other stacks, and are left out. */
export function selectSide(runs: readonly RunInput[], filters: SampleChoice, { clock, counted }: AnyDiff) {
  const [{ data }] = runs;
  const included = runs.filter((run) => run.data === data);
  const streams = included.flatMap(
    (run) => comparedSamples(run, filters, clock, counted === 'request').streams,
  );
  return { selection: new Selection({ ...data, streams }, { clock }), included };
}
