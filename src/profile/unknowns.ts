import type { Stream, Unknown } from './model';

// What another tool's file leaves unknown.

export function isImported(stream: Stream): boolean {
  return stream.unknown !== undefined;
}

/** Whether any of the streams was imported from a file that does not give `what`. */
export function lacks(streams: readonly Stream[], what: Unknown): boolean {
  return streams.some((stream) => stream.unknown?.includes(what));
}
