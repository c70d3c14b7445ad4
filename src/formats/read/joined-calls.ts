// Joins up the tracked calls that begin in one part of a series and end in a later one.
import { type Durations, Kept, type TrackedCalls } from '../../profile/calls';
import { picked } from '../../profile/columns';
import { NONE, type Stream } from '../../profile/model';
import { seriesOf } from '../../profile/threads';

/** The calls of a part that cross its start or its end, so that other parts may know more about them. */
export interface BoundaryCalls {
  /** The row of each call that was open at the part's start or end, by context id, in the order of the rows. */
  readonly rows: Map<number, number>;
  /** For each row whose parent call has no row in this part, the context id of that parent. */
  readonly missingParents: Map<number, number>;
}

export const noBoundaryCalls = (): BoundaryCalls => ({ rows: new Map(), missingParents: new Map() });

/** A call as it is known in the part where it ended. `startedAt` and `endedAt` are in Unix milliseconds. */
interface EndedCall {
  readonly name: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly micros: number;
  readonly parentContext: number | undefined;
}

const NO_VALUES = new Float64Array();
const NO_CALLS = { count: 0, totalMicros: 0, shortestMicros: 0, longestMicros: 0, open: 0 };

/** Empty tables, for a part that recorded no calls. */
function untracked({ samples, allocations }: Stream): TrackedCalls {
  const [rows, times] = [new Int32Array(), NO_VALUES];
  return {
    durations: [],
    calls: {
      name: rows,
      parent: rows,
      kept: new Uint8Array(),
      startMicros: times,
      endMicros: times,
      durationMicros: times,
      weight: times,
    },
    waits: { call: rows, stack: rows, startMicros: times, durationMicros: times },
    callOfSample: new Int32Array(samples.kind.length).fill(NONE),
    callOfAllocation: allocations && new Int32Array(allocations.rows.context.length).fill(NONE),
  };
}

/** A copy of a table with every column extended to `length` rows. */
function lengthened<Table extends object>(table: Table, length: number): Table {
  const entries = (Object.entries(table) as [string, Float64Array][]).map(([name, column]) => {
    const longer = new (column.constructor as Float64ArrayConstructor)(length);
    longer.set(column);
    return [name, longer];
  });
  return Object.fromEntries(entries) as Table;
}

/** Moves each call that comes after one of its children to just before that child, as the model requires. */
function withParentsFirst(tracked: TrackedCalls): TrackedCalls {
  const { calls, waits, resumptions, callOfSample } = tracked;
  if (calls.parent.every((parent, row) => parent < row)) return tracked;
  const order = new Set<number>();
  for (let row = 0; row < calls.parent.length; row++) {
    const chain = new Set<number>();
    for (let at = row; at !== NONE && !order.has(at) && !chain.has(at); at = calls.parent[at]) chain.add(at);
    for (const at of [...chain].reverse()) order.add(at);
  }
  const oldRows = Int32Array.from(order);
  const newRows = new Int32Array(oldRows.length);
  oldRows.forEach((old, row) => (newRows[old] = row));
  const renumber = (row: number) => (row === NONE ? NONE : newRows[row]);
  const moved = picked(calls, oldRows);
  // Only a damaged file has a call inside itself.
  const parent = moved.parent.map((old, row) => (renumber(old) < row ? renumber(old) : NONE));
  return {
    ...tracked,
    calls: { ...moved, parent },
    waits: { ...waits, call: waits.call.map(renumber) },
    ...(resumptions && { resumptions: { ...resumptions, call: resumptions.call.map(renumber) } }),
    callOfSample: callOfSample.map(renumber),
    callOfAllocation: tracked.callOfAllocation?.map(renumber),
  };
}

/**
 * Gives a part's open calls the ends that later parts recorded. A call that kept the thread busy while the file
 * rotated has no row in the earlier part, because no JavaScript could run to write one. Its row is added here.
 */
