// The questions about two sets of runs. They take the same filters as those about one profile.
import { type DiffOptions, diffRuns, gateRuns } from '../analysis/diff/diff';
import { tracksRequests } from '../analysis/diff/requests';
import type { Diff } from '../analysis/diff/result';
import { profileOfRun, type RunInput, type Sides } from '../analysis/diff/runs';
import { filterProfile } from '../analysis/select/filter';
import { type SampleChoice, Selection } from '../analysis/shares/selection';
import { checkOptions, type Rule, type Rules } from '../base/options';
import type { Clock, Stream } from '../profile/model';
import { stretchOf, type TimeRange } from '../profile/stretch';
import { FILTER_RULES } from './filters';

type Runs = Sides<readonly RunInput[]>;

const isWork = (value: unknown) =>
  [value].flat().every((amount) => typeof amount === 'number' && amount > 0 && amount < Infinity);

export const UNITS: Rule = {
  expected: '{ before, after }, each a positive number or a list with one for each run',
  accepts: (value) =>
    ['before', 'after'].every((side) => isWork((value as Record<string, unknown> | null)?.[side])),
};

export const DIFF_RULES: Rules<DiffOptions> = { units: UNITS, ...FILTER_RULES };

export function askDiff(runs: Runs, options: DiffOptions): Diff {
  checkOptions(options, DIFF_RULES);
  return diffRuns(runs, options);
}

/** A diff with a verdict on whether the second side is slower by more than `margin`, a fraction. */
export function askGate(runs: Runs, margin: number, options: DiffOptions): ReturnType<typeof gateRuns> {
  checkOptions(options, DIFF_RULES);
  return gateRuns(runs, margin, options);
}

/** Where an offset falls is not known until all files are read, so it may cut any part. */
function mayCut({ from, to }: TimeRange, part: Stream): boolean {
  const stretch = stretchOf(part);
  const isInside = (date: Date) => date.getTime() >= stretch.from && date.getTime() <= stretch.to;
  return [from, to].some((end) => end !== undefined && (typeof end === 'number' || isInside(end)));
}

/** Whether a diff needs a part's rows of tracked calls. `range` is the time that is taken from the part's side. */
export function diffNeedsCalls(
  { call, duration, units }: DiffOptions,
  range: TimeRange,
  part: Stream,
): boolean {
  // The rows tell how many requests ended in the piece of the part that the range takes.
  return (call ?? duration) !== undefined || (!units && tracksRequests(part) && mayCut(range, part));
}

/** The samples of one side's runs, each filtered by itself. Runs of another model than the first have other stacks, and are left out. */
export function selectSide(runs: readonly RunInput[], filters: SampleChoice, clock: Clock) {
  const [{ data }] = runs;
  const included = runs.filter((run) => run.data === data);
  const streams = included.flatMap((run) => filterProfile(profileOfRun(run), filters).streams);
  return { selection: new Selection({ ...data, streams }, { clock }), included };
}
