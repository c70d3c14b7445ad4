// Tracked calls that go on from one part of a series to the next.
import { type Durations, Kept, type TrackedCalls } from '../../profile/calls';
import { picked } from '../../profile/columns';
import { NONE, type Stream } from '../../profile/model';
import { seriesOf } from '../../profile/threads';

/** The calls of a part that other parts may know more of. */
export interface EdgeCalls {
  /** The rows of those that were open at one of its ends, by context id, in the order of the rows. */
  readonly rows: Map<number, number>;
  /** By row, the context id of the call around it, where that has no row in the part. */
  readonly orphans: Map<number, number>;
}

export const noEdgeCalls = (): EdgeCalls => ({ rows: new Map(), orphans: new Map() });

/** What the part in which a call ended knows of it. Times are Unix milliseconds. */
interface Ending {
  readonly name: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly micros: number;
  readonly parentContext: number | undefined;
}

const NOTHING = new Float64Array();
const NO_CALLS = { count: 0, totalMicros: 0, shortestMicros: 0, longestMicros: 0, open: 0 };

function untracked(samples: number): TrackedCalls {
  const [rows, times] = [new Int32Array(), NOTHING];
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
    callOfSample: new Int32Array(samples).fill(NONE),
  };
}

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
  const { calls, waits, callOfSample } = tracked;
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
    callOfSample: callOfSample.map(renumber),
  };
}

/** A call that held the thread across a cut has no row before it, as no JavaScript could write one. */
function withEndings(part: Stream, edges: EdgeCalls, endings: ReadonlyMap<number, Ending>): Stream {
  const { tracked = untracked(part.samples.kind.length), startedAt, samples } = part;
  const rows = new Map(edges.rows);
  let count = tracked.calls.name.length;
  const known = count;
  for (const context of endings.keys()) if (!rows.has(context)) rows.set(context, count++);
  const calls = count > known ? lengthened(tracked.calls, count) : tracked.calls;
  const durations: Durations[] = [...tracked.durations];
  const nameRows = new Map(durations.map(({ name }, row) => [name, row]));
  for (const [context, ending] of endings) {
    const [row, { name }] = [rows.get(context)!, ending];
    if (row < known && !Number.isNaN(calls.endMicros[row])) continue;
    if (!nameRows.has(name)) {
      const bins = { low: NOTHING, high: NOTHING, count: NOTHING };
      nameRows.set(name, durations.push({ name, ...NO_CALLS, bins, blockMediansMicros: [] }) - 1);
    }
    // A request's name is provisional until it is routed.
    calls.name[row] = nameRows.get(name)!;
    calls.endMicros[row] = Math.round(1000 * (ending.endedAt - startedAt));
    calls.durationMicros[row] = ending.micros;
    calls.kept[row] |= Kept.continued;
    if (row < known) continue;
    calls.parent[row] = rows.get(ending.parentContext ?? 0) ?? NONE;
    calls.startMicros[row] = Math.round(1000 * (ending.startedAt - startedAt));
  }
  for (const [row, context] of edges.orphans) calls.parent[row] = rows.get(context) ?? NONE;
  const { callOfSample } = tracked;
  for (let sample = 0; count > known && sample < callOfSample.length; sample++) {
    if (callOfSample[sample] === NONE && samples.context[sample] !== 0)
      callOfSample[sample] = rows.get(samples.context[sample]) ?? NONE;
  }
  return { ...part, tracked: withParentsFirst({ ...tracked, durations, calls }) };
}

function endingsIn({ tracked, startedAt }: Stream, edges: EdgeCalls): [number, Ending][] {
  if (!tracked) return [];
  const { name, startMicros, endMicros, durationMicros, parent } = tracked.calls;
  const contexts = new Map([...edges.rows].map(([context, row]) => [row, context]));
  return [...edges.rows]
    .filter(([, row]) => !Number.isNaN(endMicros[row]))
    .map(([context, row]) => [
      context,
      {
        name: tracked.durations[name[row]].name,
        startedAt: startedAt + startMicros[row] / 1000,
        endedAt: startedAt + endMicros[row] / 1000,
        micros: durationMicros[row],
        parentContext: contexts.get(parent[row]) ?? edges.orphans.get(row),
      },
    ]);
}

/** Gives a call, in each part that it was open in, the end that a later part saw: all its samples then have its duration. */
export function joinCalls(streams: readonly Stream[], edgesOf: (stream: Stream) => EdgeCalls): Stream[] {
  return seriesOf(streams).flatMap((parts) => {
    let endings: [number, Ending][] = [];
    return parts.reverse().map((part) => {
      const end = part.startedAt + part.durationMicros / 1000;
      endings = endings.filter(([, { startedAt }]) => startedAt < end);
      const own = endingsIn(part, edgesOf(part));
      const joined = endings.length > 0 ? withEndings(part, edgesOf(part), new Map(endings)) : part;
      endings = [...endings, ...own];
      return joined;
    });
  });
}
