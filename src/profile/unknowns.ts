import type { Stream, Unknown } from './model';

// What another tool's file leaves unknown.

export function isImported(stream: Stream): boolean {
  return stream.unknown !== undefined;
}

export function lacks(streams: readonly Stream[], what: Unknown): boolean {
  return streams.some((stream) => stream.unknown?.includes(what));
}
