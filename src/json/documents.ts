// The JSON of the commands that read one profile, as objects.
import type { Calls } from '../analysis/calls/summary';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import { firstRows } from '../base/cut-lists';
import { bottleneckIn } from '../phrases/bottleneck';
import type { Notice } from '../profile/model';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import type { ReportOptions, Section } from '../query/report';
import { bounded, firstBy } from './bounded';
import type {
  CallsJson,
  ReportJson,
  ReportKeys,
  Samples,
  SamplesJson,
  StallsJson,
  WholeReport,
} from './types';

function memoryKeys(account: MemoryAccount): Pick<ReportKeys, 'leaks' | 'memory'> {
  const { leaks, judgedMs, allocatedBytes, collectionMs, resident, allocators, live } = account;
  return { leaks, memory: { judgedMs, allocatedBytes, collectionMs, resident, allocators, live } };
}

export function reportKeys(section: Section, inputNotices: readonly Notice[] = []): ReportKeys {
  const { overview, remarks, stalls, pool, findings, worthShowing, labels, views, sites, comparison } =
    section;
  const whyEmpty = (views.labels ?? views.spans ?? views.traces)?.whyEmpty;
  const tests = views.tests ?? section.tests;
  return {
    bottleneck: bottleneckIn(section),
    ...overview,
    notices: [
      ...section.notices,
      ...(section.memory?.notices ?? []),
      ...(tests?.notices ?? []),
      ...inputNotices,
      ...(whyEmpty ? [{ code: 'no-match', message: whyEmpty }] : []),
    ],
    remarks,
    collections: section.collections,
    ...(section.memory && memoryKeys(section.memory)),
    stalls,
    startup: section.startup ?? null,
    pool,
    worthShowing,
    findings,
    labels: labels.length > 0 || views.labels ? labels : undefined,
    spans: section.spans.length > 0 || views.spans ? section.spans : undefined,
    traces: views.traces?.rows,
    tests: tests?.tests,
    testFiles: tests?.files,
    types: views.types,
    causes: section.causes.length > 0 || views.causes ? section.causes : undefined,
    view: views.table?.rows,
    callers: views.callers?.neighbours,
    callees: views.callees?.neighbours,
    tree: views.tree?.rows,
    sites,
    calls: comparison ?? undefined,
  };
}

export function reportJson(reader: Reader, options: ReportOptions): ReportJson {
  const report = ask(reader, 'report', { ...options, size: 'complete' });
  const groups = report.groups?.map((group) => reportKeys(group));
  return bounded<WholeReport>({ ...reportKeys(report, report.inputNotices), groups }, options.top);
}

/**
 * A slow call has an index into `captures`, and so do a name's own `captures` by their order. So both lists keep the
 * same captures: those with the slowest calls. A list of slow calls ends before the first whose capture is gone.
 */
function withFewCaptures(calls: Calls, top: number): Calls {
  const wanted = [
    ...new Set(calls.names.flatMap(({ slowest }) => slowest.slice(0, top).map(({ capture }) => capture))),
  ];
  const order = calls.captures.map((_, index) =>
    wanted.includes(index) ? wanted.indexOf(index) : wanted.length,
  );
  const kept = firstBy([...order.keys()], top, order);
  const names = firstRows(calls.names, top, (named) => {
    const firstLost = named.slowest.findIndex(({ capture }) => !kept.includes(capture));
    return {
      ...named,
      slowest: firstRows(named.slowest, firstLost < 0 ? top : firstLost, (call) => ({
        ...call,
        capture: kept.indexOf(call.capture),
      })),
      captures: firstBy(named.captures, top, order),
    };
  });
  return { ...calls, captures: firstBy(calls.captures, top, order), names };
}

export function callsJson(reader: Reader, options: OptionsOf<'calls'>): CallsJson {
  const { names, ...rest } = ask(reader, 'calls', options);
  const [calls, { top }] = [{ ...rest, names }, options];
  return bounded(top === undefined ? calls : withFewCaptures(calls, top), top);
}

export function stallsJson(reader: Reader, options: OptionsOf<'stalls'>): StallsJson {
  const { stalls, ...rest } = ask(reader, 'stalls', options);
  return bounded({ ...rest, stalls }, options.top);
}

export function samplesJson(reader: Reader, options: OptionsOf<'randomSamples'>, top?: number): SamplesJson {
  return bounded<Samples>(ask(reader, 'randomSamples', options), top);
}
