// Tracked calls that go on from one part of a series to the next.
import { type Durations, Kept, type TrackedCalls } from '../profile/calls';
import { NONE, type Stream } from '../profile/model';
import { seriesOf } from '../profile/threads';

/** The rows of a part's calls that were open at one of its ends, by context id, in the order of the rows. */
export type EdgeCalls = ReadonlyMap<number, number>;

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

/** A call that held the thread across a cut has no row before it, as no JavaScript could write one. */
function withEndings(part: Stream, edges: EdgeCalls, endings: ReadonlyMap<number, Ending>): Stream {
  const { tracked = untracked(part.samples.kind.length), startedAt, samples } = part;
  const rows = new Map(edges);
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
    const parent = rows.get(ending.parentContext ?? 0) ?? NONE;
    calls.parent[row] = parent < row ? parent : NONE;
    calls.startMicros[row] = Math.round(1000 * (ending.startedAt - startedAt));
  }
  const { callOfSample } = tracked;
  for (let sample = 0; count > known && sample < callOfSample.length; sample++) {
    if (callOfSample[sample] === NONE && samples.context[sample] !== 0)
      callOfSample[sample] = rows.get(samples.context[sample]) ?? NONE;
  }
  return { ...part, tracked: { ...tracked, durations, calls } };
}

function endingsIn({ tracked, startedAt }: Stream, edges: EdgeCalls): [number, Ending][] {
  if (!tracked) return [];
  const { name, startMicros, endMicros, durationMicros, parent } = tracked.calls;
  const contexts = new Map([...edges].map(([context, row]) => [row, context]));
  return [...edges]
    .filter(([, row]) => !Number.isNaN(endMicros[row]))
    .map(([context, row]) => [
      context,
      {
        name: tracked.durations[name[row]].name,
        startedAt: startedAt + startMicros[row] / 1000,
        endedAt: startedAt + endMicros[row] / 1000,
        micros: durationMicros[row],
        parentContext: contexts.get(parent[row]),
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
