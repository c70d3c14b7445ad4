// Builds the model's tables of tracked calls and waits from one stream's records.
import {
  type CallTable,
  Kept,
  type ResumptionTable,
  SLOWEST_KEPT,
  type TrackedCalls,
  UNKNOWN_FRAME,
  type WaitTable,
} from '../../profile/calls';
import type { AllocationTable } from '../../profile/memory';
import { NONE, type SampleTable, type Stream } from '../../profile/model';
import type { DecodedCall } from './call-decoder';
import { durationsOf } from './call-durations';
import type { BoundaryCalls } from './joined-calls';
import type { PartAwaits, UnplacedCall } from './joined-waits';
import type { DecodedStream } from './stream-decoder';
import { resumptionsOf, stacksOfWaits } from './wait-sites';

/**
 * A call that began before the recording counts as not clocked, with weight 0, because no stream holds its earlier
 * `await`s.
 */
function weightOf({ weight, start }: DecodedCall, isLaterPart: boolean): number {
  return start >= 0 || isLaterPart ? weight : 0;
}

function callTable(
  rows: readonly DecodedCall[],
  rowOf: Map<number, number>,
  nameRows: number[],
  isLaterPart: boolean,
): CallTable {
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
    table.weight[row] = weightOf(call, isLaterPart);
    table.kept[row] = (table.weight[row] > 0 ? Kept.clocked : 0) + (call.isCaptured ? Kept.captured : 0);
  });
  return table;
}

/** Sets `Kept.slowest` on the longest calls of each name. */
function markSlowest({ name, durationMicros, kept }: CallTable, names: number): void {
  /**
   * For each name, its slowest rows so far, longest first. Few calls enter the list, so this costs less than sorting
   * all.
   */
  const slowest = Array.from({ length: names }, (): number[] => []);
  durationMicros.forEach((micros, row) => {
    const rows = slowest[name[row]];
    if (!(micros > (rows.length < SLOWEST_KEPT ? -1 : durationMicros[rows[SLOWEST_KEPT - 1]]))) return;
    rows.splice(rows.findLastIndex((other) => durationMicros[other] >= micros) + 1, 0, row);
    if (rows.length > SLOWEST_KEPT) rows.pop();
  });
  for (const row of slowest.flat()) kept[row] |= Kept.slowest;
}

