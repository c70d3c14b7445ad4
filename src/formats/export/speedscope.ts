// Writes speedscope's JSON format.
import { timeAt } from '../../profile/metric';
import type { Stream } from '../../profile/model';
import { ANONYMOUS, withShortPosition } from '../site-labels';
import { type Exported, type ExportedFrame, jsonArray } from './exported';

const SCHEMA = 'https://www.speedscope.app/file-format-schema.json';

function frameJson(frame: ExportedFrame): string {
  const { name, file, line, column, isJavaScript } = frame;
  return JSON.stringify({
    name: isJavaScript ? withShortPosition(name || ANONYMOUS, frame) : name,
    file: file || undefined,
    line: line || undefined,
    col: column || undefined,
  });
}

function titleOf({ pid, threadId, main }: Stream): string {
  const thread = threadId === 0 ? 'main thread' : `worker ${threadId}`;
  return pid === 0 ? main || 'Imported' : `Process ${pid}, ${thread}${main ? `: ${main}` : ''}`;
}

/** A stream's samples in order, with neighbors of the same stack joined. */
function runsOf(exported: Exported, stream: Stream) {
  const stacks: number[] = [];
  const counts: number[] = [];
  stream.samples.weight.forEach((weight, row) => {
    if (!exported.counts(stream, row)) return;
    const stack = exported.stackOf(stream, row);
    if (stack === stacks.at(-1)) {
      counts[counts.length - 1] += weight;
    } else {
      stacks.push(stack);
      counts.push(weight);
    }
  });
  return { stream, stacks, counts, total: counts.reduce((sum, count) => sum + count, 0) };
}

function* stacksJson(exported: Exported, stacks: readonly number[]): Generator<string> {
  for (const stack of stacks) yield JSON.stringify(exported.framesOf(stack));
}

/** One sampled profile for each thread that was busy. The busiest opens first. */
export function* speedscopeText(exported: Exported): Generator<string> {
  const threads = exported.data.streams
    .map((stream) => runsOf(exported, stream))
    .filter(({ total }) => total > 0);
  const times = threads.map(({ total, stream }) => timeAt(stream.rate, 's').amountOf(total));
  const activeProfileIndex = times.reduce((best, time, index) => (time > times[best] ? index : best), 0);
  yield `{"$schema":"${SCHEMA}","exporter":"profiler","activeProfileIndex":${activeProfileIndex},"shared":{"frames":`;
  yield* jsonArray(exported.frames.map(frameJson));
  yield '},"profiles":[';
  for (const [index, { stream, stacks, counts, total }] of threads.entries()) {
    const { unknown = [], rate } = stream;
    const [unit, period] = unknown.includes('rate')
      ? ['none', 1]
      : ['milliseconds', timeAt(rate, 'ms').amountOf(1)];
    const head = { type: 'sampled', name: titleOf(stream), unit, startValue: 0, endValue: total * period };
    yield `${index > 0 ? ',' : ''}${JSON.stringify({ ...head, profiler: { period, unknown } }).slice(0, -1)},"samples":`;
    yield* jsonArray(stacksJson(exported, stacks));
    yield ',"weights":';
    yield* jsonArray(counts.map((count) => count * period));
    yield '}';
  }
  yield ']}\n';
}
