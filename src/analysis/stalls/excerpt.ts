import { NONE, type ProfileData, type SampleTable, type Stream } from '../../profile/model';
import type { Slice } from './turns';

/** Gives new numbers to the rows of a table, in the order that they are first asked for. */
class Renumbering {
  readonly rows: number[] = [];
  readonly #numbers = new Map<number, number>([[NONE, NONE]]);

  has(row: number): boolean {
    return this.#numbers.has(row);
  }

  of(row: number): number {
    let number = this.#numbers.get(row);
    if (number === undefined) this.#numbers.set(row, (number = this.rows.push(row) - 1));
    return number;
  }
}

/**
 * A small profile of just these samples, with one stream for each slice. It has only the stacks, frames, sites and
 * functions that they use, so the cost of analysing it does not depend on the size of the whole profile.
 */
export function excerptOf(data: ProfileData, slices: readonly Slice[]): ProfileData {
  const [stacks, frames, sites, functions] = Array.from({ length: 4 }, () => new Renumbering());
  const stackOf = (leaf: number) => {
    const unnumbered: number[] = [];
    for (let stack = leaf; !stacks.has(stack); stack = data.stacks.parent[stack]) unnumbered.push(stack);
    // A stack's parent must get a lower number than the stack.
    while (unnumbered.length > 0) stacks.of(unnumbered.pop()!);
    return stacks.of(leaf);
  };
  const streams = slices.map(({ stream, start, end }): Stream => {
    const columns = Object.entries(stream.samples) as [string, Float64Array][];
    const samples = Object.fromEntries(
      columns.map(([name, column]) => [name, column.subarray(start, end)]),
    ) as unknown as SampleTable;
    return {
      ...stream,
      samples: { ...samples, stack: samples.stack.map(stackOf) },
      tracked: undefined,
      usage: null,
    };
  });
  // The order of these keys matters: building a table numbers the rows that it needs from the tables after it.
  return {
    streams,
    stacks: {
      parent: Int32Array.from(stacks.rows, (row) => stacks.of(data.stacks.parent[row])),
      frame: Int32Array.from(stacks.rows, (row) => frames.of(data.stacks.frame[row])),
    },
    frames: {
      site: Int32Array.from(frames.rows, (row) => sites.of(data.frames.site[row])),
      function: Int32Array.from(frames.rows, (row) => functions.of(data.frames.function[row])),
      precision: Uint8Array.from(frames.rows, (row) => data.frames.precision[row]),
      awaiting: Uint8Array.from(frames.rows, (row) => data.frames.awaiting[row]),
    },
    sites: sites.rows.map((row) => ({
      ...data.sites[row],
      function: functions.of(data.sites[row].function),
    })),
    functions: functions.rows.map((row) => data.functions[row]),
    labelSets: data.labelSets,
    notices: [],
  };
}
