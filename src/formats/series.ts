// What a reader must do for the parts of rotating recordings.
import { Kept } from '../profile/calls';
import type { Notice, Stream, Stretch } from '../profile/model';
import { overlaps, stretchPhrase } from '../profile/stretch';
import { seriesOf } from '../profile/threads';
import type { Outline } from './rotated-file';

/** `parts` are all that were found, read or not. Older ones than the first are gone by design, and not missed. */
export function missingParts(parts: readonly Outline[], range: Stretch): Notice[] {
  const gaps = seriesOf(parts).flatMap((series) =>
    series.slice(1).flatMap(({ part = 0, startedAt: to, pid }, index) => {
      const before = series[index];
      const from = Number.isFinite(before.endedAt) ? before.endedAt : before.startedAt;
      const files = part - (before.part ?? 0) - 1;
      return files > 0 && overlaps({ from, to }, range) ? { from, to, files, pid } : [];
    }),
  );
  if (gaps.length === 0) return [];
  const first = gaps.reduce((a, b) => (b.from < a.from ? b : a));
  const files = gaps.reduce((sum, gap) => sum + gap.files, 0);
  const message =
    `${files > 1 ? `${files} files are` : 'A file is'} missing from the middle of the recording, so its samples are not counted. ` +
    `The ${gaps.length > 1 ? `first of ${gaps.length} gaps` : 'gap'} is in process ${first.pid}, from ${stretchPhrase(first)}.`;
  return [{ code: 'missing-parts', message }];
}

/** The rows of a part's calls that were open at one of its ends, by context id. */
export type EdgeCalls = ReadonlyMap<number, number>;

/** Gives a call that was open at a cut the end that a later part saw, so that all its samples have its duration. */
export function joinCalls(streams: readonly Stream[], edgesOf: (stream: Stream) => EdgeCalls | undefined): void {
  for (const parts of seriesOf(streams)) {
    const ended = new Map<number, { name: string; endedAt: number; micros: number }>();
    for (const part of parts.toReversed()) {
      const { tracked, startedAt } = part;
      if (!tracked) continue;
      const { endMicros, durationMicros, kept } = tracked.calls;
      for (const [context, row] of edgesOf(part) ?? []) {
        const { name } = tracked.durations[tracked.calls.name[row]];
        const later = ended.get(context);
        if (!Number.isNaN(endMicros[row])) {
          ended.set(context, { name, endedAt: startedAt + endMicros[row] / 1000, micros: durationMicros[row] });
        } else if (later) {
          endMicros[row] = Math.round(1000 * (later.endedAt - startedAt));
          durationMicros[row] = later.micros;
          kept[row] |= Kept.continued;
          // A request's name is provisional until it is routed.
          const final = tracked.durations.findIndex((one) => one.name === later.name);
          if (final >= 0) tracked.calls.name[row] = final;
        }
      }
    }
  }
}
