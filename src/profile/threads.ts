// Which streams are of one process, one thread or one rotating recording.
import { groupBy } from '../base/sums';
import type { StreamDescription } from './model';

/**
 * Equal for the streams of one process. Different machines and containers may use the same pid, so the run is part of
 * the key. Each attach to a process is a run of its own, so attached streams use their host instead.
 */
export function processKey({ pid, series, host, run = '' }: StreamDescription): string {
  const isAttached = series === undefined && host !== undefined;
  return `${pid} ${isAttached ? host : run}`;
}

export function threadKey(stream: StreamDescription): string {
  return `${stream.threadId} ${processKey(stream)}`;
}

/** Groups streams by series, with the parts of each in order. A stream that is in no series is a group of its own. */
export function seriesOf<One extends StreamDescription>(streams: readonly One[]): One[][] {
  const groups = groupBy(streams, (stream) =>
    stream.series === undefined ? stream : `${stream.series} ${threadKey(stream)}`,
  );
  return [...groups.values()].map((parts) => parts.sort((a, b) => (a.part ?? 0) - (b.part ?? 0)));
}

export function isNextPart(earlier: StreamDescription, later: StreamDescription): boolean {
  return earlier.part !== undefined && later.part === earlier.part + 1;
}
