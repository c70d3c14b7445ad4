// Names the site or function that answers for each stack's allocations.
import { NONE, type ProfileData } from '../../profile/model';
import { blamedRows, ranksOfFrames } from '../select/blamed-frames';
import { isModuleLoader, OWNER_RANK } from '../select/code-owner';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';

/** A site, or a whole function where the position in it is not known. */
export interface MemorySite extends Omit<SourceSite, 'line'> {
  /** Null for a whole function. So are `column` and `text`. */
  line: number | null;
  /** Where the function starts. */
  functionLine: number | null;
}

/** A site's row, or for a whole function, -2 minus its row. NONE if there is no JavaScript to blame. */
export type BlameKey = number;

const keyOfFunction = (fn: number): BlameKey => -2 - fn;

export class Blame {
  /** For each stack, its innermost frame in the program. Failing that in a package, and failing that in Node. */
  readonly #blamed: Int32Array;
  /** For each stack, its innermost frame outside Node. */
  readonly #innermost: Int32Array;
  /** For each stack, 1 if Node's module loader runs below the blamed frame. */
  readonly #isLoading: Uint8Array;

  /** `mainPackage` counts as the program. */
  constructor(
    private readonly data: ProfileData,
    mainPackage?: string,
  ) {
    const { stacks, frames, functions } = data;
    const ranks = ranksOfFrames(data, mainPackage);
    const rows = blamedRows(data, stacks, ranks);
    const isLoader = functions.map(({ file }) => file !== null && isModuleLoader(file));
    this.#blamed = rows.map((row) => (row === NONE ? NONE : stacks.frame[row]));
    this.#innermost = new Int32Array(rows.length);
    this.#isLoading = new Uint8Array(rows.length);
    for (let stack = 0; stack < rows.length; stack++) {
      const [frame, parent] = [stacks.frame[stack], stacks.parent[stack]];
      const above = parent === NONE ? NONE : this.#innermost[parent];
      this.#innermost[stack] = ranks[frame] > OWNER_RANK.node ? frame : above;
      const staysLoading = this.#isLoading[parent] === 1 && ranks[frame] !== OWNER_RANK.program;
      this.#isLoading[stack] = Number(isLoader[frames.function[frame]] || staysLoading);
    }
  }

  keyOf(stack: number): BlameKey {
    return stack === NONE ? NONE : this.#keyOfFrame(this.#blamed[stack]);
  }

  functionKeyOf(stack: number): BlameKey {
    const frame = stack === NONE ? NONE : this.#blamed[stack];
    return frame === NONE ? NONE : keyOfFunction(this.data.frames.function[frame]);
  }

  /** The site that made the allocation, even if it is in a package. */
  innermostKeyOf(stack: number): BlameKey {
    return stack === NONE ? NONE : this.#keyOfFrame(this.#innermost[stack]);
  }

  /**
   * Tells whether a stack may run the same code as `stacks`, which are blamed on `key`. Unplaced bytes may be from any
   * line of their function, or from a function that was inlined into it.
   */
  sameCodeTest(key: BlameKey, stacks: ReadonlySet<number>): (stack: number) => boolean {
    const functionsAbove = new Set([...stacks].flatMap((stack) => this.#functionKeysIn(stack)));
    const test = (stack: number) =>
      functionsAbove.has(this.keyOf(stack)) || (key < NONE && this.#functionKeysIn(stack).includes(key));
    const known = new Map<number, boolean>();
    return (stack) => known.get(stack) ?? known.set(stack, test(stack)).get(stack)!;
  }

  /** Whether the allocation was part of loading a package or compiling a module, which happens once. */
  isLoading(stack: number): boolean {
    return this.#isLoading[stack] === 1;
  }

  describe(key: BlameKey): MemorySite {
    const { sites, functions } = this.data;
    if (key >= 0)
      return { ...sourceSiteOf(this.data, key), functionLine: functions[sites[key].function].line };
    const { file, line, name } = functions[keyOfFunction(key)];
    return { file: file ?? '', line: null, column: null, function: name, text: null, functionLine: line };
  }

  #functionKeysIn(stack: number): BlameKey[] {
    const { stacks, frames } = this.data;
    const keys = [];
    for (let at = stack; at !== NONE; at = stacks.parent[at])
      keys.push(keyOfFunction(frames.function[stacks.frame[at]]));
    return keys;
  }

  #keyOfFrame(frame: number): BlameKey {
    if (frame === NONE) return NONE;
    const { site, function: fn } = this.data.frames;
    return site[frame] === NONE ? keyOfFunction(fn[frame]) : site[frame];
  }
}
