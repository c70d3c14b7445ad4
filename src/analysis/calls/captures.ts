import type { Stream } from '../../profile/model';
import { threadKey } from '../../profile/threads';

/** One recording, with all its threads and processes. */
export interface Capture {
  /** Unix time in milliseconds. */
  startedAt: number;
  durationMs: number;
  threads: number;
  /** The condition of a conditional capture. */
  until: string | null;
}

const endOf = (stream: Stream) => stream.startedAt + stream.durationMicros / 1000;

/**
 * The streams of each capture, earliest first. A capture is a named run, or else the samplers that ran at the same
 * time on different threads.
 */
export function streamsByCapture(streams: readonly Stream[]): Stream[][] {
  const captures = new Map<string | Stream, Stream[]>();
  let unnamed: { first: Stream; end: number; threads: Set<string> } | undefined;
  for (const stream of streams.toSorted((a, b) => a.startedAt - b.startedAt)) {
    let key: string | Stream | undefined = stream.run;
    if (key === undefined) {
      if (!unnamed || stream.startedAt >= unnamed.end || unnamed.threads.has(threadKey(stream)))
        unnamed = { first: stream, end: 0, threads: new Set() };
      unnamed.end = Math.max(unnamed.end, endOf(stream));
      unnamed.threads.add(threadKey(stream));
      key = unnamed.first;
    }
    if (captures.has(key)) captures.get(key)?.push(stream);
    else captures.set(key, [stream]);
  }
  return [...captures.values()];
}

export function describeCapture(streams: readonly Stream[]): Capture {
  const { startedAt } = streams[0];
  return {
    startedAt,
    durationMs: streams.reduce((end, stream) => Math.max(end, endOf(stream)), 0) - startedAt,
    threads: new Set(streams.map(threadKey)).size,
    until: streams.find((stream) => stream.until !== undefined)?.until ?? null,
  };
}

/** A shorter overlap does not count: start times are whole milliseconds, and the clock may have been adjusted. */
const SLACK_MS = 5;

/** Whether two samplers timed the calls of one thread at once, so that both hold the same calls. */
export function overlapOnAThread(streams: readonly Stream[]): boolean {
  const ends = new Map<string, number>();
  return streams
    .toSorted((a, b) => a.startedAt - b.startedAt)
    .some((stream) => {
      const end = ends.get(threadKey(stream)) ?? -Infinity;
      ends.set(threadKey(stream), Math.max(end, endOf(stream)));
      return stream.startedAt < end - SLACK_MS;
    });
}
