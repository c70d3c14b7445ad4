/** A slot holds a pair and its number + 1, side by side so that a lookup costs one cache miss. */
const SLOT_WORDS = 3;

/** Numbers distinct pairs of 32-bit integers from 0, in order of first sight, with no object per pair. */
export class PairTable {
  #firsts = new Int32Array(64);
  #seconds = new Int32Array(64);
  /** Open addressing, at most half full. */
  #slots = new Int32Array(128 * SLOT_WORDS);
  #size = 0;

  get size(): number {
    return this.#size;
  }

  get firsts(): Int32Array {
    return this.#firsts.subarray(0, this.#size);
  }

  get seconds(): Int32Array {
    return this.#seconds.subarray(0, this.#size);
  }

  intern(first: number, second: number): number {
    if (this.#size === this.#firsts.length) this.reserve(this.#size + 1);
    const slot = this.#slotOf(first, second);
    if (this.#slots[slot] === 0) {
      this.#firsts[this.#size] = first;
      this.#seconds[this.#size] = second;
      this.#fill(slot, this.#size++);
    }
    return this.#slots[slot] - 1;
  }

  /**
   * As `intern`, for a tree whose pairs start with the number of their parent. Most children were added right after
   * their parent, and looking there first spares a cache miss in a large table.
   */
  internChild(parent: number, second: number): number {
    const next = parent + 1;
    const isNext = next < this.#size && this.#firsts[next] === parent && this.#seconds[next] === second;
    return isNext ? next : this.intern(parent, second);
  }

  /** Takes over pairs that are known to be distinct. The hash table is built only if more pairs are added. */
  adopt(firsts: Int32Array<ArrayBuffer>, seconds: Int32Array<ArrayBuffer>): void {
    this.#firsts = firsts;
    this.#seconds = seconds;
    this.#size = firsts.length;
  }

  /** Makes room for this many pairs at once, which spares moving them each time the table doubles. */
  reserve(count: number): void {
    if (count > this.#firsts.length) this.#grow(2 ** Math.ceil(Math.log2(count)));
  }

  #slotOf(first: number, second: number): number {
    const slots = this.#slots;
    const mask = 2 * this.#firsts.length - 1;
    let hash = Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
    for (let index = (hash ^ (hash >>> 16)) & mask; ; index = (index + 1) & mask) {
      const slot = index * SLOT_WORDS;
      if (slots[slot] === 0 || (slots[slot + 1] === first && slots[slot + 2] === second)) return slot;
    }
  }

  #fill(slot: number, pair: number): void {
    this.#slots[slot] = pair + 1;
    this.#slots[slot + 1] = this.#firsts[pair];
    this.#slots[slot + 2] = this.#seconds[pair];
  }

  #grow(capacity: number): void {
    const firsts = this.#firsts;
    const seconds = this.#seconds;
    (this.#firsts = new Int32Array(capacity)).set(firsts);
    (this.#seconds = new Int32Array(capacity)).set(seconds);
    this.#slots = new Int32Array(2 * capacity * SLOT_WORDS);
    for (let pair = 0; pair < this.#size; pair++) this.#fill(this.#slotOf(firsts[pair], seconds[pair]), pair);
  }
}
