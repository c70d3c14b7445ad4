// Writes V8's .cpuprofile format.
import { WINDOWS_PATH } from '../../base/paths';
import { ProfilerError } from '../../base/errors';
import { tagged } from '../../profile/frame-labels';
import { timeAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { interned } from '../../wire/v8-stacks';
import { checkCount } from '../refusals';
import { type Exported, jsonArray, SAMPLE_TAGS } from './exported';

const ROOT_ID = 1;
export const ROOT_FRAME = {
  functionName: '(root)',
  scriptId: '0',
  url: '',
  lineNumber: -1,
  columnNumber: -1,
};
export const idOf = (stack: number): number => (stack === NONE ? ROOT_ID : stack + ROOT_ID + 1);

/**
 * A path as a `file:` URL. `pathToFileURL` would follow this platform's rules, but the path is from the profiled
 * machine.
 */
function urlOf(file: string): string {
  const isWindows = WINDOWS_PATH.test(file);
  if (!isWindows && !file.startsWith('/')) return file;
  // A share's server becomes the URL's host.
  const path = isWindows ? `/${file}`.replaceAll('\\', '/').replace(/^\/{3}/, '') : file;
  return `file://${path.replace(/[%?#\s]/g, encodeURIComponent)}`;
}

/** The exported frames so far, as V8's profiles write them. */
export function callFramesOf(exported: Exported) {
  const scripts = new Map<string, number>();
  return exported.frames.map(({ name, file, line, column, isJavaScript }) => ({
    functionName: name,
    scriptId: String(isJavaScript ? interned(scripts, file, () => scripts.size + 1) : 0),
    url: isJavaScript ? urlOf(file) : '',
    lineNumber: line - 1,
    columnNumber: column - 1,
  }));
}

function stackOfInstant(exported: Exported, stream: Stream, row: number): number {
  if (exported.counts(stream, row)) return exported.stackOf(stream, row);
  const kind = stream.samples.kind[row];
  return exported.withLabelFrame(NONE, kind > SampleKind.idle ? tagged(SAMPLE_TAGS[kind]) : '(idle)');
}

/**
 * Every sampling instant, scaled to the slowest rate, one thread after another. `stacks[i]` repeats `counts[i]`
 * times.
 */
function timeline(exported: Exported) {
  const stacks: number[] = [];
  const counts: number[] = [];
  // Busy instants are rounded separately from the others, so that the busy total equals the report's.
  const runningTotals = [0, 0];
  for (const stream of exported.data.streams) {
    const scale = timeAt(stream.rate, 'µs').amountOf(1) / exported.periodMicros;
    stream.samples.weight.forEach((weight, row) => {
      const isBusy = Number(exported.counts(stream, row));
      const before = Math.round(runningTotals[isBusy]);
      counts.push(Math.round((runningTotals[isBusy] += weight * scale)) - before);
      stacks.push(stackOfInstant(exported, stream, row));
    });
  }
  return { stacks, counts, total: Math.round(runningTotals[0]) + Math.round(runningTotals[1]) };
}

/** One node for each distinct stack. A node's position is the call site, where V8 would give the function's start. */
function* nodesJson(exported: Exported, hits: Float64Array): Generator<string> {
  const { firsts: parents, seconds: frames } = exported.stacks;
  const children = Array.from({ length: parents.length + 1 }, (): number[] => []);
  parents.forEach((parent, stack) => children[parent + 1].push(idOf(stack)));
  const callFrames = callFramesOf(exported);
  yield JSON.stringify({ id: ROOT_ID, callFrame: ROOT_FRAME, hitCount: 0, children: children[0] });
  for (const [stack, frame] of frames.entries()) {
    const callFrame = callFrames[frame];
    const hitCount = hits[stack];
    const hasLineHits = hitCount > 0 && callFrame.lineNumber >= 0;
    const positionTicks = hasLineHits ? [{ line: callFrame.lineNumber + 1, ticks: hitCount }] : undefined;
    yield JSON.stringify({
      id: idOf(stack),
      callFrame,
      hitCount,
      children: children[stack + 1],
      positionTicks,
    });
  }
}

/**
 * The samples are written evenly spaced. Viewers weigh a sample by the gap after it, so the real, random gaps would
 * only add noise.
 */
export function* cpuProfileText(exported: Exported): Generator<string> {
  if (exported.lacks('counts')) {
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      'A .cpuprofile is a list of samples, and this profile was imported without sample counts. Choose another format.',
    );
  }
  const { stacks, counts, total } = timeline(exported);
  checkCount('The .cpuprofile', 'samples', total, 'Choose pprof or folded, which add up equal stacks.');
  const hits = new Float64Array(exported.stacks.size);
  stacks.forEach((stack, run) => (hits[stack] += counts[run]));
  const period = exported.periodMicros;
  const timeOf = (sample: number) => Math.round(sample * period);

  function* samples(): Generator<number> {
    for (const [run, stack] of stacks.entries())
      for (let left = counts[run]; left > 0; left--) yield idOf(stack);
  }
  function* deltas(): Generator<number> {
    for (let sample = 0; sample < total; sample++)
      yield sample === 0 ? 0 : timeOf(sample) - timeOf(sample - 1);
  }

  const startTime = Math.round(1000 * (exported.data.streams.at(0)?.startedAt ?? 0));
  const unknown = (['order', 'rate', 'idle'] as const).filter((what) => exported.lacks(what));
  yield '{"nodes":';
  yield* jsonArray(nodesJson(exported, hits));
  yield `,"startTime":${startTime},"endTime":${startTime + timeOf(total)},"samples":`;
  yield* jsonArray(samples());
  yield ',"timeDeltas":';
  yield* jsonArray(deltas());
  yield `,"profiler":${JSON.stringify({ period, unknown })}}\n`;
}
