// Drawn profiles whose samples have signs. A line of the drawing may end in one, as in `read:3 x1 builtin !manyShapes`.
import { RecordType, Sign, SIGN_UNIT, Tier } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';
import type { StreamWriter } from '../../src/wire/stream-writer';
import { drawSamples } from './drawn';

/** Every sample has the baseline tier. */
export function drawSigns(
  drawing: string,
  description: object = {},
  sources: Readonly<Record<string, string>> = {},
): StreamWriter {
  const lines = drawing.split('\n').flatMap((line) => (line.trim() === '' ? [] : [line.split(' !')]));
  const { writer, endMicros } = drawSamples(lines.map(([sample]) => sample).join('\n'), description, sources);
  const signs = new ByteWriter();
  for (const [, sign = 'none'] of lines)
    signs.uint(Tier.baseline + SIGN_UNIT * Sign[sign as keyof typeof Sign]);
  writer.recordBatches();
  writer.copy(RecordType.signs, signs.take());
  writer.end(endMicros);
  return writer;
}
