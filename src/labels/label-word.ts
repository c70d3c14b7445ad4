import type { Probe } from '../sampling/engine';
import { ByteWriter } from '../wire/byte-writer';
import { ALL_LOST, type LabelTable } from './label-table';

const LABELS_WORD = 4;

/** The word in which one addon's signal handler finds the current labels. */
export class LabelWord {
  readonly #words: Int32Array;
  /** The addon's id of each set that has been current. */
  readonly #ids: (number | undefined)[] = [0];

  constructor(
    private readonly probe: Probe,
    private readonly table: LabelTable,
  ) {
    this.#words = probe.controlWords;
    // First, so that it has room when later sets have none.
    this.#define(ALL_LOST);
  }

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
