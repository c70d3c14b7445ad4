const FIRST_SLOTS = 16;
const HASH_MULTIPLIER = 0x9e3779b1 | 0;

/** The durations of consecutive calls of one name, in nanoseconds, counted by bin. */
export class DurationBatch {
  count = 0;
  total = 0;
  shortest = Infinity;
  longest = 0;
  /**
   * A hash table with open addressing, at most half full. Each slot is a bin's key followed by its count. An update of
   * a Map would take longer than the call that is being timed.
   */
  #slots: Float64Array;
  #used = 0;

  constructor(slots = FIRST_SLOTS) {
    this.#slots = new Float64Array(2 * slots);
  }

  /** Any function call may overflow the stack, so the totals change only after the last one here has returned. */
  add(nanos: number, key: number, count: number): void {
    this.#addToBin(key, count);
    this.count += count;
    this.total += nanos * count;
    if (nanos < this.shortest) this.shortest = nanos;
    if (nanos > this.longest) this.longest = nanos;
  }

  /**
   * Adds the first `count` of `durations`, each under a second. For speed, the loop uses integer steps and calls no
   * function of ours. A bin is no wider than `widest`, and no wider than its duration divided by 2 ** `bits`.
   */
  addAll(durations: Int32Array, count: number, widest: number, bits: number): void {
    while (4 * (this.#used + count) >= this.#slots.length) this.#grow();
    const slots = this.#slots;
    const mask = slots.length - 2;
    const [hashShift, mostShift] = [Math.clz32(mask), 31 - Math.clz32(widest)];
    let { total, shortest, longest } = this;
    let used = this.#used;
    for (let index = 0; index < count; index++) {
      const nanos = durations[index];
      const shift = Math.max(Math.min(31 - bits - Math.clz32(nanos), mostShift), 0);
      const key = (((nanos >> shift) << 1) | 1) << shift;
      let slot = (Math.imul(key, HASH_MULTIPLIER) >>> hashShift) & mask;
      while (slots[slot] !== key && slots[slot] !== 0) slot = (slot + 2) & mask;
      if (slots[slot] === 0) used++;
      slots[slot] = key;
      slots[slot + 1]++;
      total += nanos;
      if (nanos < shortest) shortest = nanos;
      if (nanos > longest) longest = nanos;
    }
    this.#used = used;
    this.count += count;
    this.total = total;
    this.shortest = shortest;
    this.longest = longest;
  }

  absorb(other: DurationBatch): void {
    this.count += other.count;
    this.total += other.total;
    this.shortest = Math.min(this.shortest, other.shortest);
    this.longest = Math.max(this.longest, other.longest);
    this.#addBins(other.#slots);
  }

  /** The keys of the bins that are in use, in rising order. */
  keys(): Float64Array {
    const keys = new Float64Array(this.#used);
    for (let slot = 0, next = 0; slot < this.#slots.length; slot += 2) {
      if (this.#slots[slot] !== 0) keys[next++] = this.#slots[slot];
    }
    return keys.sort();
  }

  countOf(key: number): number {
    return this.#slots[this.#slotOf(key) + 1];
  }

  #slotOf(key: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    const hash = Math.imul((key | 0) ^ (key / 2 ** 32), HASH_MULTIPLIER);
    let slot = (hash >>> Math.clz32(mask)) & mask;
    while (slots[slot] !== key && slots[slot] !== 0) slot = (slot + 2) & mask;
    return slot;
  }

  #addToBin(key: number, count: number): void {
    if (4 * this.#used >= this.#slots.length) this.#grow();
    const slots = this.#slots;
    const slot = this.#slotOf(key);
    if (slots[slot] === 0) this.#used++;
    slots[slot] = key;
    slots[slot + 1] += count;
  }

  #grow(): void {
    const larger = new DurationBatch(2 * this.#slots.length);
    larger.#addBins(this.#slots);
    this.#slots = larger.#slots;
  }

  #addBins(slots: Float64Array): void {
    for (let slot = 0; slot < slots.length; slot += 2) {
      if (slots[slot] !== 0) this.#addToBin(slots[slot], slots[slot + 1]);
    }
  }
}
