// A diff pairs the sites of an edited file by reading all of it, but a page holds only parts of files. So the sites are
// paired in Node, when the page is written. The page then gives both sites of a pair the same made-up source text,
// which no other site has, and its own diff finds the same pairs.
import { matchedSitesOf, type SampledRun } from '../analysis/diff/matched-sites';
import { Run } from '../analysis/diff/run';
import { mapSides, type RunInput, type Sides } from '../analysis/diff/runs';
import { withSameUnknownCalls } from '../analysis/diff/unknown-calls';
import { FILTER_KINDS } from '../analysis/select/filter';
import { hasAllocations } from '../analysis/select/on-metric';
import { NONE, type ProfileData } from '../profile/model';
import { sampledSites } from './sampled-sites';

/** For each side and each of the page's models, a number for each site. Partners have the same number. */
export type Partners = Sides<readonly Int32Array[]>;

/** A run with hits at every site that any filter or metric on the page could show. */
function withEverySite(input: RunInput): SampledRun {
  const run = new Run(input, 'wall', { kind: FILTER_KINDS }, 1);
  if (!input.streams.some(hasAllocations)) return run;
  const hits = new Float64Array(sampledSites({ ...input.data, streams: input.streams }));
  return { selection: run.selection, origin: run.origin, hits };
}

/** `runs` must still have all their text. */
export function partnersOf(runs: Sides<readonly RunInput[]>, models: readonly ProfileData[]): Partners {
  const compared = withSameUnknownCalls(runs);
  const matched = matchedSitesOf(mapSides(compared, (inputs) => inputs.map(withEverySite)));
  return mapSides(runs, (inputs, side) => {
    const numbers = models.map(({ sites }) => new Int32Array(sites.length).fill(NONE));
    inputs.forEach(({ data }, run) => {
      const own = numbers[models.indexOf(data)];
      const pairOf = new Map(matched.map(({ sites }, pair) => [sites[side][run], pair]));
      // The diff may have moved a frame to the site for its function's unknown calls.
      compared[side][run].data.frames.site.forEach((site, frame) => {
        if (site !== NONE && pairOf.has(site)) own[data.frames.site[frame]] = pairOf.get(site)!;
      });
    });
    return numbers;
  });
}

/**
 * The profile for one side of a diff, with made-up source for matching. The reader still sees each call's real text.
 */
export function withMadeUpCalls(
  model: ProfileData,
  numbers: Int32Array,
  side: keyof Sides<unknown>,
): ProfileData {
  const sites = model.sites.map((site, row) => {
    // The rule `sameOpening` pairs calls by the text before an arrow, whatever the site's position.
    const call = `${numbers[row]}=>`;
    // The two sides' texts must differ, or the diff would match sites by position instead.
    const file = side === 'before' ? call : `${call} `;
    return { ...site, fileText: () => file, extent: () => ({ start: 0, end: call.length }) };
  });
  // Sites with one number are one site to the diff. That for the unknown calls stands for them, if it is among them.
  const rowOf = new Map<number, number>();
  model.sites.forEach(({ inference }, row) => {
    if (inference && numbers[row] !== NONE && (!rowOf.has(numbers[row]) || inference.candidates.length > 0))
      rowOf.set(numbers[row], row);
  });
  const site = model.frames.site.map((row) => rowOf.get(numbers[row]) ?? row);
  return { ...model, sites, frames: { ...model.frames, site } };
}
