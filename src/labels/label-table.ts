import { LABEL_LIMITS, OTHER } from '../profile/labels';

/** The number of the set that has no labels. */
export const NO_LABELS = 0;
/** The number of the set that says only that labels were lost. */
export const ALL_LOST = 1;

const MOST_STEPS = 5 * LABEL_LIMITS.sets;

interface Pair {
  readonly id: number;
  readonly key: string;
  readonly value: string;
  /** From a set, to that set with this pair. */
  readonly steps: Map<number, number>;
}

/** A part of a string can keep all of it alive, such as a request's body. */
const detached = (text: string) => Buffer.from(text, 'utf16le').toString('utf16le');

function cut(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Never asks an object for its text: one from a request may throw, or be huge. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return cut(value, LABEL_LIMITS.valueLength);
  if (value === undefined || value === null) return '';
  const isPlain = typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint';
  return isPlain ? textOf(String(value)) : OTHER;
}

/** Numbers a thread's distinct sets of labels, in bounded memory. */
export class LabelTable {
  /** Each in order of its pairs' ids. */
  readonly #sets: (readonly Pair[])[] = [[]];
  readonly #setsByIds = new Map<string, number>();
  /** By key, then value. */
  readonly #pairs = new Map<string, Map<string, Pair>>();
  #pairCount = 0;
  #stepCount = 0;
  readonly #lost = this.#newPair(OTHER, OTHER);

  constructor() {
    this.#step(NO_LABELS, this.#lost);
  }

  pairsOf(set: number): readonly { key: string; value: string }[] {
    return this.#sets[set];
  }

  /** The set `outer` with these labels, which win over its own. */
  merge(outer: number, labels: object): number {
    let set = outer;
    try {
      for (const key of Object.keys(labels)) {
        const value = textOf((labels as Record<string, unknown>)[key]);
        if (value !== '') set = this.#step(set, this.#pairOf(key, value));
      }
      return set;
    } catch {
      // A getter threw, or the stack is full. What was still to be read may have replaced any label.
      return ALL_LOST;
    }
  }

  #pairOf(key: string, value: string): Pair {
    let values = this.#pairs.get(key);
    if (values === undefined) {
      // A filter takes the first `=` for the end of the key.
      key = cut(key, LABEL_LIMITS.keyLength).replaceAll('=', '_');
      values = this.#pairs.get(key);
    }
    if (values === undefined) {
      if (key === '' || key === OTHER || this.#pairs.size === LABEL_LIMITS.keys) return this.#lost;
      key = detached(key);
      this.#pairs.set(key, (values = new Map([[OTHER, this.#newPair(key, OTHER)]])));
    }
    let pair = values.get(value);
    if (pair !== undefined) return pair;
    const other = values.get(OTHER)!;
    if (values.size > LABEL_LIMITS.values) return other;
    pair = this.#newPair(other.key, detached(value));
    values.set(pair.value, pair);
    return pair;
  }

  #newPair(key: string, value: string): Pair {
    return { id: this.#pairCount++, key, value, steps: new Map() };
  }

  #step(from: number, pair: Pair): number {
    let to = pair.steps.get(from);
    if (to !== undefined) return to;
    to = this.#setWith(from, pair);
    if (this.#stepCount < MOST_STEPS) {
      this.#stepCount++;
      pair.steps.set(from, to);
    }
    return to;
  }

  #setWith(from: number, pair: Pair): number {
    const kept = this.#sets[from].filter(({ key }) => key !== pair.key);
    const pairs = [...kept, pair].sort((a, b) => a.id - b.id);
    const ids = pairs.map(({ id }) => id).join();
    const known = this.#setsByIds.get(ids);
    if (known !== undefined) return known;
    // Past the limit, each set may still gain one twin that keeps its labels and says that more were lost.
    if (this.#sets.length > LABEL_LIMITS.sets + ALL_LOST && pair !== this.#lost)
      return kept.length < this.#sets[from].length ? ALL_LOST : this.#step(from, this.#lost);
    const set = this.#sets.push(pairs) - 1;
    this.#setsByIds.set(ids, set);
    return set;
  }
}
