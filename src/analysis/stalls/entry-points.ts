// Finds each stack's entry point: the function through which Node entered the program. Entry points tell start-up from
// serving, and one callback from the next.
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { isModuleFrame } from '../../profile/module-frames';
import { BUSY_KINDS, FunctionKind } from '../../profile/records';
import { isModuleLoader, ownerOf } from '../select/code-owner';
import type { BusyRun } from './turns';

interface EntryPoint {
  /** The outermost running function outside Node's own code, or NONE. */
  readonly function: number;
  /** Node's module loader is above it. */
  readonly isLoading: boolean;
  /** Frames above it are lost. */
  readonly isUnknown: boolean;
  /** The stack goes on below the function. */
  readonly hasCallee?: boolean;
}

const AT_ROOT: EntryPoint = { function: NONE, isLoading: false, isUnknown: false };
/** A stall needs this many pieces to have the shape 'many'. Fewer could come from frames that were misread. */
const FEWEST_PIECES = 5;
/** A stall has the shape 'one' if a single tracked call or wait is this share of it. */
const LEAST_SHARE_OF_ONE = 0.9;
/** It has the shape 'many' only if every piece is under this share of it. */
const MOST_SHARE_OF_PIECE = 0.25;

export type Shape = 'one' | 'many' | null;

export class EntryPoints {
  readonly #byStack = new Map<number, EntryPoint>([[NONE, AT_ROOT]]);
  readonly #firstCallbacks = new Map<Stream, number>();

  constructor(private readonly data: ProfileData) {}

  /**
   * Whether a run is part of start-up. It is if it came before the loop first polled. Loading ES modules lets the loop
   * turn, so a later run counts too if it is mostly loading and began before the program's first callback.
   */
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
        balance += this.#entryOf(stack[row]).isLoading ? weight[row] : -weight[row];
    }
    return balance > 0;
  }

  /**
   * A "piece" is a stretch of samples with the same entry point and the same outermost tracked call. `surelyOne` is the
   * longest stretch known to be one thing: a tracked call, or one row that stands for many instants.
   */
  shapeOf({ slices }: BusyRun): Shape {
    let [all, pieces, piece, longest, surelyOne, callHits] = [0, 0, 0, 0, 0, 0];
    let lastEntry = NONE;
    for (const { stream, start, end } of slices) {
      const { kind, stack, weight } = stream.samples;
      // Each part numbers its own calls. If this part's first call began before the part did, it is taken to be the
      // call that the last part ended in, and `ofCall` carries over.
      let lastCall = outermostCall(stream, start);
      if (!((stream.tracked?.calls.startMicros[lastCall] ?? 0) < 0)) callHits = 0;
      for (let row = start; row < end; row++) {
        if (kind[row] >= BUSY_KINDS) continue;
        const entry = this.#entryOf(stack[row]);
        const call = outermostCall(stream, row);
        all += weight[row];
        if (call !== NONE) callHits = (call === lastCall ? callHits : 0) + weight[row];
        surelyOne = Math.max(surelyOne, callHits, weight[row]);
        const isOtherCall = call !== NONE && lastCall !== NONE && call !== lastCall;
        if (call !== NONE) lastCall = call;
        const current = entry.isUnknown ? lastEntry : entry.function;
        if (current !== lastEntry || isOtherCall) piece = 0;
        lastEntry = current;
        if (piece === 0 && current !== NONE) pieces++;
        longest = Math.max(longest, (piece += weight[row]));
      }
    }
    if (surelyOne >= LEAST_SHARE_OF_ONE * all) return 'one';
    return pieces >= FEWEST_PIECES && longest < MOST_SHARE_OF_PIECE * all ? 'many' : null;
  }

  /**
   * When the program's first callback ran: the first sample after the first poll that is in code outside Node's own,
   * and not under the module loader. If there is none, the end of the stream.
   */
  #firstCallback(stream: Stream): number {
    let time = this.#firstCallbacks.get(stream);
    if (time !== undefined) return time;
    const { stack, newTurn, timeMicros } = stream.samples;
    let row = Math.max(0, newTurn?.indexOf(1) ?? 0);
    for (; row < stack.length; row++) {
      const entry = this.#entryOf(stack[row]);
      if (entry.function !== NONE && !entry.isLoading && !entry.isUnknown) break;
    }
    time = stream.startedAt + (row < stack.length ? timeMicros[row] : stream.durationMicros) / 1000;
    this.#firstCallbacks.set(stream, time);
    return time;
  }

  #entryOf(leaf: number): EntryPoint {
    const uncached: number[] = [];
    let stack = leaf;
    for (; !this.#byStack.has(stack); stack = this.data.stacks.parent[stack]) uncached.push(stack);
    let entry = this.#byStack.get(stack)!;
    for (const below of uncached.reverse()) {
      const frame = this.data.stacks.frame[below];
      // The imports above a module are not running, so the entry point is further down.
      if (!entry.hasCallee && isModuleFrame(this.data.functions[this.data.frames.function[frame]]))
        entry = { ...entry, function: NONE };
      else if (entry.function === NONE) entry = this.#extended(entry, frame);
      else if (!entry.hasCallee) entry = { ...entry, hasCallee: true };
      this.#byStack.set(below, entry);
    }
    return entry;
  }

  #extended(above: EntryPoint, frame: number): EntryPoint {
    const { frames, functions } = this.data;
    const { kind, file } = functions[frames.function[frame]];
    if (kind === FunctionKind.unreadable || kind === FunctionKind.omitted)
      return { ...above, isUnknown: true };
    if (kind !== FunctionKind.javascript) return above;
    if (isModuleLoader(file ?? '')) return { ...above, isLoading: true };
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
