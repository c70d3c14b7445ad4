import { POOL_TOTALS, type PoolWork } from '../profile/pool';
import { ByteWriter } from './byte-writer';

/** The body of a record of the pool's work. `stackIdOf` gives a row's stack id, or undefined to leave the row out. */
export function poolRecord(
  { threads, rows }: PoolWork,
  stackIdOf: (row: number) => number | undefined,
): Uint8Array {
  const body = new ByteWriter().uint(threads);
  rows.instants.forEach((instants, row) => {
    const stack = stackIdOf(row);
    if (stack === undefined) return;
    body.uint(rows.timeMicros[row]).uint(rows.spanMicros[row]);
    body.uint(stack).uint(rows.labelSet[row]).uint(instants);
    if (instants === 0) for (const total of POOL_TOTALS) body.uint(rows[total][row]);
  });
  return body.take();
}