function withLaterEnds(
  part: Stream,
  boundary: BoundaryCalls,
  endedCalls: ReadonlyMap<number, EndedCall>,
): Stream {
  const { tracked = untracked(part), startedAt, samples, allocations } = part;
  const rows = new Map(boundary.rows);
  let count = tracked.calls.name.length;
  const known = count;
  for (const context of endedCalls.keys()) if (!rows.has(context)) rows.set(context, count++);
  const calls = count > known ? lengthened(tracked.calls, count) : tracked.calls;
  const durations: Durations[] = [...tracked.durations];
  const nameRows = new Map(durations.map(({ name }, row) => [name, row]));
  for (const [context, ended] of endedCalls) {
    const [row, { name }] = [rows.get(context)!, ended];
    if (row < known && !Number.isNaN(calls.endMicros[row])) continue;
    if (!nameRows.has(name)) {
      const bins = { low: NO_VALUES, high: NO_VALUES, count: NO_VALUES };
      nameRows.set(name, durations.push({ name, ...NO_CALLS, bins, blockMediansMicros: [] }) - 1);
    }
    // An HTTP request is renamed once it has been routed, so the name at its end is the right one.
    calls.name[row] = nameRows.get(name)!;
    calls.endMicros[row] = Math.round(1000 * (ended.endedAt - startedAt));
    calls.durationMicros[row] = ended.micros;
    calls.kept[row] |= Kept.continued;
    if (row < known) continue;
    calls.parent[row] = rows.get(ended.parentContext ?? 0) ?? NONE;
    calls.startMicros[row] = Math.round(1000 * (ended.startedAt - startedAt));
  }
  for (const [row, context] of boundary.missingParents) calls.parent[row] = rows.get(context) ?? NONE;
  const findAddedCalls = (callOf: Int32Array, context: Uint32Array) => {
    for (let row = 0; count > known && row < callOf.length; row++)
      if (callOf[row] === NONE && context[row] !== 0) callOf[row] = rows.get(context[row]) ?? NONE;
  };
  findAddedCalls(tracked.callOfSample, samples.context);
  if (allocations) findAddedCalls(tracked.callOfAllocation!, allocations.rows.context);
  return { ...part, tracked: withParentsFirst({ ...tracked, durations, calls }) };
}

function endedCallsIn({ tracked, startedAt }: Stream, boundary: BoundaryCalls): [number, EndedCall][] {
  if (!tracked) return [];
  const { name, startMicros, endMicros, durationMicros, parent } = tracked.calls;
  const contexts = new Map([...boundary.rows].map(([context, row]) => [row, context]));
  return [...boundary.rows]
    .filter(([, row]) => !Number.isNaN(endMicros[row]))
    .map(([context, row]) => [
      context,
      {
        name: tracked.durations[name[row]].name,
        startedAt: startedAt + startMicros[row] / 1000,
        endedAt: startedAt + endMicros[row] / 1000,
        micros: durationMicros[row],
        parentContext: contexts.get(parent[row]) ?? boundary.missingParents.get(row),
      },
    ]);
}

/**
 * Copies the end of each call back into every earlier part in which it was open, so that all its samples know its
 * duration.
 */
export function joinCalls(
  streams: readonly Stream[],
  boundaryOf: (stream: Stream) => BoundaryCalls,
): Stream[] {
  return seriesOf(streams).flatMap((parts) => {
    let endedCalls: [number, EndedCall][] = [];
    return parts.reverse().map((part) => {
      const end = part.startedAt + part.durationMicros / 1000;
      endedCalls = endedCalls.filter(([, { startedAt }]) => startedAt < end);
      const own = endedCallsIn(part, boundaryOf(part));
      const joined =
        endedCalls.length > 0 ? withLaterEnds(part, boundaryOf(part), new Map(endedCalls)) : part;
      endedCalls = [...endedCalls, ...own];
      return joined;
    });
  });
}
