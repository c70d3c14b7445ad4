import { ANONYMOUS, placeText } from '../site-labels';
import type { Exported, ExportedFrame } from './exported';
import { escapeFolded } from './folded-escapes';

function labelOf(frame: ExportedFrame): string {
  const name = escapeFolded(frame.name || ANONYMOUS);
  if (!frame.isJavaScript) return name;
  // The first parenthesis after a space opens the position.
  const label = name.replaceAll(' (', ' %28');
  return frame.file === '' ? label : `${label} (${escapeFolded(placeText(frame))})`;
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
