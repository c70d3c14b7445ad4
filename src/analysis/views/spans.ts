// The share of each span's name, and of each trace.
import { firstRows } from '../../base/cut-lists';
import { addTo } from '../../base/sums';
import { OTHER } from '../../profile/labels';
import { weightAt } from '../../profile/metric';
import type { Stream } from '../../profile/model';
import { spanNameAt, type SpanTable, traceIdAt } from '../../profile/traces';
import { countedKindStates, isApproximate } from '../select/tally';
import { STATES } from '../select/tally-rows';
import { ByteMeter } from '../shares/bytes';
import type { Selection } from '../shares/selection';
import type { Share } from '../shares/share';

/** The samples taken while a span of one name was the active one. The rows add up to all the samples. */
export interface SpanRow {
  /** Null for the samples outside any span, and `(other)` for names past the limit. */
  name: string | null;
  total: Share;
}

/** The samples of one trace. */
export interface TraceRow {
  traceId: string;
  /** The name of the span that has most of them. */
  span: string;
  total: Share;
}

export interface SpanOptions {
  /** The most rows. */
  readonly top?: number;
}

type KeyOf = (spans: SpanTable, row: number) => string;

/** Calls `visit` for each of a stream's spans that has samples. Row 0 has those with no span. */
function forEachSpan(
  { clock, tally }: Selection,
  streams: readonly Stream[],
  visit: (spans: SpanTable | undefined, row: number, hits: number) => void,
): void {
  for (const stream of streams) {
    const { span, kind, state, weight } = stream.samples;
    const isCounted = countedKindStates(stream, clock);
    const sums = new Float64Array(stream.spans?.name.length ?? 1);
    for (let row = 0; row < weight.length; row++)
      sums[span?.[row] ?? 0] += isCounted[STATES * kind[row] + state[row]] * weight[row];
    const scale = weightAt(tally.rate, stream);
    sums.forEach((sum, row) => sum > 0 && visit(row === 0 ? undefined : stream.spans, row, scale * sum));
  }
}

function hitsBy(selection: Selection, keyOf: KeyOf, streams = selection.streams): Map<string | null, number> {
  const hits = new Map<string | null, number>();
  forEachSpan(selection, streams, (spans, row, sum) => addTo(hits, spans ? keyOf(spans, row) : null, sum));
  return hits;
}

/** Most samples first. `hidden` is how many samples of other keys may really have had a key. */
function largest<Key extends string | null>(
  selection: Selection,
  keyOf: KeyOf,
  { hits, top, hidden }: { hits: [Key, number][]; top?: number; hidden: (key: Key) => number },
): [Key, Share][] {
  const { tally, intervals } = selection;
  const meter = ByteMeter.of(selection);
  const variances = meter && hitsBy(selection, keyOf, meter.varianceStreams);
  hits.sort(([a, aHits], [b, bHits]) => bHits - aHits || (String(a) < String(b) ? -1 : 1));
  return firstRows(hits, top, ([key, own]) => {
    const possible = Math.max(0, Math.min(hidden(key), tally.samples - own));
    const bytes = meter?.withVariance(own, variances!.get(key) ?? 0, possible);
    const fraction = Math.min(1, own / tally.samples);
    return [key, { hits: own, fraction, interval: intervals.of(own, possible), ...bytes }];
  });
}

/** The samples of recordings that could not tell their spans. Any of them may have had any span. */
function unrecordedHits(selection: Selection): number {
  const blind = selection.streams.filter(
    (stream) => !stream.spans && (!stream.traces || isApproximate(stream)),
  );
  return hitsBy(selection, spanNameAt, blind).get(null) ?? 0;
}

const hasSpans = ({ streams }: Selection) => streams.some(({ spans }) => spans);

/** Empty if no sample has a span. */
export function spanRowsOf(selection: Selection, { top }: SpanOptions = {}): SpanRow[] {
  const hits = hasSpans(selection) ? hitsBy(selection, spanNameAt) : new Map<string | null, number>();
  if ([...hits.keys()].every((name) => name === null)) return [];
  const unrecorded = unrecordedHits(selection);
  const hidden = (name: string | null) =>
    name === null ? 0 : unrecorded + (name === OTHER ? 0 : (hits.get(OTHER) ?? 0));
  const shares = largest(selection, spanNameAt, { hits: [...hits], top, hidden });
  return firstRows(shares, top, ([name, total]) => ({ name, total }));
}

/** Most samples first. The samples outside any trace have no row. */
export function traceRowsOf(selection: Selection, { top }: SpanOptions = {}): TraceRow[] {
  if (!hasSpans(selection)) return [];
  const hits = [...hitsBy(selection, traceIdAt)].filter((pair): pair is [string, number] => pair[0] !== null);
  const unrecorded = unrecordedHits(selection);
  const shares = largest(selection, traceIdAt, { hits, top, hidden: () => unrecorded });
  const namesOfTrace = new Map(shares.map(([traceId]) => [traceId, new Map<string, number>()]));
  forEachSpan(selection, selection.streams, (spans, row, sum) => {
    const names = spans && namesOfTrace.get(traceIdAt(spans, row));
    if (names) addTo(names, spanNameAt(spans, row), sum);
  });
  return firstRows(shares, top, ([traceId, total]) => {
    const [[span]] = [...namesOfTrace.get(traceId)!].sort((a, b) => b[1] - a[1]);
    return { traceId, span, total };
  });
}
