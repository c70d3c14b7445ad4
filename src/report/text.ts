import { bottleneckSentences, remarksAround, withoutRepeats } from '../phrases/bottleneck';
import { doesPoolReplaceFindings, isPoolFirst } from '../phrases/pool';
import {
  headline,
  labelPassage,
  type Passage,
  periodSentences,
  spanPassage,
  stallPassage,
  trackedPassage,
  wholeRunSentences,
} from '../phrases/run';
import { jointPhrases, marksLegend } from '../phrases/sites';
import { startUpPassage } from '../phrases/startup';
import type { MetricName } from '../profile/memory';
import type { ProfileData } from '../profile/model';
import { ask } from '../query/questions';
import { Reader } from '../query/reader';
import type { Group, ReportOptions, Section } from '../query/report';
import { comparisonBlocks } from './comparison-blocks';
import { joinBlocks, type Layout, minorLines, warningLines } from './layout';
import { allocatorBlocks, leakBlocks, leakLines, liveBlocks } from './memory-blocks';
import { poolBlocks } from './pool-blocks';
import type { Terminal } from './terminal';
import { TerminalLayout } from './terminal-layout';
import { slowestTestBlocks, slowestTestLines } from './test-blocks';
import { unplacedBlocks } from './byte-blocks';
import { treeBlocks, viewBlocks } from './view-blocks';

// Lays out a report for people: in a terminal, as Markdown, and in brief at the end of a run.

const FINDINGS_ARE: Record<MetricName, string> = {
  time: 'The calls most worth changing: the share of time that each takes, and the gain from removing it',
  allocated: 'The lines that allocate most, themselves or through a library: their share and their bytes',
  retained: 'The lines that allocated most of what is still alive: their share and their bytes',
};

function findingBlocks(section: Section, nodeFrames: boolean, layout: Layout, isBrief: boolean): string[][] {
  const { overview, comparison } = section;
  if (overview.samples === 0 || comparison?.mostlyWaited) return [];
  const { before, after } = remarksAround(section);
  if (doesPoolReplaceFindings(section)) return [layout.sentences(before)];
  const findings = section.findings.slice(0, section.worthShowing);
  const hasTies = findings.some(({ rank }, index) => rank !== index + 1);
  const explanation =
    findings.length === 0
      ? `None: no call site${nodeFrames ? '' : " outside Node's own code"} stands out.`
      : `${FINDINGS_ARE[overview.metric ?? 'time']}, ` +
        `with 95% intervals.${hasTies ? ' Ties (=) are too close to put in order.' : ''}` +
        marksLegend(findings.map(({ site }) => site));
  return [
    [...layout.heading('Findings', explanation), ...layout.sentences(findings.length > 0 ? before : [])],
    layout.findings(findings, overview, isBrief),
    layout.sentences(jointPhrases(findings, overview.speedupOf)),
    layout.sentences(after),
  ];
}

/** With a metric, the findings take the place of the allocators and the live bytes. */
function memoryBlocks({ memory }: Section, { metric }: ReportOptions, layout: Layout): string[][] {
  if (!memory || metric === 'time') return [];
  return [
    ...leakBlocks(memory, layout),
    ...(metric ? [] : [...allocatorBlocks(memory, layout), ...liveBlocks(memory, layout)]),
  ];
}

function otherSiteBlocks({ sites, overview }: Section, layout: Layout): string[][] {
  if (sites.length === 0) return [];
  return [
    layout.heading(
      'Other large sites',
      'A caller includes what it calls, so these overlap. --by site lists them all.',
    ),
    layout.sites(sites, overview),
  ];
}

const withHintBelow = (passage: Passage | null) => (passage ? [...passage.sentences, passage.hint] : []);
const withHintInline = (passage: Passage | null) => (passage ? [withHintBelow(passage).join(' ')] : []);

