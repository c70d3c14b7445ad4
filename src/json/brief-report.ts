// `report --brief`.
import type { CallComparison } from '../analysis/calls/comparison';
import type { Finding } from '../analysis/findings/findings';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import { firstRows, markedAsCut } from '../base/cut-lists';
import { notablePoolSites } from '../phrases/pool';
import type { Notice } from '../profile/model';
import { ask } from '../query/questions';
import type { Reader } from '../query/reader';
import type { Group, ReportOptions, Section } from '../query/report';
import { briefStallSummary, briefWaiting, pick, PLACE, SUPPORTING_ENTRIES } from './brief-parts';
import type {
  BriefComparison,
  BriefFinding,
  BriefGroup,
  BriefReport,
  BriefReportJson,
  BriefViews,
} from './brief-types';
import { reportKeys } from './documents';
import { fitted, MOST_BRIEF_ENTRIES } from './fitting';
import type { ReportKeys } from './types';

function briefFinding({ rank, site, inside, why }: Finding): BriefFinding {
  return {
    rank,
    site: pick(
      site,
      ...PLACE,
      'fraction',
      'interval',
      'speedup',
      'speedupInterval',
      'bytes',
      'bytesInterval',
      'inferred',
      'candidates',
    ),
    inside: inside && firstRows(inside, SUPPORTING_ENTRIES, (inner) => inner),
    why: why?.length ? firstRows(why, 1, (row) => pick(row, 'cause', 'cure')) : undefined,
  };
}

function briefFindings({ findings, worthShowing = Infinity }: Section, most: number): BriefFinding[] {
  return firstRows(findings, Math.min(worthShowing, most), briefFinding);
}

function briefMemory(memory: MemoryAccount): Pick<BriefReport, 'leaks' | 'memory'> {
  return {
    leaks: memory.leaks.map((leak) =>
      pick(leak, 'site', 'bytesPerSecond', 'interval', 'retainedBytes', 'mostlyAt', 'holder'),
    ),
    memory: {
      ...pick(memory, 'judgedMs', 'allocatedBytes'),
      allocators: firstRows(memory.allocators, SUPPORTING_ENTRIES, (one) =>
        pick(one, 'site', 'bytes', 'bytesInterval'),
      ),
    },
  };
}

function briefComparison(comparison: CallComparison): BriefComparison {
  const { names, until, mostlyWaited, chosen, typical, sites } = comparison;
  return {
    names,
    until: until.length > 0 ? until : undefined,
    mostlyWaited,
    chosen: {
      ...pick(chosen, 'duration', 'calls', 'meanMs'),
      waiting: chosen.waiting && briefWaiting(chosen.waiting),
    },
    typical: typical && pick(typical, 'duration', 'calls', 'meanMs'),
    sites: sites.map((site) => pick(site, ...PLACE, 'chosen', 'typical', 'differs')),
  };
}

function briefPool(section: Section): BriefReport['pool'] {
  const { pool } = section;
  const notable = notablePoolSites(section).map((one) => pick(one, 'site', 'jobs', 'queuedMs', 'runningMs'));
  if (!pool || notable.length === 0) return undefined;
  return { fullFraction: pool.fullFraction, sites: markedAsCut(notable, () => pool.sites.length) };
}

function briefGroup(group: Group): BriefGroup {
  return {
    threads: firstRows(group.overview.threads, 1, (thread) => pick(thread, 'host', 'pid', 'threadId')),
    samples: group.overview.samples,
    findings: briefFindings(group, 1),
  };
}

function askedViews({ views }: Section, whole: ReportKeys): BriefViews {
  return {
    ...pick(whole, 'traces', 'types', 'view', 'callers', 'callees', 'tree'),
    ...(views.labels && pick(whole, 'labels')),
    ...(views.spans && pick(whole, 'spans')),
    ...(views.tests && pick(whole, 'tests', 'testFiles')),
    ...(views.causes && pick(whole, 'causes')),
  };
}

/** As in the terminal, a view takes the place of these. */
function factsOfTheRun(section: Section): Partial<BriefReport> {
  const { memory, stalls, startup, spans, tests } = section;
  return {
    ...(memory && briefMemory(memory)),
    pool: briefPool(section),
    stalls: stalls ? briefStallSummary(stalls) : undefined,
    startup: startup && pick(startup, 'durationMs', 'fraction'),
    spans: spans.length > 0 ? spans : undefined,
    tests: tests?.tests,
  };
}

function distinct(notices: readonly Notice[]): Notice[] {
  return [...new Map(notices.map((notice) => [notice.message, notice])).values()];
}

export function briefReportJson(reader: Reader, options: ReportOptions): BriefReportJson {
  const report = ask(reader, 'report', { ...options, size: 'complete', top: MOST_BRIEF_ENTRIES });
  const whole = reportKeys(report, report.inputNotices);
  const { bottleneck, calls } = whole;
  const hasView = Object.keys(report.views).length > 0;
  const brief: BriefReport = {
    bottleneck: bottleneck && pick(bottleneck, 'kind', 'message'),
    ...pick(whole, 'engine', 'approximate', 'metric', 'bytes', 'bytesInterval', 'clock', 'samples'),
    ...pick(whole, 'idleFraction', 'speedupOf', 'filteredOut', 'worthShowing'),
    notices: distinct([...whole.notices, ...(calls?.notices ?? [])]),
    calls: calls && briefComparison(calls),
    ...(hasView ? askedViews(report, whole) : factsOfTheRun(report)),
    findings: briefFindings(report, hasView ? SUPPORTING_ENTRIES : MOST_BRIEF_ENTRIES),
    remarks: whole.remarks,
    groups: report.groups?.map(briefGroup),
  };
  return fitted(brief, options.top);
}
