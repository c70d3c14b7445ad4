// Turns the thread pool's work into samples, so that the filters and views of samples apply to it.
import { picked, rowsWhere } from '../../profile/columns';
import { NONE, type ProfileData, type SampleTable, type Stream } from '../../profile/model';
import type { PoolTable } from '../../profile/pool';
import { SampleKind, ThreadState } from '../../profile/records';

/** One sample for each row, with these weights. The pool's clocks do not tell user time from the kernel's. */
export function asSamples(rows: PoolTable, weight: Float64Array): SampleTable {
  const { timeMicros, spanMicros, stack, labelSet, span } = rows;
  return {
    ...{ timeMicros, spanMicros, stack, labelSet, weight },
    ...(span && { span }),
    kind: new Uint8Array(weight.length).fill(SampleKind.pool),
    state: new Uint8Array(weight.length).fill(ThreadState.user),
    context: new Uint32Array(weight.length),
  };
}

/**
 * The rows of both tables in order of time, keeping the order of `own`. A row of `added` is given as its bitwise
 * complement.
 */
function interleaved(own: Float64Array, added: Float64Array): Int32Array {
  const order = new Int32Array(own.length + added.length);
  for (let at = 0, first = 0, second = 0; at < order.length; at++) {
    const takesOwn = second === added.length || (first < own.length && own[first] <= added[second]);
    order[at] = takesOwn ? first++ : ~second++;
  }
  return order;
}

type Column = Float64Array | Int32Array | Uint32Array | Uint8Array;

/** A table that lacks the column gives `missing` for each of its rows. */
function inOrder<One extends Column>(order: Int32Array, own?: One, added?: One, missing = 0): One {
  const column = new ((own ?? added)!.constructor as new (length: number) => One)(order.length);
  for (let at = 0; at < order.length; at++)
    column[at] = (order[at] >= 0 ? own?.[order[at]] : added?.[~order[at]]) ?? missing;
  return column;
}

function withItsPool(stream: Stream): Stream {
  const { pool, samples, tracked } = stream;
  if (!pool || stream.metric) return stream;
  const { instants, timeMicros } = pool.rows;
  const sampled = rowsWhere(instants.length, (row) => instants[row] > 0).sort(
    (a, b) => timeMicros[a] - timeMicros[b],
  );
  if (sampled.length === 0) return stream;
  const added = picked({ ...asSamples(pool.rows, instants), weight: instants }, sampled);
  const order = interleaved(samples.timeMicros, added.timeMicros);
  const own = { ...samples, weight: new Float64Array(samples.weight) };
  const names = Object.keys({ ...samples, ...added }) as (keyof SampleTable)[];
  const columns = names.map((name) => [
    name,
    inOrder<Column>(order, own[name], added[name], name === 'testRun' ? NONE : 0),
  ]);
  return {
    ...stream,
    samples: Object.fromEntries(columns) as SampleTable,
    ...(tracked && {
      tracked: { ...tracked, callOfSample: inOrder(order, tracked.callOfSample, undefined, NONE) },
    }),
  };
}

/** Puts the pool's CPU time among each stream's samples, as the kind `pool`. Only the CPU clock counts it. */
export function withPoolSamples(data: ProfileData): ProfileData {
  return { ...data, streams: data.streams.map(withItsPool) };
}
