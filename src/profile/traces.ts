/** The name of a span that the program's tracer chose not to record. Such a span has ids and nothing else. */
export const UNRECORDED = '(not recorded)';

/** The count of names applies over the life of a thread. The length is in UTF-16 units. */
export const SPAN_LIMITS = { names: 5000, nameLength: 200 } as const;

/** A span's ids are kept as words of 32 bits, most significant first: those of its trace, and then its own. */
export const TRACE_WORDS = 4;
export const ID_WORDS = 6;

/** The OpenTelemetry spans of one stream. Row 0 stands for no span, and one span may have several rows. */
export interface SpanTable {
  /** ID_WORDS for each row. */
  readonly ids: Uint32Array;
  /** A row of `names`. */
  readonly name: Uint32Array;
  readonly names: readonly string[];
}

/** An OpenTelemetry span. Its ids are in lower-case hexadecimal. */
export interface Span {
  traceId: string;
  spanId: string;
  name: string;
}

function hexOf({ ids }: SpanTable, row: number, from: number, to: number): string {
  let hex = '';
  for (let word = from; word < to; word++) hex += ids[ID_WORDS * row + word].toString(16).padStart(8, '0');
  return hex;
}

export const traceIdAt = (spans: SpanTable, row: number) => hexOf(spans, row, 0, TRACE_WORDS);
export const spanNameAt = (spans: SpanTable, row: number) => spans.names[spans.name[row]];

export function spanAt(spans: SpanTable, row: number): Span {
  const spanId = hexOf(spans, row, TRACE_WORDS, ID_WORDS);
  return { traceId: traceIdAt(spans, row), spanId, name: spanNameAt(spans, row) };
}

/** An id, which some tracing backends show without its leading zeros, or a whole `traceparent` header. */
export const TRACE_ID = /^(?:([\da-f]{16,32})|[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2})$/i;

/** `text` must match TRACE_ID. */
export function fullTraceId(text: string): string {
  const [, bare, inHeader] = TRACE_ID.exec(text)!;
  return (bare || inHeader).toLowerCase().padStart(32, '0');
}
