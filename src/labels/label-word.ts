import type { Probe } from '../sampling/engine';
import { ByteWriter } from '../wire/byte-writer';
import { ALL_LOST, type LabelTable } from './label-table';

/** The position of the current label set in `ControlWords` of native/engine/thread_sampler.h. */
const LABELS_WORD = 4;

/** The word of shared memory from which one addon's signal handler reads the current label set. */
export class LabelWord {
  readonly #words: Int32Array;
  /** By set number: the addon's id for the set, once the set has been current. */
  readonly #ids: (number | undefined)[] = [0];

  constructor(
    private readonly probe: Probe,
    private readonly table: LabelTable,
  ) {
    this.#words = probe.controlWords;
    // Defined first, so that it has an id to fall back on when the addon's table is full.
    this.#define(ALL_LOST);
  }

  /** Samples taken from now on carry this set. */
  show(set: number): void {
    this.#words[LABELS_WORD] = this.#ids[set] ?? this.#define(set);
  }

  #define(set: number): number {
    const body = new ByteWriter();
    for (const { key, value } of this.table.pairsOf(set)) body.text(key).text(value);
    while (this.#ids.length < set) this.#ids.push(undefined);
    return (this.#ids[set] = this.probe.defineLabels(body.take()) || (this.#ids[ALL_LOST] ?? 0));
  }
}
