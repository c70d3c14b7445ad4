import { MARKS } from './runtime-name';

/** Text to put before and after a range of the source. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly before: string;
  readonly after: string;
}

export interface Insertion {
  readonly offset: number;
  readonly text: string;
}

/**
 * Merges edits into one insertion for each offset, in order. Where ranges meet, inner ones close first, and then outer
 * ones open first. Of two equal ranges, the one that is given first is the outer.
 */
export function insertionsOf(edits: readonly Edit[]): Insertion[] {
  const outerFirst = edits.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const textAt = new Map<number, string>();
  const add = (offset: number, text: string) => textAt.set(offset, (textAt.get(offset) ?? '') + text);
  for (const { start, end, after } of outerFirst.toReversed()) if (start < end) add(end, after);
  for (const { start, end, before, after } of outerFirst) add(start, start < end ? before : before + after);
  return Array.from(textAt, ([offset, text]) => ({
    offset,
    text: MARKS.opening + text + MARKS.closing,
  })).sort((a, b) => a.offset - b.offset);
}

export function withInsertions(source: string, insertions: readonly Insertion[]): string {
  let copied = 0;
  const parts = insertions.map(({ offset, text }) => source.slice(copied, (copied = offset)) + text);
  return parts.join('') + source.slice(copied);
}
