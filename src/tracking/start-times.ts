/**
 * Starts are merged if they lie within this fraction of their age. Each call will last at least that age, so this also
 * bounds the relative error of its duration.
 */
const PRECISION = 1 / 128;
const FEWEST_TO_MERGE = 1024;

/**
 * The start times of any number of calls, in milliseconds. Close ones are merged, which leaves a few thousand groups.
 */
export class StartTimes {
  /** Triples: a group's earliest start, its latest, and its count. */
  #groups: number[] = [];
  #mergeAt = FEWEST_TO_MERGE;

  add(start: number): void {
    if (this.#groups.push(start, start, 1) >= 3 * this.#mergeAt) this.#merge(start);
  }

  forEach(visit: (start: number, count: number) => void): void {
    const groups = this.#groups;
    for (let at = 0; at < groups.length; at += 3) visit((groups[at] + groups[at + 1]) / 2, groups[at + 2]);
  }

  #merge(now: number): void {
    const groups = this.#groups;
    const merged = groups.slice(0, 3);
    for (let at = 3; at < groups.length; at += 3) {
      const last = merged.length - 3;
      const earliest = Math.min(merged[last], groups[at]);
      const latest = Math.max(merged[last + 1], groups[at + 1]);
      if (latest - earliest > PRECISION * (now - latest)) merged.push(...groups.slice(at, at + 3));
      else merged.splice(last, 3, earliest, latest, merged[last + 2] + groups[at + 2]);
    }
    this.#groups = merged;
    this.#mergeAt = Math.max(FEWEST_TO_MERGE, (2 * merged.length) / 3);
  }
}
