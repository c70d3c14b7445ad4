// A server's start-up, which reports give apart from the findings.
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type SampleTable, type Stream } from '../../profile/model';
import { isWork, SampleKind } from '../../profile/records';
import { coverageOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import { startUpEnds } from '../select/startup';
import { isCounted } from '../select/tally';
import type { Selection } from '../shares/selection';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { loadingOf } from './loading';

/** A server's start-up, whose samples are in no finding. */
export interface StartUp {
  /** With several threads, the longest. */
  durationMs: number;
  /** When it ended, as `from` and `to` take it. With several starts, that of the first. */
  endSeconds: number;
  /** Its samples. */
  hits: number;
  /** Their share of all samples. */
  fraction: number;
  /** Its samples that went on loading modules. */
  loadingHits: number;
  /** Up to 10, largest first. A sample counts for the innermost import in your code. */
  imports: (SourceSite & { hits: number; fraction: number })[];
}

export interface StartUpApart {
  readonly startUp: StartUp;
  /** The selection's streams, in which the samples of start-up still count but belong to no site. */
  readonly serving: Stream[];
}

/** A smaller start-up could not give a finding. */
const SMALLEST_SHARE = 0.005;
const MOST_IMPORTS = 10;

const endMicrosOf = (stream: Stream, end: number) => Math.round(1000 * (end - stream.startedAt));

function hitsUntil(stream: Stream, end: number, { clock, tally }: Selection): number {
  const { timeMicros, kind, weight } = stream.samples;
  const endMicros = endMicrosOf(stream, end);
  let hits = 0;
  for (let row = 0; row < kind.length; row++) {
    if (timeMicros[row] <= endMicros && isWork(kind[row]) && isCounted(stream, row, clock))
      hits += weight[row];
  }
  return timeAt(tally.rate ?? stream.rate, 'ms').hitsIn(timeAt(stream.rate, 'ms').amountOf(hits));
}

function until(stream: Stream, end = -Infinity): Stream {
  const { samples } = stream;
  const endMicros = endMicrosOf(stream, end);
  const weight = new Float64Array(samples.weight).map((instants, row) =>
    samples.timeMicros[row] <= endMicros ? instants : 0,
  );
  return { ...stream, samples: { ...samples, weight } };
}

function withoutStacksUntil(stream: Stream, end: number | undefined): Stream {
  if (end === undefined) return stream;
  const samples: SampleTable = {
    ...stream.samples,
    stack: stream.samples.stack.slice(),
    kind: stream.samples.kind.slice(),
  };
  const endMicros = endMicrosOf(stream, end);
  for (let row = 0; row < samples.kind.length; row++) {
    if (samples.timeMicros[row] > endMicros || !isWork(samples.kind[row])) continue;
    samples.stack[row] = NONE;
    // JavaScript with no stack would count as unplaced, and so widen every interval.
    samples.kind[row] = SampleKind.native;
  }
  return { ...stream, samples };
}

/** Null unless the selection has a server's start-up. `data` is the profile before any filter. */
export function startUpApart(data: ProfileData, selection: Selection): StartUpApart | null {
  const ends = startUpEnds(data);
  const starting = selection.streams.filter(({ id }) => ends.has(id));
  const endOf = ({ id }: Stream) => ends.get(id)!;
  const hits = starting.reduce((sum, stream) => sum + hitsUntil(stream, endOf(stream), selection), 0);
  const { samples } = selection.tally;
  if (hits === 0 || hits === samples || hits < SMALLEST_SHARE * samples) return null;

  const loading = loadingOf(
    selection.of(selection.streams.map((one) => until(one, ends.get(one.id)))),
    samples,
  );
  const firstParts = seriesOf(starting).map(([first]) => first);
  // A folder may hold later starts too. One range of time can show only those that overlap the first.
  const firstEnd = firstParts
    .toSorted((a, b) => a.startedAt - b.startedAt)
    .reduce((end, one) => (end === 0 || one.startedAt < end ? Math.max(end, endOf(one)) : end), 0);
  return {
    startUp: {
      durationMs: Math.round(firstParts.reduce((most, one) => Math.max(most, endOf(one) - one.startedAt), 0)),
      endSeconds: Math.ceil(firstEnd - coverageOf(data).from) / 1000,
      hits,
      fraction: hits / samples,
      loadingHits: loading.hits,
      imports: loading.imports.slice(0, MOST_IMPORTS).map(({ site, hits }) => ({
        ...sourceSiteOf(selection.data, site),
        hits,
        fraction: hits / samples,
      })),
    },
    serving: selection.streams.map((stream) => withoutStacksUntil(stream, ends.get(stream.id))),
  };
}
