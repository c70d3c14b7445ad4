import type { LabelSet, ProfileData, Stream } from '../../profile/model';
import { type Span, spanAt, spanNameAt, UNRECORDED } from '../../profile/traces';
import { interned } from '../../wire/v8-stacks';

const NO_LABELS: LabelSet = new Map();

/** Numbers the distinct pairs of a label set and a span. A set with no span keeps its own number. */
export class SampleTags {
  readonly #labelSets: readonly LabelSet[];
  readonly #inSpans: { labelSet: number; span: Span }[] = [];
  readonly #numbers = new Map<Stream, Map<number, number>>();

  constructor({ labelSets = [NO_LABELS] }: ProfileData) {
    this.#labelSets = labelSets;
  }

  /** The number of the tags of one of the stream's samples. */
  of(stream: Stream, row: number): number {
    const [labelSet, span] = [stream.samples.labelSet?.[row] ?? 0, stream.samples.span?.[row] ?? 0];
    // No backend has a span that its tracer did not record, so such ids would only add entries.
    if (span === 0 || spanNameAt(stream.spans!, span) === UNRECORDED) return labelSet;
    const numbers = interned(this.#numbers, stream, () => new Map<number, number>());
    return interned(numbers, span * this.#labelSets.length + labelSet, () => {
      return this.#labelSets.length + this.#inSpans.push({ labelSet, span: spanAt(stream.spans!, span) }) - 1;
    });
  }

  labelsOf(tags: number): LabelSet {
    return this.#labelSets[this.#inSpans[tags - this.#labelSets.length]?.labelSet ?? tags];
  }

  /** The labels by which pprof's readers, Pyroscope among them, know a sample's span. */
  spanLabelsOf(tags: number): [string, string][] {
    if (tags < this.#labelSets.length) return [];
    const { traceId, spanId, name } = this.#inSpans[tags - this.#labelSets.length].span;
    return Object.entries({ trace_id: traceId, span_id: spanId, span_name: name });
  }

  /** Both. Where the program has used one of the span's keys for a label, the span's value wins. */
  allOf(tags: number): LabelSet {
    return tags < this.#labelSets.length
      ? this.#labelSets[tags]
      : new Map([...this.labelsOf(tags), ...this.spanLabelsOf(tags)]);
  }
}
