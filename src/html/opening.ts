// All that the first screen shows. Node works it out for the whole profile, and the page for any other choice.
import { groupStreams } from '../analysis/select/usage';
import type { Origin } from '../analysis/shares/site-origins';
import { verdictSentence } from '../phrases/diff';
import type { ProfileData } from '../profile/model';
import { lacks } from '../profile/unknowns';
import { askDiff } from '../query/diff';
import { originsOfSite } from '../query/follow-ups';
import { ask, type OptionsOf, type Status } from '../query/questions';
import { Reader } from '../query/reader';
import type { Report } from '../query/report';
import { type Activity, activityOf, originOf, wholeRange } from './activity';
import type { Contents } from './contents';
import { type SourceLine, SourceText } from './source-lines';

export interface FindingSource {
  /** A frame at the finding's site. */
  readonly frame: number;
  readonly excerpt: readonly SourceLine[];
  /** The processes that it ran in, or the threads if there is one process. Empty if there is one thread. */
  readonly origins: readonly Origin[];
}

export interface FindingsScreen {
  readonly report: Report;
  /** One for each finding that is worth showing. */
  readonly sources: readonly FindingSource[];
}

export interface Opening extends FindingsScreen {
  /** The folder that paths are shown from. */
  readonly cwd?: string;
  readonly status: Status;
  /** Null if the samples have no times. */
  readonly activity: Activity | null;
  readonly hasCalls: boolean;
  /** The verdict of the diff, if there is one. */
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

export function findingsScreenOf(reader: Reader, options: OptionsOf<'findings'>): FindingsScreen {
  const { data } = reader;
  const report = ask(reader, 'report', { ...options, size: 'brief' });
  const split = (['process', 'thread'] as const).find((one) => groupStreams(data.streams, one).length > 1);
  const sources = report.findings.slice(0, report.worthShowing).map((finding) => {
    const frame = frameAt(data, finding.site);
    const site = data.frames.site[frame];
    const source = SourceText.of(data.sites, site);
    const mark = source?.markOf(site, data.sites[site]);
    const origins = split ? originsOfSite(reader.scope(options), site, split) : [];
    return { frame, excerpt: source && mark ? source.excerpt(mark) : [], origins };
  });
  return { report, sources };
}

/** Throws for sides that cannot be compared, so that they are refused before the page has a reader. */
export function openingOf({ data, comparison }: Contents): Opening {
  const { streams } = data;
  const reader = new Reader(data);
  const range = wholeRange(streams);
  const hasTimes = range[1] > 0 && !lacks(streams, 'times');
  return {
    cwd: streams.at(0)?.cwd,
    status: ask(reader, 'status', {}),
    ...findingsScreenOf(reader, {}),
    activity: hasTimes ? activityOf(data, streams, originOf(streams), range) : null,
    hasCalls: streams.some((stream) => stream.tracked !== undefined),
    change: comparison ? [verdictSentence(askDiff(comparison.runs, { units: comparison.units }))] : [],
  };
}
