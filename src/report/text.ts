import { tellsTurns } from '../analysis/stalls/turns';
import { duration } from '../base/numbers';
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
import type { Notice, ProfileData } from '../profile/model';
import { ask } from '../query/questions';
import { Reader } from '../query/reader';
import {
  type Group,
  NOTICES_ABOUT_SHARES,
  type Report,
  type ReportOptions,
  type Section,
} from '../query/report';
import { comparisonBlocks } from './comparison-blocks';
import { joinBlocks, type Layout, minorLines, warningLines } from './layout';
import { aliveAtEndLines, allocatorBlocks, leakBlocks, leakLines, liveBlocks } from './memory-blocks';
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
      // The limit of the whole run is not why some calls were slow.
      ...layout.sentences(comparison ? [] : bottleneckSentences(section, layout)),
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
  return textOfReport(ask(reader, 'report', options), options, layout);
}

export function textOfReport(report: Report, options: ReportOptions, layout: Layout): string {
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

/** Why the report is printed, if not for an ordinary end: `attach` is done, or the program was aborted or killed. */
export type Occasion = 'attached' | 'aborted' | 'killed';

/** A stall that still goes on, and has lasted this share of a capture, is why the process does not answer. */
const STUCK_SHARE = 0.9;

function stuckSentences(reader: Reader): string[] {
  if (!reader.data.streams.some(tellsTurns)) return [];
  const { stalls, period, threads } = ask(reader, 'stalls', { thread: [0], top: 1 });
  const longest = stalls.at(0);
  if (!longest?.ongoing || !period || longest.ms < STUCK_SHARE * (period.to - period.from)) return [];
  const whose = threads > 1 ? ` of process ${longest.pid}` : '';
  return [
    `The event loop${whose} is stuck: it did not turn for ${duration(longest.ms)}, up to the last sample.`,
  ];
}

/** What there is to say of memory. For a program that died, that is first of all what it held. */
function briefMemoryLines({ memory }: Section, occasion: Occasion | undefined, layout: Layout): string[] {
  if (!memory) {
    return layout.sentences(
      occasion === 'aborted'
        ? ['If it ran out of heap, record it with --memory to see what filled that.']
        : [],
    );
  }
  const hasDied = occasion === 'aborted' || occasion === 'killed';
  const alive = hasDied ? aliveAtEndLines(memory, layout) : [];
  // It cannot be recorded for longer.
  const notices = memory.notices.filter(({ code }) => alive.length === 0 || code !== 'leaks-unjudged');
  return [
    ...alive,
    ...(memory.leaks.length > 0 ? layout.title('Leaks:') : []),
    ...leakLines({ ...memory, notices }, layout),
    ...layout.title('Time:'),
  ];
}

function briefFindingLines(section: Section, layout: Layout, hasDetails: boolean): string[] {
  const { overview, findings } = section;
  const { before, after } = remarksAround(section);
  if (doesPoolReplaceFindings(section)) return layout.sentences(before);
  return [
    ...layout.sentences(findings.length > 0 ? before : []),
    ...layout.findings(findings, overview, !hasDetails),
    ...layout.sentences([
      ...(findings.length === 0 ? ["No call site outside Node's own code stands out."] : []),
      ...jointPhrases(findings, overview.speedupOf).slice(-1),
      ...after,
    ]),
  ];
}

/** The headline, the notices that matter, and the findings without their details. */
export function briefReport(data: ProfileData, terminal: Terminal, occasion?: Occasion): string[] {
  const layout = new TerminalLayout(terminal);
  const reader = new Reader(data);
  const report = ask(reader, 'report', { size: 'brief' });
  const stuck = occasion === 'attached' ? stuckSentences(reader) : [];
  const { overview, memory, comparison, bottleneck } = report;
  const body = comparison
    ? comparisonBlocks(comparison, layout).flat()
    : [
        ...(bottleneck?.kind === 'pool' ? poolBlocks(report, layout).slice(1).flat() : []),
        // Where a process is stuck, the callers tell why.
        ...briefFindingLines(report, layout, stuck.length > 0),
        ...layout.sentences([
          ...(startUpPassage(report, layout)?.sentences ?? []),
          ...withHintInline(stallPassage(report, layout)),
          ...(trackedPassage(report)?.sentences ?? []),
          ...(spanPassage(report)?.sentences ?? []),
        ]),
      ];
  const notices = withoutRepeats(report.notices, report);
  const limit = layout.sentences([...stuck, ...bottleneckSentences(report, layout)]);
  const isOfTime = ({ code }: Notice) => NOTICES_ABOUT_SHARES.includes(code);
  const memoryLines = briefMemoryLines(report, occasion, layout);
  const opening = memory
    ? [
        ...warningLines(
          notices.filter((notice) => !isOfTime(notice)),
          layout,
        ),
        ...memoryLines,
        ...limit,
        ...warningLines(notices.filter(isOfTime), layout),
      ]
    : [...limit, ...warningLines(notices, layout), ...memoryLines];
  return [
    ...terminal.wrap(`profiler: ${headline(overview)}`),
    ...opening,
    ...body,
    ...slowestTestLines(report.tests, layout),
    ...warningLines(report.inputNotices, layout, 1),
  ];
}
