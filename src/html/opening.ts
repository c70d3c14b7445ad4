// All that the first screen shows. Node works it out for the whole profile, and the page for any other choice.
import { compareCalls } from '../analysis/calls/comparison';
import { diffRuns } from '../analysis/diff/diff';
import { type Findings, findingsOf } from '../analysis/findings/findings';
import { choosesCalls } from '../analysis/select/call-filter';
import { SiteTable } from '../analysis/shares/call-sites';
import { type SampleChoice, select, type Selection } from '../analysis/shares/selection';
import { stallsInBrief } from '../analysis/stalls/stalls';
import { noticesOf } from '../analysis/views/notices';
import { type Overview, overviewOf } from '../analysis/views/overview';
import { totalSentence } from '../phrases/diff';
import type { Notice, ProfileData } from '../profile/model';
import { lacks } from '../profile/unknowns';
import { trackedSentences } from '../report/calls';
import { largestLabels } from '../report/label-blocks';
import { stallSentences } from '../report/stalls';
import { periodSentences, wholeRun } from '../report/text';
import { type Activity, activityOf, originOf, wholeRange } from './activity';
import type { Contents } from './contents';
import { type SourceLine, SourceText } from './source-lines';

export interface Status {
  readonly overview: Overview;
  readonly notices: readonly Notice[];
}

export interface Summary extends Findings {
  /** For each finding: a frame at its site, and the code around it. */
  readonly places: readonly { readonly frame: number; readonly excerpt: readonly SourceLine[] }[];
  readonly wholeRun: readonly string[];
  /** Of a conditional capture. The little that such calls ran is no finding. */
  readonly mostlyWaited: boolean;
}

export interface Opening {
  /** The folder that paths are shown from. */
  readonly cwd?: string;
  readonly status: Status;
  readonly summary: Summary;
  /** Null if the samples have no times. */
  readonly activity: Activity | null;
  readonly hasCalls: boolean;
  /** A sentence on each of the largest tracked names. */
  readonly tracked: readonly string[];
  /** A sentence on each of the first few keys. */
  readonly labels: readonly string[];
  /** A sentence on the event loop's stalls, if there were any. */
  readonly stalls: readonly string[];
  /** The total of the diff, if there is one. */
  readonly change: readonly string[];
}

export function statusOf(selection: Selection): Status {
  const overview = overviewOf(selection);
  return { overview, notices: [...noticesOf(overview, selection), ...selection.data.notices] };
}

/** A frame at a position, or -1. */
export function frameAt(
  { sites, frames }: ProfileData,
  { file, line, column }: { file: string | null; line: number | null; column: number | null },
): number {
  const site = sites.findIndex((one) => one.line === line && one.column === column && one.file === file);
  return site < 0 ? site : frames.site.indexOf(site);
}

/** `table` and `overview` are of the samples that `choice` picks from `data`. */
export function summaryOf(
  { data, choice, table }: { data: ProfileData; choice: SampleChoice; table: SiteTable },
  overview: Overview,
  nodeFrames: boolean,
): Summary {
  const mostlyWaited =
    choosesCalls(table.selection.streams, choice) && compareCalls(data, choice).mostlyWaited;
  const found = mostlyWaited ? { findings: [], remarks: [] } : findingsOf(table, { nodeFrames });
  const places = found.findings.map((finding) => {
    const frame = frameAt(data, finding.site);
    const site = data.frames.site[frame];
    const source = SourceText.of(data.sites, site);
    const mark = source?.markOf(site, data.sites[site]);
    return { frame, excerpt: source && mark ? source.excerpt(mark) : [] };
  });
  return {
    ...found,
    places,
    mostlyWaited,
    wholeRun: [
      ...periodSentences(overview, table.selection),
      ...wholeRun(overview, table.selection, nodeFrames),
    ],
  };
}

/** Throws for sides that cannot be compared, so that they are refused before the page has a reader. */
export function openingOf({ data, comparison }: Contents): Opening {
  const { streams } = data;
  const selection = select(data, {});
  const status = statusOf(selection);
  const range = wholeRange(streams);
  const hasTimes = range[1] > 0 && !lacks(streams, 'times');
  return {
    cwd: streams.at(0)?.cwd,
    status,
    summary: summaryOf({ data, choice: {}, table: new SiteTable(selection) }, status.overview, false),
    activity: hasTimes ? activityOf(data, streams, originOf(streams), range) : null,
    hasCalls: streams.some((stream) => stream.tracked !== undefined),
    tracked: trackedSentences(streams),
    labels: largestLabels(selection),
    // The page has a view in place of the command.
    stalls: stallSentences(stallsInBrief(data, selection, {}), { path: (file) => file }).map((text) =>
      text.replace(/ `profiler stalls` [^`]*$/, ''),
    ),
    change: comparison ? [totalSentence(diffRuns(comparison.runs, { units: comparison.units }))] : [],
  };
}