/** The row of the call that each sample fell in. It also sets `Kept.sampled` on those calls. */
function callsOfSamples(
  { context }: SampleTable | AllocationTable,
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

/**
 * Returns a function that takes Node's own frames off the inner end of a stack. The program's `await` says more about
 * a wait than one inside Node does.
 */
function nodeFrameTrimmer({ stackParents, stackFrames, frames, functions, scripts }: DecodedStream) {
  const isNodeScript = [false, ...scripts.map(({ name }) => name.startsWith('node:'))];
  const endsInNode = (stack: number) =>
    isNodeScript[functions[frames[stackFrames[stack - 1] - 1].function - 1].script];
  return (stack: number) => {
    let outer = stack;
    while (outer !== 0 && endsInNode(outer)) outer = stackParents[outer - 1];
    return outer || stack;
  };
}

/**
 * The `await`s of one part, for `joinWaits`. Each stack is the stream's own id minus one, until the merger renumbers
 * it.
 */
export function awaitsOfPart(stream: DecodedStream): PartAwaits {
  const { awaitStacks } = stream.calls;
  const withoutNodeFrames = nodeFrameTrimmer(stream);
  const ids = Int32Array.from(awaitStacks.values());
  return {
    number: Float64Array.from(awaitStacks.keys()),
    stack: ids.map((id) => id - 1),
    chargedStack: ids.map((id) => withoutNodeFrames(id) - 1),
    unplaced: [],
  };
}

function waitTable(
  rows: readonly DecodedCall[],
  { weight }: CallTable,
  stream: DecodedStream,
  unplaced: UnplacedCall[] | undefined,
): WaitTable {
  const { awaitStacks } = stream.calls;
  const parentOf = (stack: number) => stream.stackParents[stack - 1];
  const withoutNodeFrames = nodeFrameTrimmer(stream);
  const count = rows.reduce((sum, call, row) => sum + (weight[row] > 0 ? call.waits.length / 2 : 0), 0);
  const table = {
    call: new Int32Array(count),
    stack: new Int32Array(count),
    startMicros: new Float64Array(count),
    durationMicros: new Float64Array(count),
  };
  let [next, nextResumption] = [0, 0];
  rows.forEach((call, row) => {
    const { resumptions } = call;
    const waits = call.waits.length / 2;
    if (weight[row] === 0 || waits === 0) return;
    if (unplaced && resumptions.some((number, at) => at % 3 === 0 && !awaitStacks.has(number)))
      unplaced.push({ firstWait: next, waits, firstResumption: nextResumption, resumptions });
    nextResumption += resumptions.length / 3;
    stacksOfWaits(waits, resumptionsOf(resumptions, awaitStacks), parentOf).forEach((stack, wait) => {
      table.call[next] = row;
      table.stack[next] = withoutNodeFrames(stack) - 1;
      table.startMicros[next] = call.waits[2 * wait];
      table.durationMicros[next++] = call.waits[2 * wait + 1] - call.waits[2 * wait];
    });
  });
  return table;
}

function resumptionTable(
  rows: readonly DecodedCall[],
  { weight }: CallTable,
  { calls: { awaitStacks }, stackFrames }: DecodedStream,
): ResumptionTable | undefined {
  const count = rows.reduce((sum, call, row) => sum + (weight[row] > 0 ? call.resumptions.length / 3 : 0), 0);
  if (count === 0) return undefined;
  const column = () => new Int32Array(count);
  const table = { call: column(), stack: column(), frame: column(), firstWait: column(), endWait: column() };
  let next = 0;
  rows.forEach(({ resumptions }, row) => {
    for (let at = 0; weight[row] > 0 && at < resumptions.length; at += 3, next++) {
      const stack = awaitStacks.get(resumptions[at]);
      table.call[next] = row;
      table.stack[next] = (stack ?? 0) - 1;
      table.frame[next] =
        stack === undefined ? UNKNOWN_FRAME : stack === 0 ? NONE : stackFrames[stack - 1] - 1;
      table.firstWait[next] = resumptions[at + 1];
      table.endWait[next] = resumptions[at + 2];
    }
  });
  return table;
}

/**
 * Undefined if the stream tracked nothing. Its stacks and frames, like the stacks of samples, are the stream's own ids
 * minus one. Calls that need other parts are added to `boundary` and `unplaced`.
 */
export function trackedCallsOf(
  stream: DecodedStream,
  { until, part, allocations }: Pick<Stream, 'until' | 'part' | 'allocations'>,
  exactCalls: number,
  boundary: BoundaryCalls,
  unplaced?: UnplacedCall[],
): TrackedCalls | undefined {
  const { names, byContext } = stream.calls;
  const rows = [...byContext.values()].sort((a, b) => a.start - b.start || a.depth - b.depth);
  const used = new Set(rows.map((call) => call.name));
  // A name may have no calls: it was replaced when a request was routed, or was used only before this stream began.
  const isListed = names.map((name, index) => name.batches.length > 0 || name.open > 0 || used.has(index));
  const durations = names
    .filter((_, index) => isListed[index])
    .map((name) => durationsOf(name, stream.input, exactCalls));
  if (durations.length === 0) return undefined;

  let listed = 0;
  const nameRows = isListed.map((is) => (is ? listed++ : NONE));
  const rowOf = new Map(rows.map((call, row) => [call.context, row]));
  rows.forEach(({ context, parentContext, start, end }, row) => {
    if (start <= 0 || Number.isNaN(end)) boundary.rows.set(context, row);
    if (part !== undefined && parentContext !== 0 && !rowOf.has(parentContext))
      boundary.missingParents.set(row, parentContext);
  });
  const calls = callTable(rows, rowOf, nameRows, (part ?? 0) > 0);
  // A conditional capture has rows only from inside its captured calls, so the slowest of all are not known.
  if (until === undefined) markSlowest(calls, durations.length);
  const callOfSample = callsOfSamples(stream.samples, rowOf, calls);
  const resumptions = resumptionTable(rows, calls, stream);
  return {
    durations,
    calls,
    waits: waitTable(rows, calls, stream, unplaced),
    ...(resumptions && { resumptions }),
    callOfSample,
    ...(allocations && { callOfAllocation: callsOfSamples(allocations.rows, rowOf, calls) }),
  };
}
