// Which file and line the Source view shows, and the lists beside it.
import { ownerOf } from '../../../analysis/select/code-owner';
import { groupBy } from '../../../base/sums';
import { SourceText } from '../../../html/source-lines';
import { NONE } from '../../../profile/model';
import type { State } from '../../state';
import type { Asking } from '../asking';
import { Rows } from '../rows';
import type { PageScope } from '../scope';
import { listingOf, readoutOf } from './source-listing';
import { findInSource, type Match } from './source-search';

export type OpenFileAnswer = Exclude<ReturnType<typeof sourceView>, string>;

const LISTED_AT_A_TIME = 15;

/** The files that have sampled sites, largest first, each with its sites in that order too. */
function filesOf(scope: PageScope) {
  const { data, table } = scope.samples;
  const sitesByFile = groupBy(table.ranking, (site): string | null => data.sites[site].file);
  return scope.ask('view', { by: 'file', sort: 'total', nodeFrames: true }).flatMap(({ file, total }) => {
    const sites = sitesByFile.get(file);
    return file !== null && sites ? { file, total, sites } : [];
  });
}

/** A frame with no position stands for its function's hottest line. NONE if that has none either. */
function siteOfFrame(scope: PageScope, frame: number): number {
  const { site } = scope.data.frames;
  if (site[frame] !== NONE) return site[frame];
  const functions = Rows.of(scope.data, 'function');
  return site[scope.frameOf(functions, functions.keyOfFrame[frame])];
}

/** The chosen site and the matches of the search, or else what is missing. */
function placeOf({ profile, scope, state, names }: Asking) {
  const { data, results } = scope;
  const all = results.get('files', () => filesOf(scope));
  const at = (state.at ?? Infinity) < data.frames.site.length ? state.at : undefined;
  if (scope.status.overview.samples === 0 && at === undefined) return 'no samples';
  const withText = all.filter(
    ({ file, sites }) => ownerOf(file) !== 'node' && data.sites[sites[0]].fileText() !== null,
  );
  if (withText.length === 0 && at === undefined) return 'no text';
  const frame = at ?? scope.findingsScreen(false).sources.at(0)?.frame;
  const site = frame === undefined ? withText[0].sites[0] : siteOfFrame(scope, frame);
  if (site === NONE) return 'no line';

  const { file } = data.sites[site];
  const sites = all.find((one) => one.file === file)?.sites ?? [];
  // A file that has only waits is in no list, and can still be searched while it is open.
  const searched = sites.length > 0 ? withText : [{ file, sites: [site] }, ...withText];
  const matches = results.get(`lines ${JSON.stringify([file, state.search])}`, () =>
    findInSource(data.sites, searched, file, state.search, names),
  );
  const frameOfSite = profile.results.get('frames of sites', () => Rows.of(data, 'site').framesOfSites());
  const toSite = (one: number): State => ({ at: frameOfSite[one], line: undefined });
  const toMatch = (match?: Match): State => (match ? { ...toSite(match.site), line: match.line } : {});
  return { withText, file, site, sites, matches, frameOfSite, toSite, toMatch };
}

export function sourceView(asking: Asking) {
  const place = placeOf(asking);
  if (typeof place === 'string') return place;
  const { withText, file, site, sites, matches, frameOfSite, toSite, toMatch } = place;
  const { data, table } = asking.scope.samples;
  const source = SourceText.of(data.sites, site);
  const ownLine = source?.lineOf(data.sites[site]);
  const line = source && Math.min(source.lineCount, asking.state.line || ownLine!);
  const current = matches.findIndex((match) => match.file === file && match.line === line);
  const matchingLines = new Set(matches.flatMap((match) => (match.file === file ? match.line : [])));
  return {
    file,
    line,
    isWhole: source?.isWhole,
    files: withText.map((one) => ({
      file: one.file,
      fraction: one.total.fraction,
      link: toSite(one.sites[0]),
    })),
    listing: source && listingOf(asking, { source, site, sites, middle: line!, frameOfSite, matchingLines }),
    readout: line === ownLine ? readoutOf(asking, frameOfSite[site]) : undefined,
    largest: sites.slice(0, LISTED_AT_A_TIME).map((one) => ({
      site: table.describe(one),
      link: toSite(one),
      isCurrent: one === site,
    })),
    matches: asking.listed('matches', LISTED_AT_A_TIME, matches, (match) => ({
      ...match,
      code: SourceText.of(data.sites, match.site)!.codeOn(match.line),
      link: toMatch(match),
    })),
    /** The match on the line that is shown, or -1. */
    current,
    toNextMatch: toMatch(matches.at((current + 1) % matches.length)),
  };
}

export function sourceLead(asking: Asking): State {
  const place = placeOf(asking);
  if (typeof place === 'string') return {};
  return place.toMatch(place.matches.find(({ file }) => file === place.file) ?? place.matches.at(0));
}
