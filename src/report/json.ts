import type { MemoryAccount } from '../analysis/memory/memory-account';
import { safeJson } from '../base/unsafe-text';
import { bottleneckIn } from '../phrases/bottleneck';
import type { Notice } from '../profile/model';
import { ask, type OptionsOf } from '../query/questions';
import type { Reader } from '../query/reader';
import type { ReportOptions, Section } from '../query/report';

// The JSON of each command. It comes in pieces, since the whole can outgrow a string.

/** `JSON.stringify` leaves raw some characters that terminals obey. */
export function stringify(value: unknown): string {
  return safeJson(JSON.stringify(value));
}

/** An array to print with each item on a line of its own, so that tools that read lines can search it. */
class Lines {
  constructor(readonly items: readonly unknown[]) {}
}

/** An object to print key by key, as some of its values are Lines. Keys that are undefined are left out. */
class Keys {
  constructor(readonly object: object) {}
}

function* piecesOf(value: unknown): Generator<string> {
  if (value instanceof Lines) {
    yield '[';
    for (const [index, item] of value.items.entries()) {
      yield index === 0 ? '\n' : ',\n';
      yield* piecesOf(item);
    }
    yield '\n]';
  } else if (value instanceof Keys) {
    const entries = Object.entries(value.object).filter(([, item]) => item !== undefined);
    for (const [index, [key, item]] of entries.entries()) {
      yield `${index === 0 ? '{' : ','}${stringify(key)}:`;
      yield* piecesOf(item);
    }
    yield '}';
  } else yield stringify(value);
}

function* document(object: object): Generator<string> {
  yield* piecesOf(new Keys(object));
  yield '\n';
}

function memoryKeys({
  leaks,
  judgedMs,
  allocatedBytes,
  collectionMs,
  allocators,
  live,
  resident,
}: MemoryAccount): object {
  const memory = {
    judgedMs,
    allocatedBytes,
    collectionMs,
    resident,
    allocators: new Lines(allocators),
    live,
  };
  return { leaks: new Lines(leaks), memory: new Keys(memory) };
}

/** The keys of docs/reference/json.md, in its order. */
function sectionKeys(section: Section, inputNotices: readonly Notice[], top: number | undefined): object {
  const { overview, remarks, stalls, findings, worthShowing, labels, views, sites, comparison } = section;
  const { pool } = section;
  const whyEmpty = (views.labels ?? views.spans ?? views.traces)?.whyEmpty;
  const noLabels = whyEmpty ? [{ code: 'no-match', message: whyEmpty }] : [];
  const tests = views.tests ?? section.tests;
  return {
    bottleneck: bottleneckIn(section),
    ...overview,
    notices: [
      ...section.notices,
      ...(section.memory?.notices ?? []),
      ...(tests?.notices ?? []),
      ...inputNotices,
      ...noLabels,
    ],
    remarks,
    collections: section.collections,
    ...(section.memory && memoryKeys(section.memory)),
    stalls,
    startup: section.startup ?? null,
    pool: pool && new Keys({ ...pool, sites: new Lines(pool.sites) }),
    worthShowing,
    findings: new Lines(findings),
    labels: labels.length > 0 || views.labels ? new Lines(labels) : undefined,
    spans: section.spans.length > 0 || views.spans ? new Lines(section.spans) : undefined,
    traces: views.traces && new Lines(views.traces.rows),
    ...(tests && { tests: new Lines(tests.tests), testFiles: new Lines(tests.files) }),
    types: views.types && new Lines(views.types.slice(0, top)),
    causes: section.causes.length > 0 || views.causes ? new Lines(section.causes) : undefined,
    view: views.table && new Lines(views.table.rows),
    callers: views.callers?.neighbours,
    callees: views.callees?.neighbours,
    tree: views.tree && new Lines(views.tree.rows),
    sites: new Lines(sites),
    calls: comparison ?? undefined,
  };
}

export function reportJson(reader: Reader, options: ReportOptions): Iterable<string> {
  const report = ask(reader, 'report', { ...options, size: 'complete' });
  const groups = report.groups?.map((group) => new Keys(sectionKeys(group, [], options.top)));
  return document({
    ...sectionKeys(report, report.inputNotices, options.top),
    groups: groups && new Lines(groups),
  });
}

export function callsJson(reader: Reader, options: OptionsOf<'calls'>): Iterable<string> {
  const { names, ...rest } = ask(reader, 'calls', options);
  return document({ ...rest, names: new Lines(names) });
}

export function stallsJson(reader: Reader, options: OptionsOf<'stalls'>): Iterable<string> {
  const { stalls, ...rest } = ask(reader, 'stalls', options);
  return document({ ...rest, stalls: new Lines(stalls) });
}

export function samplesJson(reader: Reader, options: OptionsOf<'randomSamples'>): Iterable<string> {
  const { notices, samples } = ask(reader, 'randomSamples', options);
  return document({ notices, samples: new Lines(samples) });
}
