import { LABEL_LIMITS, OTHER } from '../profile/labels';
import { copyOf, cut } from './short-text';

/** The number of the set that has no labels. */
export const NO_LABELS = 0;
/** The number of the set that says only that labels were lost. */
export const ALL_LOST = 1;

const MOST_TRANSITIONS = 5 * LABEL_LIMITS.sets;

interface Pair {
  readonly id: number;
  readonly key: string;
  readonly value: string;
}

/** A cache of what adding a label to a set gives. It is for one set and one key, and maps each value to the new set. */
interface Transitions {
  readonly key: string;
  readonly byValue: Map<string, number>;
  /** The transitions of the same set for another key. A set has few keys, so walking a list is faster than hashing. */
  readonly next: Transitions | undefined;
}

/** A label's value as text. An object is never converted, since one from a request may throw or be huge. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return cut(value, LABEL_LIMITS.valueLength);
  if (value === undefined || value === null) return '';
  const isPlain = typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint';
  return isPlain ? textOf(String(value)) : OTHER;
}

/** Numbers a thread's distinct sets of labels, in bounded memory. */
export class LabelTable {
  /** By set number: the set's pairs, in order of their ids. */
  readonly #sets: (readonly Pair[])[] = [[]];
  readonly #setsByIds = new Map<string, number>();
  /** By key, then value. */
  readonly #pairs = new Map<string, Map<string, Pair>>();
  #pairCount = 0;
  /** By set number. */
  readonly #transitions: (Transitions | undefined)[] = [undefined];
  #transitionCount = 0;
  /** The label that marks a set from which labels were dropped. */
  readonly #lost = this.#newPair(OTHER, OTHER);

  constructor() {
    this.#setWith(NO_LABELS, this.#lost);
  }

  pairsOf(set: number): readonly { key: string; value: string }[] {
    return this.#sets[set];
  }

  /** The set that has these labels and those of `outer`. For a key that both have, `labels` wins. */
  merge(outer: number, labels: object): number {
    let set = outer;
    try {
      // V8 has a fast path for `for...in` with exactly this check.
      for (const key in labels) {
        if (!Object.prototype.hasOwnProperty.call(labels, key)) continue;
        const value = textOf((labels as Record<string, unknown>)[key]);
        if (value !== '')
          set = this.#transitionsFrom(set, key)?.byValue.get(value) ?? this.#addTransition(set, key, value);
      }
      return set;
    } catch {
      // A getter threw, or the stack is full. An unread label might have replaced any other, so none can be trusted.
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
      // Using the key as a property name makes V8 intern it, and interned strings compare by address.
      [key] = Object.keys({ [copyOf(key)]: 0 });
      this.#pairs.set(key, (values = new Map([[OTHER, this.#newPair(key, OTHER)]])));
    }
    let pair = values.get(value);
    if (pair !== undefined) return pair;
    const other = values.get(OTHER)!;
    if (values.size > LABEL_LIMITS.values) return other;
    pair = this.#newPair(other.key, copyOf(value));
    values.set(pair.value, pair);
    return pair;
  }

  #newPair(key: string, value: string): Pair {
    return { id: this.#pairCount++, key, value };
  }

  #transitionsFrom(set: number, key: string): Transitions | undefined {
    let transitions = this.#transitions[set];
    while (transitions !== undefined && transitions.key !== key) transitions = transitions.next;
    return transitions;
  }

  /**
   * Finds the set for a label that the cache lacks, and caches it. The cache is keyed by the table's bounded copies of
   * the key and the value. So a request can neither grow the cache without limit nor have its strings kept alive.
   */
  #addTransition(from: number, key: string, value: string): number {
    const pair = this.#pairOf(key, value);
    let transitions = this.#transitionsFrom(from, pair.key);
    let to = transitions?.byValue.get(pair.value);
    if (to !== undefined) return to;
    to = this.#setWith(from, pair);
    if (this.#transitionCount === MOST_TRANSITIONS) return to;
    this.#transitionCount++;
    transitions ??= this.#transitions[from] = {
      key: pair.key,
      byValue: new Map(),
      next: this.#transitions[from],
    };
    transitions.byValue.set(pair.value, to);
    return to;
  }

  #setWith(from: number, pair: Pair): number {
    const kept = this.#sets[from].filter(({ key }) => key !== pair.key);
    const pairs = [...kept, pair].sort((a, b) => a.id - b.id);
    const ids = pairs.map(({ id }) => id).join();
    const known = this.#setsByIds.get(ids);
    if (known !== undefined) return known;
    // Past the limit, a new label is dropped. Each set may still gain one variant, with its labels and the `#lost`
    // mark. If the dropped label would have replaced one of the set's, the old value is wrong, so all count as lost.
    if (this.#sets.length > LABEL_LIMITS.sets + ALL_LOST && pair !== this.#lost)
      return kept.length < this.#sets[from].length ? ALL_LOST : this.#setWith(from, this.#lost);
    const set = this.#sets.push(pairs) - 1;
    this.#setsByIds.set(ids, set);
    this.#transitions.push(undefined);
    return set;
  }
}
