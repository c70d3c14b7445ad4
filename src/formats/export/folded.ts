// Writes folded stacks: a line for each distinct stack, with its frames joined by semicolons and then its count.
import { ANONYMOUS, positionText } from '../site-labels';
import type { Exported, ExportedFrame } from './exported';
import { escapeFolded } from './folded-escapes';

function labelOf(frame: ExportedFrame): string {
  const name = escapeFolded(frame.name || ANONYMOUS);
  if (!frame.isJavaScript) return name;
  // An import takes the first ` (` as the start of the position, so any in the name is escaped.
  const label = name.replaceAll(' (', ' %28');
  return frame.file === '' ? label : `${label} (${escapeFolded(positionText(frame))})`;
}

export function* foldedText(exported: Exported): Generator<string> {
  const totals = exported.totals();
  const labels = exported.frames.map(labelOf);
  for (const { stack, samples } of totals) {
    if (samples === 0) continue;
    yield `${exported
      .framesOf(stack)
      .map((frame) => labels[frame])
      .join(';')} ${samples}\n`;
  }
}
