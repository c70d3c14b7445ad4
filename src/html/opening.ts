// All that the first screen shows. Node works it out for the whole profile, and the page for any other choice.
import type { MemorySite } from '../analysis/memory/blame';
import type { Leak } from '../analysis/memory/leaks';
import { hasAllocations } from '../analysis/select/on-metric';
import { groupStreams } from '../analysis/select/usage';
import type { Origin } from '../analysis/shares/site-origins';
import { verdictSentence } from '../phrases/diff';
import type { MetricName } from '../profile/memory';
import { NONE, type ProfileData } from '../profile/model';
import { commonMetrics } from '../profile/stream-metrics';
import { lacks } from '../profile/unknowns';
import { askDiff } from '../query/diff';
import { originsOfSite } from '../query/follow-ups';
import { ask, type OptionsOf, type Status } from '../query/questions';
import { Reader } from '../query/reader';
import type { Report } from '../query/report';
import { type Activity, activityOf, originOf, wholeRange } from './activity';
import type { Contents } from './contents';
import { type SourceLine, SourceText } from './source-lines';

/** The Memory view has the rest. */
const LEAKS_ON_FIRST_SCREEN = 3;

export interface SiteSource {
  /** A frame at the site. */
  readonly frame: number;
  readonly excerpt: readonly SourceLine[];
}

export interface FindingSource extends SiteSource {
  /** The processes that it ran in, or the threads if there is one process. Empty if there is one thread. */
  readonly origins: readonly Origin[];
}

export interface FindingsScreen {
  readonly report: Report;
  /** One for each finding that is worth showing. */
  readonly sources: readonly FindingSource[];
  /** One for each of the first few leaks. Absent if the report says nothing of memory. */
  readonly leakSources?: readonly SiteSource[];
}

export interface Opening extends FindingsScreen {
  /** The folder that paths are shown from. */
  readonly cwd?: string;
  readonly status: Status;
  /** Null if the samples have no times. */
  readonly activity: Activity | null;
  readonly hasCalls: boolean;
  /** What the reader can choose to count. Absent if the profile has no allocations. */
  readonly metrics?: readonly MetricName[];
  /** The metric that the page opens on, if one was asked for. The report and the status count the profile's own. */
  readonly firstMetric?: MetricName;
  /** The verdict of the diff, if there is one, under the metric that the page opens on. */
  readonly change: readonly string[];
}

/** A frame at a position, or -1. */
export function frameAt(
  { sites, frames }: ProfileData,
  { file, line, column }: { file: string | null; line: number | null; column: number | null },
): number {
  const site = sites.findIndex((one) => one.line === line && one.column === column && one.file === file);
  return site < 0 ? site : frames.site.indexOf(site);
}

/** For a whole function, any frame of it. */
export function frameOfMemorySite(data: ProfileData, site: MemorySite): number {
  if (site.line !== null) return frameAt(data, site);
  const fn = data.functions.findIndex(
    ({ file, line, name }) => file === site.file && line === site.functionLine && name === site.function,
  );
  return data.frames.function.indexOf(fn);
}

function excerptAt({ sites }: ProfileData, site: number): SourceLine[] {
  const source = site === NONE ? undefined : SourceText.of(sites, site);
  const mark = source?.markOf(site, sites[site]);
  return source && mark ? source.excerpt(mark) : [];
}

export function sourceOfLeak(data: ProfileData, { site }: Leak): SiteSource {
  const frame = frameOfMemorySite(data, site);
  return { frame, excerpt: excerptAt(data, site.line === null ? NONE : data.frames.site[frame]) };
}

export function findingsScreenOf(reader: Reader, options: OptionsOf<'findings'>): FindingsScreen {
  const { data } = reader;
  const report = ask(reader, 'report', { ...options, size: 'brief' });
  const split = (['process', 'thread'] as const).find((one) => groupStreams(data.streams, one).length > 1);
  const sources = report.findings.slice(0, report.worthShowing).map((finding) => {
    const frame = frameAt(data, finding.site);
    const site = data.frames.site[frame];
    const origins = split ? originsOfSite(reader.scope(options), site, split) : [];
    return { frame, excerpt: excerptAt(data, site), origins };
  });
  const leaks = report.memory?.leaks.slice(0, LEAKS_ON_FIRST_SCREEN);
  return { report, sources, leakSources: leaks?.map((leak) => sourceOfLeak(data, leak)) };
}

/** Throws for a metric that was not recorded and for sides that cannot be compared, before the page has a reader. */
export function openingOf({ data, comparison }: Contents, metric?: MetricName): Opening {
  const { streams } = data;
  const reader = new Reader(data);
  const range = wholeRange(streams);
  const hasTimes = range[1] > 0 && !lacks(streams, 'times');
  if (metric) ask(reader, 'status', { metric });
  const diff = comparison && askDiff(comparison.runs, { units: comparison.units, metric });
  return {
    cwd: streams.at(0)?.cwd,
    status: ask(reader, 'status', {}),
    ...findingsScreenOf(reader, {}),
    activity: hasTimes ? activityOf(data, streams, originOf(streams), range) : null,
    hasCalls: streams.some((stream) => stream.tracked !== undefined),
    metrics: streams.some(hasAllocations) ? commonMetrics(streams) : undefined,
    firstMetric: metric,
    change: diff ? [verdictSentence(diff)] : [],
  };
}
