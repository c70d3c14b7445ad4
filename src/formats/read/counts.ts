// Pairs the side streams that hold call counts with the sampled streams that they belong to.
import type { CountGroup } from '../../profile/counts';
import { NONE, type Stream, type StreamDescription } from '../../profile/model';
import { RecordType } from '../../profile/records';
import type { FramePool } from './frame-pool';
import type { DecodedFunction, DecodedStream } from './stream-decoder';

export interface CountStream extends StreamDescription {
  readonly countsFor?: readonly string[];
  readonly decoded: DecodedStream;
}

interface CompiledFunction {
  readonly fn: DecodedFunction;
  readonly calls: number;
}

const KILLED_REASON =
  'Calls are not counted in a thread or process that was killed or still running. ' +
  'To count in a server, have it call process.exit() on the signal that stops it.';
const CONDITIONAL_REASON =
  'Calls are unknown in a conditional capture, which keeps only some of the samples.';
const UNMATCHED_REASON =
  'Calls are not counted in threads or processes that the two runs did not both start.';

const offsetOf = (position: DecodedFunction['start']) =>
  position && 'offset' in position ? position.offset : NaN;

function holds(outer: DecodedFunction, inner: DecodedFunction): boolean {
  return offsetOf(outer.start) <= offsetOf(inner.start) && offsetOf(inner.end) <= offsetOf(outer.end);
}

/**
 * The calls of an original function. A build may compile it into several, as when it rewrites an `async` function.
 * NaN if their counts do not show which is the original's.
 */
function callsOfOriginal(parts: readonly CompiledFunction[], name: string): number {
  const named = parts.filter(({ fn }) => fn.name === name);
  if (named.length === 1) return named[0].calls;
  const outer = parts.reduce((a, b) => (holds(b.fn, a.fn) ? b : a));
  const agrees = (part: CompiledFunction) =>
    part === outer || (holds(outer.fn, part.fn) && part.calls === outer.calls);
  return parts.every(agrees) ? outer.calls : NaN;
}

function addCalls(stream: CountStream, pool: FramePool, sums: Map<number, number>): void {
  const { decoded } = stream;
  const rows = pool.addCounted(decoded, stream);
  const originals = new Map<string, { row: number; parts: CompiledFunction[] }>();
  for (const { type, body: record } of decoded.sideRecords) {
    for (const body = record.fork(); type === RecordType.counts && body.remaining > 0;) {
      const index = body.id('function', decoded.functions.length) - 1;
      const [fn, row, value] = [decoded.functions[index], rows[index], body.uint()];
      if (row === NONE) continue;
      const key = `${fn.script} ${row}`;
      const original = originals.get(key) ?? { row, parts: [] };
      original.parts.push({ fn, calls: value === 0 ? NaN : value - 1 });
      originals.set(key, original);
    }
  }
  for (const { row, parts } of originals.values())
    sums.set(row, (sums.get(row) ?? 0) + callsOfOriginal(parts, pool.nameOf(row)));
}

/** Why a group's counts cannot be used, or null if they can. `timed` are its sampled streams. */
function failureOf(counted: readonly CountStream[], timed: readonly Stream[], runs: number): string | null {
  const notice = counted.flatMap(({ decoded }) => decoded.notices).at(0);
  if (notice !== undefined) return notice;
  if (timed.some(({ until }) => until !== undefined)) return CONDITIONAL_REASON;
  if (counted.some(({ decoded }) => decoded.endMicros === null) || timed.some(({ ended }) => !ended))
    return KILLED_REASON;
  return counted.length * runs === timed.length ? null : UNMATCHED_REASON;
}

/**
 * Matches the threads of a counted run with those of the sampled runs, by what they execute. Pids differ between
 * runs, and a pool may divide its work differently.
 */
function crossRunKey({ main, threadId }: StreamDescription, runs: readonly string[]): string {
  return JSON.stringify([runs[0], main, threadId === 0]);
}

const sameThreadKey = ({ pid, threadId, run }: StreamDescription) => JSON.stringify([pid, threadId, run]);

export function groupCounts(
  counted: readonly CountStream[],
  streams: readonly Stream[],
  pool: FramePool,
): CountGroup[] {
  const groups = new Map<string, { counted: CountStream[]; timed: Stream[]; runs?: readonly string[] }>();
  const groupOf = (stream: StreamDescription, runs?: readonly string[]) => {
    const key = runs ? crossRunKey(stream, runs) : sameThreadKey(stream);
    const group = groups.get(key) ?? { counted: [], timed: [], runs };
    groups.set(key, group);
    return group;
  };
  const runsWith = new Map<string | undefined, readonly string[]>();
  for (const stream of counted) {
    groupOf(stream, stream.countsFor).counted.push(stream);
    for (const run of stream.countsFor ?? []) runsWith.set(run, stream.countsFor!);
  }
  for (const stream of streams) {
    if (stream.counting || runsWith.has(stream.run))
      groupOf(stream, runsWith.get(stream.run)).timed.push(stream);
  }
  return [...groups.values()].map((group) => {
    const runs = group.runs?.length ?? 1;
    const failure = failureOf(group.counted, group.timed, runs);
    const calls = new Map<number, number>();
    if (failure === null) for (const stream of group.counted) addCalls(stream, pool, calls);
    const timed = group.timed.map(({ id, samples }) => ({
      id,
      instants: samples.weight.reduce((sum, weight) => sum + weight, 0),
    }));
    return { timed, runs, isFromSecondRun: group.runs !== undefined, failure, calls };
  });
}
