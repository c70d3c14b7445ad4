// How Node's code came to run the program's, which tells start-up from serving, and one callback from the next.
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { BUSY_KINDS, FunctionKind } from '../../profile/records';
import { ownerOf } from '../select/code-owner';
import type { BusyRun } from './turns';

interface Entry {
  /** The outermost running function outside Node's own code, or NONE. */
  readonly function: number;
  /** Node's module loader is above it. */
  readonly isLoading: boolean;
  /** Frames above it are lost. */
  readonly isUnknown: boolean;
}

const AT_ROOT: Entry = { function: NONE, isLoading: false, isUnknown: false };
const LOADER = 'node:internal/modules/';
/** Fewer breaks than this could be frames that were misread. */
const FEWEST_PIECES = 5;
/** Of the stall: one piece is nearly all of it, or none of many is much of it. */
const [NEARLY_ALL, NOT_MUCH] = [0.9, 0.25];

export type Shape = 'one' | 'many' | null;

export class Entries {
  readonly #byStack = new Map<number, Entry>([[NONE, AT_ROOT]]);
  readonly #servingFrom = new Map<Stream, number>();

  constructor(private readonly data: ProfileData) {}

  /** Before the loop first polled; or in loading ES modules, which lets it turn, before any other code had run. */
  isStartUp({ slices, from, earliest }: BusyRun, series: readonly Stream[]): boolean {
    const { part = 0, samples } = series[0];
    if (part > 0 || samples.newTurn?.[0] === 1) return false;
    const firstTurn = samples.newTurn?.indexOf(1) ?? -1;
    const isFirstRun = earliest === -Infinity && slices[0].stream === series[0];
    if (isFirstRun && (firstTurn < 0 || firstTurn > slices[0].start)) return true;
    if (from > this.#firstCallback(series[0])) return false;
    let balance = 0;
    for (const { stream, start, end } of slices) {
      const { stack, weight } = stream.samples;
      for (let row = start; row < end; row++)
        balance += this.#of(stack[row]).isLoading ? weight[row] : -weight[row];
    }
    return balance > 0;
  }

  shapeOf({ slices }: BusyRun): Shape {
    let [all, pieces, piece, longest, surelyOne, ofCall] = [0, 0, 0, 0, 0, 0];
    let lastEntry = NONE;
    for (const { stream, start, end } of slices) {
      const { kind, stack, weight } = stream.samples;
      // Each part numbers its own calls. The one that it opens with goes on, if it began before.
      let lastCall = outermostCall(stream, start);
      if (!((stream.tracked?.calls.startMicros[lastCall] ?? 0) < 0)) ofCall = 0;
      for (let row = start; row < end; row++) {
        if (kind[row] >= BUSY_KINDS) continue;
        const entry = this.#of(stack[row]);
        const call = outermostCall(stream, row);
        all += weight[row];
        if (call !== NONE) ofCall = (call === lastCall ? ofCall : 0) + weight[row];
        surelyOne = Math.max(surelyOne, ofCall, weight[row]);
        const isOtherCall = call !== NONE && lastCall !== NONE && call !== lastCall;
        if (call !== NONE) lastCall = call;
        const current = entry.isUnknown ? lastEntry : entry.function;
        if (current !== lastEntry || isOtherCall) piece = 0;
        lastEntry = current;
        if (piece === 0 && current !== NONE) pieces++;
        longest = Math.max(longest, (piece += weight[row]));
      }
    }
    if (surelyOne >= NEARLY_ALL * all) return 'one';
    return pieces >= FEWEST_PIECES && longest < NOT_MUCH * all ? 'many' : null;
  }

  /** When code outside Node's first ran, after the first poll and not for the loader; or else the stream's end. */
  #firstCallback(stream: Stream): number {
    let time = this.#servingFrom.get(stream);
    if (time !== undefined) return time;
    const { stack, newTurn, timeMicros } = stream.samples;
    let row = Math.max(0, newTurn?.indexOf(1) ?? 0);
    for (; row < stack.length; row++) {
      const entry = this.#of(stack[row]);
      if (entry.function !== NONE && !entry.isLoading && !entry.isUnknown) break;
    }
    time = stream.startedAt + (row < stack.length ? timeMicros[row] : stream.durationMicros) / 1000;
    this.#servingFrom.set(stream, time);
    return time;
  }

  #of(leaf: number): Entry {
    const unknown: number[] = [];
    let stack = leaf;
    for (; !this.#byStack.has(stack); stack = this.data.stacks.parent[stack]) unknown.push(stack);
    let entry = this.#byStack.get(stack)!;
    for (const below of unknown.reverse()) {
      if (entry.function === NONE) entry = this.#extended(entry, this.data.stacks.frame[below]);
      this.#byStack.set(below, entry);
    }
    return entry;
  }

  #extended(above: Entry, frame: number): Entry {
    const { frames, functions } = this.data;
    const { kind, file } = functions[frames.function[frame]];
    if (kind === FunctionKind.unreadable || kind === FunctionKind.omitted)
      return { ...above, isUnknown: true };
    if (kind !== FunctionKind.javascript) return above;
    if (file?.startsWith(LOADER)) return { ...above, isLoading: true };
    return frames.awaiting[frame] || ownerOf(file ?? '') === 'node'
      ? above
      : { ...above, function: frames.function[frame] };
  }
}

/** The row of the outermost tracked call that a sample is in, or NONE. */
export function outermostCall({ tracked }: Stream, row: number): number {
  let call = tracked?.callOfSample[row] ?? NONE;
  while (tracked && call !== NONE && tracked.calls.parent[call] !== NONE) call = tracked.calls.parent[call];
  return call;
}
