import { cut } from '../labels/short-text';
import { SPAN_LIMITS, UNRECORDED } from '../profile/traces';
import type { Span } from './opentelemetry';

/** By character code: the value of a hexadecimal digit, or -1. */
const DIGITS = Int8Array.from({ length: 128 }, (_, code) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(code).toLowerCase()),
);

/** Adds an id to `words`, 32 bits each. Returns false if it is not that many hexadecimal digits, or is all zeros. */
function addId(id: string, digits: number, words: number[]): boolean {
  if (id.length !== digits) return false;
  // A character that is no digit makes this negative.
  let seen = 0;
  for (let at = 0, word = 0; at < digits;) {
    const digit = DIGITS[id.charCodeAt(at++)] ?? -1;
    seen |= digit;
    word = (word << 4) | digit;
    if (at % 8 === 0) words.push(word);
  }
  return seen > 0;
}

/** A span, with its ids in the form that the signal handler reads. */
export interface ActiveSpan {
  readonly span: Span;
  /** As in `TraceSpan` of native/base/tags.h. */
  readonly ids: readonly number[];
}

/** Gives nothing for a span whose ids are not valid, as when no tracer is set up. */
export function activeSpanOf(span: Span): ActiveSpan | undefined {
  const { traceId, spanId } = span.spanContext();
  const ids: number[] = [];
  return addId(traceId, 32, ids) && addId(spanId, 16, ids) ? { span, ids } : undefined;
}

export const nameOf = ({ name }: Span): string =>
  typeof name === 'string' && name !== '' ? cut(name, SPAN_LIMITS.nameLength) : UNRECORDED;
