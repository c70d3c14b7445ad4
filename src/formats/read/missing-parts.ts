import { count } from '../../base/numbers';
import type { Notice, Stretch } from '../../profile/model';
import { overlaps, stretchPhrase } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import type { Outline } from './rotated-file';

/**
 * A notice about gaps in the middle of a series. `parts` are all that were found, read or not. Parts before the first
 * are not reported, since old parts are removed on purpose.
 */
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
    `${files > 1 ? `${count(files)} files are` : 'A file is'} missing from the middle of the recording, and that time is not counted. ` +
    `The ${gaps.length > 1 ? `first of ${count(gaps.length)} gaps` : 'gap'} is in process ${first.pid}, from ${stretchPhrase(first)}.`;
  return [{ code: 'missing-parts', message }];
}
