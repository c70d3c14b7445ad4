// Writes the stacks of a pprof file, whatever its columns measure.
import type { SampleLeaf } from '../../wire/v8-stacks';
import { checkLimit } from './checks';
import type { ImportedFrame, ImportedStream } from './imported-stream';
import { sum } from './pprof-columns';
import type { PprofTables } from './pprof-tables';

/** Unless it is asked for lines, V8 places every frame at its function's start, so no function has a second location. */
export function noteOnlyStarts({ isFromV8, profile }: PprofTables, { writer }: ImportedStream): void {
  const named = profile.location.flatMap(({ line }) => line.map(({ functionId }) => String(functionId)));
  // Functions of one name in one file share an id, so a few do have a second location.
  if (isFromV8 && new Set(named).size > 0.9 * named.length) {
    writer.notice(
      0,
      'The file does not record where calls are made: a site is a whole function, shown at its start.',
    );
  }
}

/** Each row of the file's samples, with its stack in the stream. `adapt` may change a frame before it is written. */
export function* pprofStacks(
  tables: PprofTables,
  stream: ImportedStream,
  adapt = (frame: ImportedFrame) => frame,
): Generator<[row: number, leaf: SampleLeaf]> {
  const { profile, input } = tables;
  const written = new Map(
    Array.from(tables.locations, ([id, frames]) => [id, frames.map((one) => stream.frame(adapt(one)))]),
  );
  let frames = 0;
  for (const [row, { locationId }] of profile.sample.entries()) {
    checkLimit(input, 'frames in a stack', locationId.length);
    const inStack = locationId.map((id) => written.get(String(id)) ?? tables.missing('location', id));
    const depth = sum(inStack.map((inlined) => inlined.length));
    checkLimit(input, 'frames in a stack', depth);
    checkLimit(input, 'frames in all stacks', (frames += depth));
    yield [row, stream.stack(inStack.reverse().flat())];
  }
}
