import { OTHER_NAMES } from '../profile/calls';
import type { TrackedName } from './call';
import { NameTally } from './name-tally';
import { random } from './random';

export const MOST_NAMES = 1000;

const LONGEST_NAME = 500;
/** How many calls to clock in a period: the most and least for one name, and the total for all names. */
const CLOCKED = { most: 50, least: 2, inAll: 400 };

/** A session's names, in order of first use. */
export class Names {
  /**
   * A wrapper caches its tally, and compares this id with the tally's `owner` to see if the cache is stale. The id is
   * random, so that it also differs between the tables of two copies of this package.
   */
  readonly id = Math.floor(random() * 2 ** 30);
  readonly all: TrackedName[] = [];
  readonly #byText = new Map<string, TrackedName>();

  constructor(private readonly isWatched: (text: string) => boolean) {}

  get hasOverflowed(): boolean {
    return this.all.length > MOST_NAMES;
  }

  get(name: string): TrackedName {
    const text = name.slice(0, LONGEST_NAME);
    const known = this.#byText.get(text);
    if (known) return known;
    const isWatched = this.isWatched(text);
    if (this.all.length < MOST_NAMES || text === OTHER_NAMES) return this.#add(text, isWatched);
    return this.get(OTHER_NAMES);
  }

  /** Updates `isWatched` on every name. Call it after a recording has joined or left. */
  rewatch(): void {
    for (const name of this.all) name.isWatched = this.isWatched(name.text);
  }

  nextPeriod(): void {
    const share = this.#clockedShare();
    for (const name of this.all) {
      name.lot.wanted = share;
      name.lot.nextPeriod();
    }
  }

  #clockedShare(): number {
    return Math.min(Math.max(Math.floor(CLOCKED.inAll / this.all.length), CLOCKED.least), CLOCKED.most);
  }

  #add(text: string, isWatched: boolean): TrackedName {
    const name: TrackedName = new NameTally(text, this.all.length + 1, this.id);
    this.all.push(name);
    this.#byText.set(text, name);
    name.isWatched = isWatched;
    name.lot.wanted = this.#clockedShare();
    return name;
  }
}
