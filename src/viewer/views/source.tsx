import { groupBy } from '../../base/sums';
import { useMemo } from 'preact/hooks';
import { ownerOf } from '../../analysis/select/code-owner';
import { count, percent, plural } from '../../base/numbers';
import { SourceText } from '../../html/source-lines';
import { NONE } from '../../profile/model';
import { useKept, useReport } from '../context';
import { lastPart, shown } from '../names';
import { Choice, Search } from '../parts/controls';
import { ShareText } from '../parts/numbers';
import { Empty, Heading, NoSamples } from '../parts/text';
import { Rows } from '../rows';
import type { PageScope } from '../scope';
import type { State } from '../state';
import { SourceListing } from './source-listing';
import { findInSource, type Match } from './source-search';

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

interface ListProps<Item> {
  readonly items: readonly Item[];
  readonly current: Item | undefined;
  readonly linkTo: (item: Item) => State;
}

function LargestCalls({ items, current, linkTo }: ListProps<number>) {
  const { scope, href } = useReport();
  const { data, table } = scope.samples;
  return (
    <nav class="card hottest" aria-label="Largest calls in this file">
      <h3>Largest calls in this file</h3>
      {items.slice(0, LISTED_AT_A_TIME).map((site) => (
        <a href={href(linkTo(site))} aria-current={site === current || undefined}>
          <span class="muted">{data.sites[site].line}</span>
          <code>{shown(data.sites[site].text() ?? data.functions[data.sites[site].function].name)}</code>
          <ShareText share={table.describe(site)} />
        </a>
      ))}
    </nav>
  );
}

function Matches({ items, current, linkTo }: ListProps<Match>) {
  const { scope, href } = useReport();
  const [limit, setLimit] = useKept('matches', LISTED_AT_A_TIME);
  return (
    <nav class="card hottest" aria-label="Matching lines">
      <h3>Matching lines</h3>
      {items.slice(0, limit).map((match) => (
        <a href={href(linkTo(match))} aria-current={match === current || undefined}>
          <code>{shown(SourceText.of(scope.data.sites, match.site)!.codeOn(match.line))}</code>
          <small>{shown(`${lastPart(match.file)}:${match.line}`)}</small>
        </a>
      ))}
      {items.length > limit && (
        <button class="more" onClick={() => setLimit(3 * limit)}>
          Show more of the other {count(items.length - limit)}
        </button>
      )}
    </nav>
  );
}

type Files = ReturnType<typeof filesOf>;

/** `files` are those whose text the page holds. `site` need not be in one of them. */
function OpenFile({ all, files, site }: { all: Files; files: Files; site: number }) {
  const { scope, state, names, go } = useReport();
  const { data } = scope;
  const rows = Rows.of(data, 'site');
  const frameOfSite = useMemo(() => {
    const frames = new Int32Array(data.sites.length);
    rows.frameOfKey.forEach((frame, key) => rows.siteOf(key) !== NONE && (frames[rows.siteOf(key)] = frame));
    return frames;
  }, [rows]);
  const { file } = data.sites[site];
  const source = SourceText.of(data.sites, site);
  const line = source && Math.min(source.lineCount, state.line || source.lineOf(data.sites[site]));
  const sites = all.find((one) => one.file === file)?.sites ?? [];
  const options = files.map(
    (one) => [one.file, `${shown(names.path(one.file))}  ·  ${percent(one.total.fraction)}`] as const,
  );

  // A file that has only waits is in no list, and can still be searched while it is open.
  const searched = sites.length > 0 ? files : [{ file, sites: [site] }, ...files];
  const find = (search?: string) => findInSource(data.sites, searched, file, search, names);
  const matches = useMemo(() => find(state.search), [all, file, state.search]);
  const current = matches.findIndex((match) => match.file === file && match.line === line);
  const toSite = (one: number): State => ({ at: frameOfSite[one], line: undefined });
  const toMatch = (match?: Match): State => (match ? { ...toSite(match.site), line: match.line } : {});
  const toFirstMatch = (search: string) => {
    const found = find(search);
    return toMatch(found.find((match) => match.file === file) ?? found.at(0));
  };
  return (
    <>
      <div class="toolbar">
        <Choice
          label="File"
          value={file}
          options={
            options.some(([one]) => one === file) ? options : [[file, shown(names.path(file))], ...options]
          }
          onChange={(chosen) => go(toSite(all.find((one) => one.file === chosen)?.sites[0] ?? site))}
        />
        {source?.isWhole === false && (
          <p class="muted">
            The page holds only the lines near samples. <code>profiler html --whole-files</code> adds the
            rest.
          </p>
        )}
        <span class="grow" />
        {state.search && (
          <p class="matched" aria-live="polite">
            {current >= 0 && `${count(current + 1)} of `}
            {matches.length > 0 ? plural(matches.length, 'line') : 'No line matches'}
          </p>
        )}
        <Search
          placeholder="Search, or type a line number"
          lead={toFirstMatch}
          onEnter={() => go(toMatch(matches.at((current + 1) % matches.length)), 'replace')}
        />
      </div>
      <div class="with-aside">
        <SourceListing
          key={file}
          site={site}
          line={line}
          sites={sites}
          frameOfSite={frameOfSite}
          matchingLines={new Set(matches.flatMap((match) => (match.file === file ? match.line : [])))}
        />
        {matches.length > 0 ? (
          <Matches items={matches} current={matches[current]} linkTo={toMatch} />
        ) : (
          sites.length > 0 && <LargestCalls items={sites} current={site} linkTo={toSite} />
        )}
      </div>
    </>
  );
}

export function SourceView() {
  const { scope, state, href } = useReport();
  const { data } = scope;
  const all = scope.results.get('files', () => filesOf(scope));
  const at = (state.at ?? Infinity) < data.frames.site.length ? state.at : undefined;
  if (scope.status.overview.samples === 0 && at === undefined) return <NoSamples />;

  const files = all.filter(
    ({ file, sites }) => ownerOf(file) !== 'node' && data.sites[sites[0]].fileText() !== null,
  );
  if (files.length === 0 && at === undefined) {
    return (
      <Empty title="There is no source text to show">
        It was left out when recording or when writing this page, the profile came from another tool, or only
        Node’s own code was sampled. The <a href={href({ view: 'sites' })}>call sites</a> still give
        positions.
      </Empty>
    );
  }
  const frame = at ?? scope.findingsScreen(false).sources.at(0)?.frame;
  const site = frame === undefined ? files[0].sites[0] : siteOfFrame(scope, frame);
  if (site === NONE) {
    return (
      <Empty title="No sample tells a line of this function">
        <a href={href({ at: undefined })}>See the source of the first finding</a>
      </Empty>
    );
  }
  return (
    <>
      <Heading title="Source">
        The stronger a call’s shade, the more{' '}
        {scope.status.overview.metric
          ? `bytes are ${scope.status.overview.metric} under it`
          : 'time it takes'}
        ; from 1%, its share follows it. The margin has the share of the whole line.
      </Heading>
      <OpenFile all={all} files={files} site={site} />
    </>
  );
}
