// Folders of rotated files, drawn as text.
import { fileHeader } from '../../src/wire/file-header';
import { drawSamples } from './drawn';

export const START = Date.UTC(2026, 2, 1, 14);

export interface SeriesOptions {
  readonly series?: string;
  readonly startedAt?: number;
  /** Leaves the last part without its end record. */
  readonly isOpen?: boolean;
  readonly [key: string]: unknown;
}

/** A file for each drawing, named and ended as the engine does it. Each part starts where the last ended. */
export function drawSeries(drawings: readonly string[], options: SeriesOptions = {}): Record<string, Buffer> {
  const { series = '0000000a', isOpen, ...rest } = options;
  let { startedAt = START } = options;
  const files = drawings.map((drawing, part) => {
    const description = { run: 'one', turns: true, rotate: 1000, ...rest, series, part, startedAt };
    const { writer, endMicros } = drawSamples(drawing, description);
    const body = writer.flush();
    if (!isOpen || part < drawings.length - 1) writer.end(endMicros);
    const stamp = new Date(startedAt).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    startedAt += endMicros / 1000;
    return [
      `profile-${stamp}-10-${series}-${part}.prof`,
      Buffer.concat([fileHeader(), body, writer.flush()]),
    ];
  });
  return Object.fromEntries(files) as Record<string, Buffer>;
}
