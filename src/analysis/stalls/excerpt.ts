import { NONE, type ProfileData, type SampleTable, type Stream } from '../../profile/model';
import type { Slice } from './turns';

/** Numbers the rows of a table that are asked for, in that order. */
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
 * A profile of these samples alone, a stream for each slice, with only the stacks, frames, sites and functions that
 * they reach. Analysing it costs what they hold, however large the profile they are from.
 */
export function excerptOf(data: ProfileData, slices: readonly Slice[]): ProfileData {
  const [stacks, frames, sites, functions] = Array.from({ length: 4 }, () => new Renumbering());
  const stackOf = (leaf: number) => {
    const unknown: number[] = [];
    for (let stack = leaf; !stacks.has(stack); stack = data.stacks.parent[stack]) unknown.push(stack);
    // Callers come first.
    while (unknown.length > 0) stacks.of(unknown.pop()!);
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
  // Each table is made before those that it refers to.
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
