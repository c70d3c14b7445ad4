// Each site, followed through the runs of both sides, and its hits in each of them.
import { NONE } from '../../profile/model';
import { type Counts, sum } from '../../stats/ratio';
import { matchSites, pathWithin, type SiteInRun } from './matching';
import type { Run } from './run';
import { mapSides, type Sides } from './runs';

/** One site, followed through every run. */
export interface MatchedSite {
  /** The site on each side. Undefined on a side where it was not found. */
  readonly info: Sides<SiteInRun | undefined>;
  /** Its number in each run; NONE where it was not sampled. */
  readonly sites: Sides<readonly number[]>;
}

/** What pairing needs of a run. A site with no hits is left out. */
export type SampledRun = Pick<Run, 'selection' | 'origin' | 'hits'>;

/** The sampled sites of one side, each with its number in every run. */
function sampledSitesOf(runs: readonly SampledRun[]): Map<SiteInRun, number[]> {
  const folders = new Set(runs.map(({ origin }) => origin.cwd));
  const byKey = new Map<string, { seen: SiteInRun; sites: number[] }>();
  runs.forEach(({ selection: { data }, origin, hits }, run) => {
    const { cwd, main } = origin;
    data.sites.forEach((site, index) => {
      if (hits[index] === 0) return;
      const key = `${site.line}:${site.column}:${folders.size > 1 ? pathWithin(cwd, site.file) : site.file}`;
      const known = byKey.get(key) ?? {
        seen: { site, function: data.functions[site.function], cwd, main },
        sites: runs.map(() => NONE),
      };
      known.sites[run] = index;
      byKey.set(key, known);
    });
  });
  return new Map(Array.from(byKey.values(), ({ seen, sites }) => [seen, sites]));
}

export function matchedSitesOf(runs: Sides<readonly SampledRun[]>): MatchedSite[] {
  const known = mapSides(runs, sampledSitesOf);
  const pairs = matchSites([...known.before.keys()], [...known.after.keys()]);
  const paired = new Set(pairs.values());
  return [
    ...Array.from(known.before.keys(), (before) => ({ before, after: pairs.get(before) })),
    ...[...known.after.keys()]
      .filter((after) => !paired.has(after))
      .map((after) => ({ before: undefined, after })),
  ].map((info: MatchedSite['info']) => ({
    info,
    sites: mapSides(info, (seen, side) => (seen && known[side].get(seen)) ?? runs[side].map(() => NONE)),
  }));
}

/** A site's hits and exposure in every run. `hitsOf` gives a run's hits, indexed by site. */
export function countsOf(
  matched: MatchedSite,
  runs: Sides<readonly Run[]>,
  hitsOf = (run: Run) => run.hits,
): Sides<Counts> {
  return mapSides(runs, (list, side) => ({
    hits: matched.sites[side].map((site, run) => (site === NONE ? 0 : hitsOf(list[run])[site])),
    exposures: list.map((run) => run.exposure),
  }));
}

/** In milliseconds, or in bytes. */
export function amountPerUnit({ hits, exposures }: Counts): number {
  return sum(hits) / sum(exposures);
}

export function hitsIn({ before, after }: Sides<Counts>): number {
  return sum(before.hits) + sum(after.hits);
}

/** Functions of one name in one file count as one. The folder is left out, as it may differ between the sides. */
export function functionKey(file: string, name: string): string {
  return `${file.split(/[\\/]/).at(-1)}:${name}`;
}

export function functionOf({ info }: MatchedSite): string {
  const { site, function: fn } = (info.after ?? info.before)!;
  return functionKey(site.file, fn.name);
}
