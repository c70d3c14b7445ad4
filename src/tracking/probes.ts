import { inspect } from 'node:util';
import type { Probe } from '../sampling/engine';

/** Positions in `ControlWords` of native/engine/thread_sampler.h: the current call's id, and the total of own time. */
const CONTEXT_WORD = 1;
const OWN_MILLIS_BYTE = 8;

export const ownMillisOf = ({ controlWords }: Probe) =>
  new Float64Array(controlWords.buffer, controlWords.byteOffset + OWN_MILLIS_BYTE, 1);

const SHALLOW = { depth: 0, customInspect: false, showProxy: true, maxStringLength: 0, colors: false };

/** The addons that sample this thread: none with a fallback engine, and one for each copy of the package. */
export class Probes {
  readonly #all: Probe[] = [];
  // There is nearly always just one addon. It has fields of its own, which saves two loops in every tracked call.
  #words: Int32Array = new Int32Array(CONTEXT_WORD + 1);
  #own: Float64Array = new Float64Array(1);
  readonly #otherWords: Int32Array[] = [];
  readonly #otherOwn: Float64Array[] = [];
  #hasOthers = false;
  #ownOffset = 0;

  add(probe: Probe): void {
    if (this.#all.includes(probe)) return;
    const own = ownMillisOf(probe);
    this.#ownOffset -= own[0];
    probe.controlWords[CONTEXT_WORD] = this.#words[CONTEXT_WORD];
    if (this.#all.push(probe) === 1) {
      this.#words = probe.controlWords;
      this.#own = own;
    } else {
      this.#otherWords.push(probe.controlWords);
      this.#otherOwn.push(own);
      this.#hasOthers = true;
    }
  }

  /** Lets go of the addons' memory, so that calls that are still open cannot overwrite the ids of a later session. */
  close(): void {
    this.setContext(0);
    this.#words = new Int32Array(CONTEXT_WORD + 1);
    this.#otherWords.length = 0;
  }

  /** Samples taken from now on carry this call id. 0 means no call. */
  setContext(id: number): void {
    this.#words[CONTEXT_WORD] = id;
    if (this.#hasOthers) this.#setOtherContexts(id);
  }

  /** The profiler's own time on this thread, from an arbitrary start. Every sample raises it. */
  ownMillis(): number {
    return this.#own[0] + (this.#hasOthers ? this.#otherOwnMillis() : 0) + this.#ownOffset;
  }

  addOwnMillis(millis: number): void {
    this.#ownOffset += Math.max(millis, 0);
  }

  markAwait(number: number): boolean {
    let isMarked = false;
    for (const probe of this.#all) isMarked = probe.markAwait(number) || isMarked;
    return isMarked;
  }

  isPending(promise: object): boolean {
    if (this.#all.length > 0) return this.#all[0].isPending(promise);
    return /^[^{]*\{\s*<pending>/.test(inspect(promise, SHALLOW));
  }

  #setOtherContexts(id: number): void {
    for (const words of this.#otherWords) words[CONTEXT_WORD] = id;
  }

  #otherOwnMillis(): number {
    return this.#otherOwn.reduce((sum, own) => sum + own[0], 0);
  }
}