function sectionBlocks(section: Section, options: ReportOptions, layout: Layout): string[][] {
  const { overview, notices, comparison, callGraph } = section;
  const views = viewBlocks(section.views, options, layout);
  const pool = poolBlocks(section, layout);
  const opening = [
    [
      ...layout.title(headline(overview)),
      ...layout.sentences(bottleneckSentences(section, layout)),
      ...layout.sentences(periodSentences(section)),
      ...warningLines(withoutRepeats(notices, section), layout),
    ],
    ...memoryBlocks(section, options, layout),
    ...(comparison ? comparisonBlocks(comparison, layout) : []),
    ...(views.length > 0 ? [] : slowestTestBlocks(section.tests, layout)),
    ...(isPoolFirst(section) ? pool : []),
    ...findingBlocks(section, options.nodeFrames ?? false, layout, views.length > 0),
    layout.sentences(withHintBelow(startUpPassage(section, layout))),
  ];
  // A view, or the account of some calls, takes the place of the facts about the whole run.
  if (views.length > 0 || comparison)
    return [...opening, ...views, ...(callGraph ? treeBlocks(callGraph, layout) : [])];
  return [
    ...opening,
    ...(isPoolFirst(section) ? [] : pool),
    ...unplacedBlocks(overview, layout),
    ...otherSiteBlocks(section, layout),
    layout.sentences(withHintInline(stallPassage(section, layout))),
    layout.sentences(withHintBelow(trackedPassage(section))),
    layout.sentences(withHintBelow(labelPassage(section))),
    layout.sentences(withHintBelow(spanPassage(section))),
    layout.sentences(wholeRunSentences(section)),
  ];
}

function groupTitle(
  { host, pid, threadId, main }: Group['thread'],
  by: ReportOptions['split'],
  layout: Layout,
): string {
  const thread = by === 'process' ? '' : threadId === 0 ? ', main thread' : `, worker ${threadId}`;
  return `== Process ${pid}${host ? ` on ${host}` : ''}${thread}${main ? `: ${layout.path(main)}` : ''}`;
}

export function reportText(reader: Reader, options: ReportOptions, layout: Layout): string {
  const report = ask(reader, 'report', options);
  const blocks = report.groups?.length
    ? report.groups.flatMap((group) => [
        layout.title(groupTitle(group.thread, options.split, layout)),
        ...sectionBlocks(group, options, layout),
      ])
    : sectionBlocks(report, options, layout);
  const { notices, inputNotices } = report;
  return joinBlocks([
    ...blocks,
    [...warningLines(inputNotices, layout), ...minorLines([...notices, ...inputNotices], layout)],
  ]);
}

function briefFindingLines(section: Section, layout: Layout): string[] {
  const { overview, findings } = section;
  const { before, after } = remarksAround(section);
  if (doesPoolReplaceFindings(section)) return layout.sentences(before);
  return [
    ...layout.sentences(findings.length > 0 ? before : []),
    ...layout.findings(findings, overview, true),
    ...layout.sentences([
      ...(findings.length === 0 ? ["No call site outside Node's own code stands out."] : []),
      ...jointPhrases(findings, overview.speedupOf).slice(-1),
      ...after,
    ]),
  ];
}

/** The headline, the notices that matter, and the findings without their details. */
export function briefReport(data: ProfileData, terminal: Terminal): string[] {
  const layout = new TerminalLayout(terminal);
  const report = ask(new Reader(data), 'report', { size: 'brief' });
  const { overview, memory, comparison, bottleneck } = report;
  const body = comparison
    ? comparisonBlocks(comparison, layout).flat()
    : [
        ...(bottleneck?.kind === 'pool' ? poolBlocks(report, layout).slice(1).flat() : []),
        ...briefFindingLines(report, layout),
        ...layout.sentences([
          ...(startUpPassage(report, layout)?.sentences ?? []),
          ...withHintInline(stallPassage(report, layout)),
          ...(trackedPassage(report)?.sentences ?? []),
          ...(spanPassage(report)?.sentences ?? []),
        ]),
      ];
  return [
    ...terminal.wrap(`profiler: ${headline(overview)}`),
    ...layout.sentences(bottleneckSentences(report, layout)),
    ...warningLines(withoutRepeats(report.notices, report), layout),
    ...(memory?.leaks.length ? layout.title('Leaks:') : []),
    ...(memory ? [...leakLines(memory, layout), ...layout.title('Time:')] : []),
    ...body,
    ...slowestTestLines(report.tests, layout),
    ...warningLines(report.inputNotices, layout, 1),
  ];
}
