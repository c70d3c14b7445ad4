// A thread's stacks in order of time. Each column of pixels shows one sample, so any number of them is quick.
import type { Range } from '../../../html/activity';
import { timeAt } from '../../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../../profile/model';
import { BUSY_KINDS } from '../../../profile/records';
import { boxKey } from '../../flame/box-key';
import type { Layout } from '../../flame/layout';
import type { Rows } from '../rows';

/** A run of neighbouring columns that have the same frame under the same callers. */
export interface Stretch {
  readonly key: number;
  readonly depth: number;
  readonly from: number;
  to: number;
}

/** A column is left empty if it is over this many mean gaps from any sample. A random gap is rarely that long. */
const REACH_IN_GAPS = 5;
/** Allocations come at no steady rate, so each reaches over this share of the width, to either side. */
const REACH_OF_BYTES = 0.004;

/** For each column, the stack of the sample nearest to its middle; NONE if that was not busy, or is filtered out. */
export function stacksByColumn(
  streams: readonly Stream[],
  origin: number,
  [from, to]: Range,
  columns: number,
): Int32Array {
  const stacks = new Int32Array(columns).fill(NONE);
  const distances = new Float64Array(columns).fill(Infinity);
  const columnsPerMicro = columns / (to - from) / 1e6;
  for (const { samples, startedAt, rate, durationMicros, metric } of streams) {
    const { timeMicros, spanMicros, kind, stack, weight } = samples;
    const shiftMicros = 1e3 * (startedAt - origin) - 1e6 * from;
    const columnOf = (micros: number) => (micros + shiftMicros) * columnsPerMicro - 0.5;
    const reach = metric
      ? REACH_OF_BYTES * columns
      : timeAt(rate, 'µs').amountOf(REACH_IN_GAPS) * columnsPerMicro;
    const [first, last] = [
      Math.max(0, Math.ceil(columnOf(0))),
      Math.min(columns - 1, columnOf(durationMicros)),
    ];
    for (let row = 0; row < kind.length; row++) {
      const start = columnOf(timeMicros[row]);
      const end = start + spanMicros[row] * columnsPerMicro;
      for (
        let column = Math.max(first, Math.ceil(start - reach));
        column <= Math.min(last, end + reach);
        column++
      ) {
        const distance = Math.max(0, start - column, column - end);
        if (distance >= distances[column]) continue;
        distances[column] = distance;
        stacks[column] = kind[row] < BUSY_KINDS && weight[row] > 0 ? stack[row] : NONE;
      }
    }
  }
  return stacks;
}

/**
 * The keys of a stack's boxes, outermost first. Without `nodeFrames`, only the first of Node's frames that call one
 * another gets a box.
 */
function keysOf({ stacks, frames }: ProfileData, rows: Rows, leaf: number, nodeFrames: boolean): number[] {
  const path: number[] = [];
  for (let stack = leaf; stack !== NONE; stack = stacks.parent[stack]) path.push(stacks.frame[stack]);
  let isInNode = false;
  return path.reverse().flatMap((frame) => {
    const category = rows.categoryOf(rows.keyOfFrame[frame]);
    const isHidden = category === 'node' && isInNode && !nodeFrames;
    isInNode = category === 'node' || (isInNode && category !== 'program' && category !== 'package');
    return isHidden ? [] : boxKey(rows.keyOfFrame[frame], frames.awaiting[frame]);
  });
}

export function stackChart(
  data: ProfileData,
  rows: Rows,
  stacks: Int32Array,
  [from, to]: Range,
  nodeFrames: boolean,
): Layout<Stretch> {
  const layout: { item: Stretch; left: number; width: number }[][] = [];
  const secondsAt = (column: number) => from + ((to - from) * column) / stacks.length;
  let before: number[] = [];
  stacks.forEach((stack, column) => {
    const keys = column > 0 && stack === stacks[column - 1] ? before : keysOf(data, rows, stack, nodeFrames);
    let goesOn = true;
    keys.forEach((key, depth) => {
      const row = (layout[depth] ??= []);
      goesOn &&= before[depth] === key;
      if (!goesOn) row.push({ item: { key, depth, from: secondsAt(column), to: 0 }, left: column, width: 0 });
      row[row.length - 1].width++;
      row[row.length - 1].item.to = secondsAt(column + 1);
    });
    before = keys;
  });
  return layout;
}
