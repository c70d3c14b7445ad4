import { type CallTable, Kept, SLOWEST_KEPT, type TrackedCalls, type WaitTable } from '../profile/calls';
import { NONE, type SampleTable } from '../profile/model';
import type { DecodedCall } from './call-decoder';
import { durationsOf } from './call-durations';
import type { DecodedStream } from './stream-decoder';
import { type Resumption, stacksOfWaits } from './wait-sites';

/** The waits of a call that began before the stream have no stacks in it. */
const isClocked = (call: DecodedCall) => call.weight > 0 && call.start >= 0;

function callTable(rows: readonly DecodedCall[], rowOf: Map<number, number>, nameRows: number[]): CallTable {
  const { length } = rows;
  const table = {
    name: new Int32Array(length),
    startMicros: new Float64Array(length),
    endMicros: new Float64Array(length),
    durationMicros: new Float64Array(length),
    parent: new Int32Array(length),
    kept: new Uint8Array(length),
    weight: new Float64Array(length),
  };
  rows.forEach((call, row) => {
    const parent = rowOf.get(call.parentContext) ?? NONE;
    table.name[row] = nameRows[call.name];
    table.startMicros[row] = call.start;
    table.endMicros[row] = call.end;
    table.durationMicros[row] = call.duration;
    table.parent[row] = parent < row ? parent : NONE;
    table.kept[row] = (isClocked(call) ? Kept.clocked : 0) + (call.isCaptured ? Kept.captured : 0);
    table.weight[row] = isClocked(call) ? call.weight : 0;
  });
  return table;
}

function markSlowest({ name, durationMicros, kept }: CallTable, names: number): void {
  /** Longest first. Few calls get past the last, so this costs less than sorting them all. */
  const slowest = Array.from({ length: names }, (): number[] => []);
  durationMicros.forEach((micros, row) => {
    const rows = slowest[name[row]];
    if (!(micros > (rows.length < SLOWEST_KEPT ? -1 : durationMicros[rows[SLOWEST_KEPT - 1]]))) return;
    rows.splice(rows.findLastIndex((other) => durationMicros[other] >= micros) + 1, 0, row);
    if (rows.length > SLOWEST_KEPT) rows.pop();
  });
  for (const row of slowest.flat()) kept[row] |= Kept.slowest;
}

function callsOfSamples(
  { context }: SampleTable,
  rowOf: Map<number, number>,
  { kept }: CallTable,
): Int32Array {
  const calls = new Int32Array(context.length).fill(NONE);
  if (rowOf.size === 0) return calls;
  context.forEach((id, sample) => {
    const row = id === 0 ? undefined : rowOf.get(id);
    if (row === undefined) return;
    calls[sample] = row;
    kept[row] |= Kept.sampled;
  });
  return calls;
}

function waitTable(rows: readonly DecodedCall[], stream: DecodedStream): WaitTable {
  const { stackParents, stackFrames, frames, functions, scripts, calls } = stream;
  const isUnder = (stack: number, ancestor: number) => {
    while (stack > ancestor) stack = stackParents[stack - 1];
    return stack === ancestor;
  };
  const isNodeScript = [false, ...scripts.map(({ name }) => name.startsWith('node:'))];
  const isNodes = (stack: number) =>
    isNodeScript[functions[frames[stackFrames[stack - 1] - 1].function - 1].script];
  // The program's `await` of one of Node's functions says more than the `await`s inside that.
  const inProgram = (stack: number) => {
    let outer = stack;
    while (outer !== 0 && isNodes(outer)) outer = stackParents[outer - 1];
    return outer || stack;
  };

  const count = rows.reduce((sum, call) => sum + (isClocked(call) ? call.waits.length / 2 : 0), 0);
  const table = {
    call: new Int32Array(count),
    stack: new Int32Array(count),
    startMicros: new Float64Array(count),
    durationMicros: new Float64Array(count),
  };
  let next = 0;
  rows.forEach((call, row) => {
    if (!isClocked(call) || call.waits.length === 0) return;
    const resumptions: Resumption[] = [];
    for (let at = 0; at < call.resumptions.length; at += 3) {
      const stack = calls.awaitStacks.get(call.resumptions[at]);
      if (stack) resumptions.push({ stack, first: call.resumptions[at + 1], end: call.resumptions[at + 2] });
    }
    stacksOfWaits(call.waits.length / 2, resumptions, isUnder).forEach((stack, wait) => {
      table.call[next] = row;
      table.stack[next] = inProgram(stack) - 1;
      table.startMicros[next] = call.waits[2 * wait];
      table.durationMicros[next++] = call.waits[2 * wait + 1] - call.waits[2 * wait];
    });
  });
  return table;
}

/** Like those of samples, the stacks of waits are the stream's own ids, less one. It fills `edges`, an EdgeCalls. */
export function trackedCallsOf(
  stream: DecodedStream,
  isConditional: boolean,
  edges: Map<number, number>,
  exactCalls: number,
): TrackedCalls | undefined {
  const { names, byContext } = stream.calls;
  const rows = [...byContext.values()].sort((a, b) => a.start - b.start || a.depth - b.depth);
  const used = new Set(rows.map((call) => call.name));
  // A provisional name, or one from before this stream, may have no calls.
  const isListed = names.map((name, index) => name.batches.length > 0 || name.open > 0 || used.has(index));
  const durations = names
    .filter((_, index) => isListed[index])
    .map((name) => durationsOf(name, stream.input, exactCalls));
  if (durations.length === 0) return undefined;

  let listed = 0;
  const nameRows = isListed.map((is) => (is ? listed++ : NONE));
  const rowOf = new Map(rows.map((call, row) => [call.context, row]));
  rows.forEach(
    ({ context, start, end }, row) => (start <= 0 || Number.isNaN(end)) && edges.set(context, row),
  );
  const calls = callTable(rows, rowOf, nameRows);
  // A conditional capture has no rows from outside its captured calls.
  if (!isConditional) markSlowest(calls, durations.length);
  const callOfSample = callsOfSamples(stream.samples, rowOf, calls);
  return { durations, calls, waits: waitTable(rows, stream), callOfSample };
}
