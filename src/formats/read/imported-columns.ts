// Restores what an import of a pprof file holds beyond whole samples on one clock.
import type { Stream, StreamDescription, Weights } from '../../profile/model';

/** Turns a stream's weights into samples, in place. The format has only whole numbers, and the model has fractions. */
export function toSamples(samples: { weight: Weights }, { sampleWeight }: StreamDescription): void {
  if (sampleWeight) samples.weight = new Float64Array(samples.weight).map((weight) => weight / sampleWeight);
}

/** Moves each CPU column into the stream of its wall column. Both cover the same time, which must count only once. */
export function withCpuColumns(streams: readonly Stream[]): Stream[] {
  const columnsOn = (clock: Stream['clock']) =>
    new Map(streams.filter((one) => one.columnOf && one.clock === clock).map((one) => [one.columnOf, one]));
  const [wall, cpu] = [columnsOn('wall'), columnsOn('cpu')];
  return streams.flatMap((stream) => {
    if (!wall.has(stream.columnOf) || !cpu.has(stream.columnOf)) return stream;
    return stream.clock === 'cpu' ? [] : { ...stream, cpuColumn: cpu.get(stream.columnOf) };
  });
}
