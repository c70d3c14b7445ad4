// Writes folded stacks: a line for each distinct stack, with its frames joined by semicolons and then its samples or bytes.
import { countsBytes } from '../../profile/metric';
import { ANONYMOUS, positionText } from '../site-labels';
import type { Exported, ExportedFrame } from './exported';
import { byteTotals } from './exported-bytes';
import { escapeFolded } from './folded-escapes';

function labelOf(frame: ExportedFrame): string {
  const name = escapeFolded(frame.name || ANONYMOUS);
  if (!frame.isJavaScript) return name;
  // An import takes the first ` (` as the start of the position, so any in the name is escaped.
  const label = name.replaceAll(' (', ' %28');
  return frame.file === '' ? label : `${label} (${escapeFolded(positionText(frame))})`;
}

export function* foldedText(exported: Exported): Generator<string> {
  const { streams } = exported.data;
  const totals = countsBytes(streams)
    ? byteTotals(exported, streams).map(({ stack, bytes }) => ({ stack, count: bytes }))
    : exported.totals().map(({ stack, samples }) => ({ stack, count: samples }));
  const labels = exported.frames.map(labelOf);
  for (const { stack, count } of totals) {
    if (count === 0) continue;
    yield `${exported
      .framesOf(stack)
      .map((frame) => labels[frame])
      .join(';')} ${count}\n`;
  }
}
