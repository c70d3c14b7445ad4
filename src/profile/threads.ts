// Which streams are of one process, one thread or one rotating recording.
import type { StreamDescription } from './model';

/**
 * Machines and containers may use the same pids, but never the same run. Each attach to one process is a run of its
 * own, though, so such streams go by their host.
 */
export function processKey({ pid, series, host, run = '' }: StreamDescription): string {
  const isAttached = series === undefined && host !== undefined;
  return `${pid} ${isAttached ? host : run}`;
}

export function threadKey(stream: StreamDescription): string {
  return `${stream.threadId} ${processKey(stream)}`;
}

/** The parts of each series, in order. A stream that is no part stands alone. */
export function seriesOf<One extends StreamDescription>(streams: readonly One[]): One[][] {
  const groups = new Map<string | One, One[]>();
  for (const stream of streams) {
    const key = stream.series === undefined ? stream : `${stream.series} ${threadKey(stream)}`;
    if (!groups.get(key)?.push(stream)) groups.set(key, [stream]);
  }
  return [...groups.values()].map((parts) => parts.sort((a, b) => (a.part ?? 0) - (b.part ?? 0)));
}

export function isNextPart(earlier: StreamDescription, later: StreamDescription): boolean {
  return earlier.part !== undefined && later.part === earlier.part + 1;
}
