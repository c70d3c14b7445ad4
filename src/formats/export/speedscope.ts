// Writes speedscope's JSON format.
import { countsBytes, timeAt } from '../../profile/metric';
import type { Stream } from '../../profile/model';
import { ANONYMOUS, withShortPosition } from '../site-labels';
import { type Exported, type ExportedFrame, jsonArray } from './exported';
import { bytesNote, byteTotals } from './exported-bytes';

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

/** One of speedscope's profiles. */
interface Thread {
  readonly stacks: readonly number[];
  readonly weights: readonly number[];
  readonly unit: string;
  readonly total: number;
  /** The total in a unit that all threads share. */
  readonly load: number;
  /** For our importer. */
  readonly note: object;
}

/** A stream's samples in order, with neighbors of the same stack joined. */
function timeOf(exported: Exported, stream: Stream): Thread {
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
  const { unknown = [], rate } = stream;
  const [unit, period] = unknown.includes('rate')
    ? ['none', 1]
    : ['milliseconds', timeAt(rate, 'ms').amountOf(1)];
  const samples = counts.reduce((sum, count) => sum + count, 0);
  const weights = counts.map((count) => count * period);
  const load = timeAt(rate, 's').amountOf(samples);
  return { stacks, weights, unit, total: samples * period, load, note: { period, unknown } };
}

function bytesOf(exported: Exported, stream: Stream): Thread {
  const totals = byteTotals(exported, [stream]);
  const total = totals.reduce((sum, { bytes }) => sum + bytes, 0);
  const [stacks, weights] = [totals.map(({ stack }) => stack), totals.map(({ bytes }) => bytes)];
  return { stacks, weights, unit: 'bytes', total, load: total, note: bytesNote([stream]) };
}

function* stacksJson(exported: Exported, stacks: readonly number[]): Generator<string> {
  for (const stack of stacks) yield JSON.stringify(exported.framesOf(stack));
}

/** One sampled profile for each thread that was busy. The busiest opens first. */
export function* speedscopeText(exported: Exported): Generator<string> {
  const { streams } = exported.data;
  const threadOf = countsBytes(streams) ? bytesOf : timeOf;
  const threads = streams
    .map((stream) => ({ name: titleOf(stream), ...threadOf(exported, stream) }))
    .filter(({ total }) => total > 0);
  const activeProfileIndex = threads.reduce(
    (best, { load }, at) => (load > threads[best].load ? at : best),
    0,
  );
  yield `{"$schema":"${SCHEMA}","exporter":"profiler","activeProfileIndex":${activeProfileIndex},"shared":{"frames":`;
  yield* jsonArray(exported.frames.map(frameJson));
  yield '},"profiles":[';
  for (const [index, { name, stacks, weights, unit, total, note }] of threads.entries()) {
    const head = { type: 'sampled', name, unit, startValue: 0, endValue: total, profiler: note };
    yield `${index > 0 ? ',' : ''}${JSON.stringify(head).slice(0, -1)},"samples":`;
    yield* jsonArray(stacksJson(exported, stacks));
    yield ',"weights":';
    yield* jsonArray(weights);
    yield '}';
  }
  yield ']}\n';
}
