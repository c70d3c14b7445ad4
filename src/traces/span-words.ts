import { copyOf } from '../labels/short-text';
import { OTHER } from '../profile/labels';
import { SPAN_LIMITS } from '../profile/traces';
import type { Probe } from '../sampling/engine';
import { ownMillisOf } from '../tracking/probes';
import { ByteWriter } from '../wire/byte-writer';

/** Positions in `ControlWords` of native/engine/thread_sampler.h. */
const NAME_WORD = 5;
const FIRST_ID_WORD = 6;

/** The words of shared memory from which one addon's signal handler reads the active span. */
export class SpanWords {
  readonly #words: Int32Array;
  readonly #ownMillis: Float64Array;
  #ownMillisWhenShown = 0;
  /** The addon's id for each name. */
  readonly #nameIds = new Map<string, number>();
  readonly #otherId: number;

  constructor(private readonly probe: Probe) {
    this.#words = probe.controlWords;
    this.#ownMillis = ownMillisOf(probe);
    this.#otherId = this.#define(OTHER);
  }

  /** Samples taken from now on carry this span. Call `hide` first, so that no signal sees half of it. */
  show(ids: readonly number[], name: string): void {
    const nameId = this.#nameIds.get(name) ?? this.#addName(name);
    for (let word = 0; word < ids.length; word++) this.#words[FIRST_ID_WORD + word] = ids[word];
    this.#ownMillisWhenShown = this.#ownMillis[0];
    this.#words[NAME_WORD] = nameId;
  }

  /** Returns whether the span that was shown may have been sampled. Every sample adds to the profiler's own time. */
  hide(): boolean {
    this.#words[NAME_WORD] = 0;
    return this.#ownMillis[0] !== this.#ownMillisWhenShown;
  }

  #addName(name: string): number {
    if (this.#nameIds.size === SPAN_LIMITS.names) return this.#otherId;
    const id = this.#define(name) || this.#otherId;
    this.#nameIds.set(copyOf(name), id);
    return id;
  }

  #define(name: string): number {
    return this.probe.defineLabels(new ByteWriter().text(name).take());
  }
}
