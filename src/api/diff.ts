import type { AnyDiffOptions, DiffOptions, MemoryDiffOptions } from '../analysis/diff/diff';
import type { AnyDiff, Diff, MemoryDiff } from '../analysis/diff/result';
import { type RunInput, runsIn } from '../analysis/diff/runs';
import { optionError, PATH } from '../base/options';
import { type LoadOptions, loadProfileData } from '../formats/load';
import type { ChunkedFile } from '../formats/read/chunks';
import type { TimeRange } from '../profile/stretch';
import { askDiff, checkDiffOptions } from '../query/diff';
import { modelOf } from './models';
import type { DiffInput } from './types';

export type { AnyDiff, AnyDiffOptions, Diff, DiffOptions, MemoryDiff, MemoryDiffOptions };

/**
 * The files are read into one model, so that a script is held and parsed once for all runs.
 * @internal
 */
export function loadRuns(paths: readonly string[], options: LoadOptions = {}): RunInput[] {
  const { from, to, needsCalls, readsLocalSources } = options;
  const files: Set<string>[] = [];
  const onFile = ({ streams }: ChunkedFile) => files.push(new Set(streams.map(({ id }) => id)));
  const data = loadProfileData(paths, { from, to, needsCalls, readsLocalSources, onFile });
  // The run of a rotating recording goes on from file to file.
  const parts = data.streams.filter(({ series }) => series !== undefined);
  const others = data.streams.filter(({ series }) => series === undefined);
  return [...files.map((ids) => others.filter(({ id }) => ids.has(id))), parts].flatMap((streams) =>
    runsIn(data, streams),
  );
}

/**
 * The ends of a range that mean the same for every run. Offsets count from the start of each.
 * @internal
 */
export function datesOf({ from, to }: TimeRange): TimeRange {
  return typeof from === 'number' || typeof to === 'number' ? {} : { from, to };
}

/** @internal */
export function runsOf(input: DiffInput, side: string, range: TimeRange = {}): RunInput[] {
  const items: unknown[] = [input].flat();
  const paths = items.filter((item): item is string => PATH.accepts(item));
  const models = items.flatMap((item) => modelOf(item) ?? []);
  if (items.length === 0 || paths.length + models.length < items.length)
    throw optionError(`The side "${side}" must be a profile, a path, or a list of either.`);
  return [
    ...(paths.length > 0 ? loadRuns(paths, datesOf(range)) : []),
    ...models.flatMap((data) => runsIn(data)),
  ];
}

export function diffProfiles(before: DiffInput, after: DiffInput, options: AnyDiffOptions = {}): AnyDiff {
  checkDiffOptions(options);
  return askDiff(
    { before: runsOf(before, 'before', options), after: runsOf(after, 'after', options) },
    options,
  );
}
