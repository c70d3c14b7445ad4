// What a Profile loads when it is first saved as a page.
import type { DiffOptions } from '../analysis/diff/diff';
import { mapSides, type RunInput, runsIn } from '../analysis/diff/runs';
import { croppedToRange } from '../analysis/select/time-window';
import { ProfilerError } from '../base/errors';
import { savePieces } from '../formats/save';
import type { Contents } from '../html/contents';
import { pageOf } from '../html/page';
import type { PageText } from '../html/page-text';
import type { ProfileData } from '../profile/model';
import { type DiffInput, runsOf } from './diff';
import { checkOptions } from './options';

export interface HtmlOptions {
  /** The profile before a change, which adds the diff. As a side of `diffProfiles`. */
  readonly before?: DiffInput;
  /** As for `diffProfiles`. */
  readonly units?: DiffOptions['units'];
  /** False leaves source text out of the page. */
  readonly sources?: boolean;
  /** True puts in all of each sampled file. By default, a page holds only the lines near samples. */
  readonly wholeFiles?: boolean;
}

const KEYS = ['before', 'units', 'sources', 'wholeFiles'];

const invalid = (message: string) => new ProfilerError('ERR_PROFILER_INVALID_OPTION', message);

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
  if (
    typeof options !== 'object' ||
    options === null ||
    Object.keys(options).some((key) => !KEYS.includes(key))
  )
    throw invalid(`The options of saveHtml must be an object with no key but ${KEYS.join(', ')}.`);
  const { before, units, sources = true, wholeFiles = false } = options;
  for (const [name, value] of Object.entries({ sources, wholeFiles }))
    if (typeof value !== 'boolean') throw invalid(`The option "${name}" must be true or false.`);
  if (wholeFiles && !sources)
    throw invalid('The option "wholeFiles" cannot be true while "sources" is false.');
  if (units !== undefined && before === undefined)
    throw invalid('The option "units" needs the option "before".');
  checkOptions('diffProfiles', { units });
  const comparison =
    before === undefined
      ? undefined
      : { runs: { before: runsOf(before, 'before'), after: runsIn(data) }, units };
  savePieces(path, pageOf(contentsInRange({ data, comparison }), pageTextOf(options)));
}
