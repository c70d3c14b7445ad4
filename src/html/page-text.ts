// Decides how much of a program's source goes into a page. Pages get shared, so by default they hold little of it.
import { mapSides } from '../analysis/diff/runs';
import { type FunctionInfo, type ProfileData, type SiteInfo } from '../profile/model';
import { FunctionKind } from '../profile/records';
import type { Contents } from './contents';
import { KeptLines } from './kept-lines';
import { sampledSites } from './sampled-sites';
import { withoutGapMarks } from './source-lines';

export type PageText = 'none' | 'sampled lines' | 'whole files';

const nothing = () => null;
const withoutText = (site: SiteInfo): SiteInfo => ({
  ...site,
  text: nothing,
  fileText: nothing,
  extent: nothing,
});

function sitesByText(sites: readonly SiteInfo[]): Map<string, SiteInfo[]> {
  const groups = new Map<string, SiteInfo[]>();
  // Two profiles hold equal texts as separate strings, which are slow to compare. So each file's last text is cached.
  const last = new Map<string, { text: string; group: SiteInfo[] }>();
  for (const site of sites) {
    const text = site.fileText();
    if (text === null) continue;
    if (last.get(site.file)?.text !== text)
      last.set(site.file, { text, group: groups.get(text) ?? groups.set(text, []).get(text)! });
    last.get(site.file)!.group.push(site);
  }
  return groups;
}

/**
 * Hides the pattern of each regular expression that is not a literal in these files. Such a pattern was made at run
 * time, and may hold a secret. Each hidden one gets a number, so that they stay apart.
 */
function withLiteralPatterns(functions: readonly FunctionInfo[], files: readonly string[]): FunctionInfo[] {
  let leftOut = 0;
  return functions.map((fn) => {
    if (fn.kind !== FunctionKind.regexp || fn.name === '') return fn;
    // The engine cuts a long pattern short.
    const literal = (fn.name.startsWith('/') ? fn.name : `/${fn.name}/`).replace(/…\/$/, '');
    return files.some((file) => file.includes(literal)) ? fn : { ...fn, name: `/…/ #${++leftOut}` };
  });
}

function withSampledLines(model: ProfileData): ProfileData {
  const isSampled = sampledSites(model);
  const files = sitesByText(model.sites.filter((_, row) => isSampled[row]));
  const cut = new Map<SiteInfo, SiteInfo>();
  for (const [file, sites] of files) {
    const lines = new KeptLines(file, sites);
    for (const site of sites) {
      const { text = null, extent = null } = lines.callOf(site) ?? {};
      cut.set(site, { ...site, text: () => text, fileText: () => lines.text, extent: () => extent });
    }
  }
  return {
    ...model,
    sites: model.sites.map((site) => cut.get(site) ?? withoutText(site)),
    functions: withLiteralPatterns(model.functions, [...files.keys()]),
  };
}

function withWholeFiles(model: ProfileData): ProfileData {
  const whole = new Map<SiteInfo, SiteInfo>();
  for (const [file, sites] of sitesByText(model.sites)) {
    const text = withoutGapMarks(file);
    for (const site of sites) whole.set(site, { ...site, fileText: () => text });
  }
  return { ...model, sites: model.sites.map((site) => whole.get(site) ?? site) };
}

function withNoText(model: ProfileData): ProfileData {
  return {
    ...model,
    sites: model.sites.map(withoutText),
    functions: withLiteralPatterns(model.functions, []),
  };
}

/** For the profiles before a change, the page shows the text of calls but never a file. */
function withCallsOnly(model: ProfileData): ProfileData {
  return { ...model, sites: model.sites.map((site) => ({ ...withoutText(site), text: site.text })) };
}

const CUT_TO = { none: withNoText, 'sampled lines': withSampledLines, 'whole files': withWholeFiles };

/** The same profiles with only this much of their text. */
export function withText({ data, comparison }: Contents, text: PageText): Contents {
  const known = new Map([[data, CUT_TO[text](data)]]);
  const cut = (model: ProfileData) =>
    known.get(model) ?? known.set(model, withCallsOnly(CUT_TO[text](model))).get(model)!;
  return {
    data: cut(data),
    comparison: comparison && {
      ...comparison,
      runs: mapSides(comparison.runs, (runs) => runs.map((run) => ({ ...run, data: cut(run.data) }))),
    },
  };
}
