// Chooses samples by their OpenTelemetry span.
import { count } from '../../base/numbers';
import { OTHER } from '../../profile/labels';
import { countsBytes } from '../../profile/metric';
import type { Notice, ProfileData, Stream } from '../../profile/model';
import {
  fullTraceId,
  ID_WORDS,
  SPAN_LIMITS,
  spanNameAt,
  type SpanTable,
  TRACE_WORDS,
  traceIdAt,
} from '../../profile/traces';
import { listed } from './label-filter';
import { isApproximate } from './tally';

export interface SpanFilter {
  /** The ids of OpenTelemetry traces. A whole `traceparent` header does too. */
  readonly trace?: readonly string[];
  /** The names of spans. It keeps what ran while one was active, and not what ran in its children. */
  readonly span?: readonly string[];
}

/** Why none of these streams has a span. */
export function whyNoSpans(streams: readonly Stream[]): string {
  const asked = streams.filter(({ traces }) => traces);
  if (asked.length === 0)
    return 'No sample has a span. Record with --traces, PROFILER_TRACES=1 or { traces: true }.';
  if (asked.every(isApproximate)) return 'No sample has a span, because only the native engine records them.';
  return "No sample has a span. The program must register OpenTelemetry's SDK and its context manager, and make spans active.";
}

/** By row of the table: 1 for a span of one of these traces. */
function ofTraces(spans: SpanTable, traceIds: readonly string[]): Uint8Array {
  // Comparing one word first spares making a string of every id.
  const lastWords = new Set(traceIds.map((id) => Number.parseInt(id.slice(-8), 16)));
  const isWanted = (row: number) =>
    lastWords.has(spans.ids[ID_WORDS * row + TRACE_WORDS - 1]) && traceIds.includes(traceIdAt(spans, row));
  return new Uint8Array(spans.name.length).map((_, row) => Number(row > 0 && isWanted(row)));
}

/** By row of the stream's spans: 1 for those that pass. */
export function spansPassing({ spans }: Stream, { trace, span }: SpanFilter): Uint8Array {
  if (!spans) return new Uint8Array(1);
  const passing = trace
    ? ofTraces(spans, trace.map(fullTraceId))
    : new Uint8Array(spans.name.length).fill(1, 1);
  return span
    ? passing.map((passes, row) => Number(passes && span.includes(spanNameAt(spans, row))))
    : passing;
}

function namesOnOffer(streams: readonly Stream[]): string {
  const names = new Set<string>();
  for (const { spans } of streams)
    for (const row of new Set(spans?.name.subarray(1))) names.add(spans!.names[row]);
  return `The names are ${listed([...names].sort())}.`;
}

/** A notice for each trace or name that none of the streams has. */
function unmatchedSpans({ streams }: ProfileData, { trace = [], span = [] }: SpanFilter): Notice[] {
  const isMissing = (filter: SpanFilter) => !streams.some((one) => spansPassing(one, filter).includes(1));
  const messages = streams.some(({ spans }) => spans)
    ? [
        ...trace
          .filter((id) => isMissing({ trace: [id] }))
          .map(
            (id) =>
              `No sample is of the trace ${fullTraceId(id)}. Its code ran too briefly to be sampled, as when a request ` +
              'only waits, or it ran in another process or at another time. --by trace lists the traces that have samples.',
          ),
        ...span
          .filter((name) => isMissing({ span: [name] }))
          .map((name) => `No sample is of a span named ${JSON.stringify(name)}. ${namesOnOffer(streams)}`),
      ]
    : [whyNoSpans(streams)];
  return messages.map((message) => ({ code: 'no-match', message }));
}

const RUNNING_TIME: Notice = {
  code: 'trace-running-time',
  message:
    "A trace's samples cover the time that its code ran. If it lasted longer, it spent the rest waiting: for I/O, or behind other work.",
};

/** Whether a filter has narrowed these samples of time to traces. */
export const isOfTraces = ({ notices }: ProfileData) => notices.includes(RUNNING_TIME);

const NAMES_LOST: Notice = {
  code: 'label-overflow',
  message: `The filter leaves out spans named ${OTHER}, and some may belong in it. A thread keeps only ${count(SPAN_LIMITS.names)} names.`,
};

/** Whether the filter leaves out a span that was past the limit on names, and so may have had a wanted one. */
function mayMissNames({ streams }: ProfileData, { trace, span }: SpanFilter): boolean {
  if (!span || span.includes(OTHER)) return false;
  return streams.some((stream) => spansPassing(stream, { trace, span: [OTHER] }).includes(1));
}

export function spanNotices(data: ProfileData, filter: SpanFilter): Notice[] {
  const notices = unmatchedSpans(data, filter);
  if (filter.trace && notices.length === 0 && !countsBytes(data.streams)) notices.push(RUNNING_TIME);
  return mayMissNames(data, filter) ? [...notices, NAMES_LOST] : notices;
}
