import type { LabelSet } from '../../profile/model';
import { interned } from '../../wire/v8-stacks';
import { checkCount, checkMergedCount } from '../refusals';
import type { ByteReader } from './byte-reader';

interface LabelledStream {
  readonly input: string;
  readonly labelSets: readonly LabelSet[];
}

/** If a key is given twice, the later value counts. */
export function readLabelSet(body: ByteReader): LabelSet {
  const pairs = new Map<string, string>();
  while (body.remaining > 0)
    checkCount(
      body.input,
      'labelsOfSet',
      pairs.set(body.text(), body.text()).size,
      'Record with fewer labels.',
    );
  return new Map([...pairs].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Merges the label sets of all streams, so that equal sets share one row. */
export class LabelSetPool {
  readonly #sets: LabelSet[] = [new Map()];
  readonly #rows = new Map([['[]', 0]]);

  /** Rewrites `columns` in place, from the stream's own ids to merged rows. */
  add({ input, labelSets }: LabelledStream, columns: readonly (Uint32Array | undefined)[]): void {
    // There is a set for each span, and they share a few objects.
    const known = new Map<LabelSet, number>();
    const rows = new Uint32Array(labelSets.length + 1);
    labelSets.forEach((set, at) => (rows[at + 1] = interned(known, set, () => this.#rowOf(set))));
    checkMergedCount(input, 'labelSets', this.#sets.length - 1);
    for (const column of columns) {
      if (column) for (let row = 0; row < column.length; row++) column[row] = rows[column[row]];
    }
  }

  finish(): { labelSets?: readonly LabelSet[] } {
    return this.#sets.length > 1 ? { labelSets: this.#sets } : {};
  }

  #rowOf(set: LabelSet): number {
    const key = JSON.stringify([...set]);
    if (!this.#rows.has(key)) this.#rows.set(key, this.#sets.push(set) - 1);
    return this.#rows.get(key)!;
  }
}
