import { useMemo } from 'preact/hooks';
import { ownerOf } from '../../analysis/select/code-owner';
import { percent } from '../../base/numbers';
import { SourceText } from '../../html/source-lines';
import { NONE } from '../../profile/model';
import { useReport } from '../context';
import { shown } from '../names';
import { Choice } from '../parts/controls';
import { ShareText } from '../parts/numbers';
import { Empty, Heading, NoSamples } from '../parts/text';
import { Rows } from '../rows';
import type { PageScope } from '../scope';
import { SourceListing } from './source-listing';

const CALLS_LISTED = 15;

/** The files that have sampled sites, most time first, each with its sites in that order too. */
function filesOf(scope: PageScope) {
  const { data, table } = scope.samples;
  const sitesByFile = new Map<string | null, number[]>();
  for (const site of table.ranking) {
    const { file } = data.sites[site];
    if (!sitesByFile.get(file)?.push(site)) sitesByFile.set(file, [site]);
  }
  return scope.ask('view', { by: 'file', sort: 'total', nodeFrames: true }).flatMap(({ file, total }) => {
    const sites = sitesByFile.get(file);
    return file !== null && sites ? { file, total, sites } : [];
  });
}

export function SourceView() {
  const { scope, state, names, go, href } = useReport();
  const { data, table } = scope.samples;
  const all = scope.results.get('files', () => filesOf(scope));
  const rows = Rows.of(data, 'site');
  const frameOfSite = useMemo(() => {
    const frames = new Int32Array(data.sites.length);
    rows.frameOfKey.forEach((frame, key) => rows.siteOf(key) !== NONE && (frames[rows.siteOf(key)] = frame));
    return frames;
  }, [rows]);
  if (scope.status.overview.samples === 0) return <NoSamples />;

  const at = (state.at ?? Infinity) < data.frames.site.length ? state.at : undefined;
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
  // A frame with no position stands for its function.
  const fn = at === undefined ? NONE : data.frames.function[at];
  const asked = at === undefined ? undefined : data.frames.site[at];
  const site =
    (asked === NONE ? table.ranking.find((one) => data.sites[one].function === fn) : asked) ??
    (at === undefined
      ? data.frames.site[scope.findingsScreen(false).sources.at(0)?.frame ?? -1]
      : undefined) ??
    files.at(0)?.sites[0];
  if (site === undefined) return <Empty title="There is no source text to show" />;
  const { file } = data.sites[site];
  const sites = all.find((one) => one.file === file)?.sites ?? [];
  const options = files.map(
    (one) => [one.file, `${shown(names.path(one.file))}  ·  ${percent(one.total.fraction)}`] as const,
  );
  return (
    <>
      <Heading title="Source">
        The stronger a call’s shade, the more time it takes; from 1%, its share follows it. The margin has the
        share of the whole line.
      </Heading>
      <div class="toolbar">
        <Choice
          label="File"
          value={file}
          options={
            options.some(([one]) => one === file) ? options : [[file, shown(names.path(file))], ...options]
          }
          onChange={(chosen) =>
            go({ at: frameOfSite[all.find((one) => one.file === chosen)?.sites[0] ?? site] })
          }
        />
        {SourceText.of(data.sites, site)?.isWhole === false && (
          <p class="muted">
            The page holds only the lines near samples. <code>profiler html --whole-files</code> adds the
            rest.
          </p>
        )}
      </div>
      <div class="with-aside">
        <SourceListing key={file} site={site} sites={sites} frameOfSite={frameOfSite} />
        <nav class="card hottest" aria-label="Largest calls in this file">
          <h3>Largest calls in this file</h3>
          {sites.slice(0, CALLS_LISTED).map((one) => (
            <a href={href({ at: frameOfSite[one] })} aria-current={one === site || undefined}>
              <span class="muted">{data.sites[one].line}</span>
              <code>{shown(data.sites[one].text() ?? data.functions[data.sites[one].function].name)}</code>
              <ShareText share={table.describe(one)} />
            </a>
          ))}
        </nav>
      </div>
    </>
  );
}
