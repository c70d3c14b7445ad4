// What a Profile loads when it is first saved as a page.
import { mapSides, type RunInput, runsIn } from '../analysis/diff/runs';
import { croppedToRange } from '../analysis/select/time-window';
import { BOOLEAN, checkOptions, optionError, type Rules } from '../base/options';
import { savePieces } from '../formats/save';
import type { Contents } from '../html/contents';
import { pageOf } from '../html/page';
import type { PageText } from '../html/page-text';
import type { ProfileData } from '../profile/model';
import { UNITS } from '../query/diff';
import { FILTER_RULES } from '../query/filters';
import { runsOf } from './diff';
import type { HtmlOptions } from './types';

const RULES: Rules<HtmlOptions> = {
  // Its items are checked as they are read.
  before: { expected: 'a profile, a path, or a list of either', accepts: () => true },
  units: UNITS,
  metric: FILTER_RULES.metric,
  sources: BOOLEAN,
  wholeFiles: BOOLEAN,
};

/**
 * A page holds no samples from outside the range that its profiles were read for.
 * @internal
 */
export function contentsInRange({ data, comparison }: Contents): Contents {
  const known = new Map<ProfileData, ProfileData>();
  const crop = (whole: ProfileData) =>
    known.get(whole) ?? known.set(whole, croppedToRange(whole)).get(whole)!;
  const cropRun = (run: RunInput): RunInput[] => {
    const ids = new Set(run.streams.map(({ id }) => id));
    const streams = crop(run.data).streams.filter(({ id }) => ids.has(id));
    return streams.length > 0 ? [{ data: crop(run.data), streams }] : [];
  };
  return {
    data: crop(data),
    comparison: comparison && {
      ...comparison,
      runs: mapSides(comparison.runs, (runs) => runs.flatMap(cropRun)),
    },
  };
}

/** @internal */
export function pageTextOf({
  sources = true,
  wholeFiles,
}: Pick<HtmlOptions, 'sources' | 'wholeFiles'>): PageText {
  if (!sources) return 'none';
  return wholeFiles ? 'whole files' : 'sampled lines';
}

/** @internal */
export function saveHtml(data: ProfileData, path: string, options: HtmlOptions): void {
  checkOptions(options, RULES);
  const { before, units, sources = true, wholeFiles = false } = options;
  if (wholeFiles && !sources)
    throw optionError('The option "wholeFiles" cannot be true while "sources" is false.');
  if (units !== undefined && before === undefined)
    throw optionError('The option "units" needs the option "before".');
  const comparison =
    before === undefined
      ? undefined
      : { runs: { before: runsOf(before, 'before'), after: runsIn(data) }, units };
  savePieces(path, pageOf(contentsInRange({ data, comparison }), pageTextOf(options), options.metric));
}
