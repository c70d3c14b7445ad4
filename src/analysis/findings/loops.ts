// Finds the loop that makes a cheap function hot.
//
// V8 inlines a cheap function into its loop, and the samples are then split between the two by chance: differently in
// each tier and each Node. Only their sum holds still. So the source decides what is cheap, and the samples do not.
import { groupBy } from '../../base/sums';
import { NONE, type Repetition } from '../../profile/model';
import type { SiteTable } from '../shares/call-sites';
import { hitsAndRepeats } from '../shares/occurrences';
import { Reach } from './site-roles';

/** Where a cheap function's samples belong: to the call at `node`, or else to the body of that node's function. */
export interface Loop {
  readonly node: number;
  readonly isCall: boolean;
}

type Runs = 'once' | 'repeatedly' | 'unknown';

/** A function recurses if it is on the stack twice in this share of its samples. One odd stack must not decide. */
const RECURSIVE_SHARE = 0.1;
/** A method does not match, since its object is an argument too. */
const CALL_WITHOUT_ARGUMENTS = /^(?:await )?[\w$]+\(\)$/;

export class Loops {
  /** By function. */
  readonly #hits: Float64Array;
  readonly #recursiveHits: Float64Array;
  readonly #sitesByFunction: Map<number, number[]>;
  readonly #repetitions = new Map<number, Repetition | null>();
  readonly #isCheap = new Map<number, boolean>();
  readonly #runs = new Map<number, Runs>();

  /** Nothing with fewer than `leastHits` is followed, which spares parsing most of a large program. */
  constructor(
    private readonly table: SiteTable,
    private readonly reach: Uint8Array,
    private readonly leastHits: number,
  ) {
    const { data, tree, totals } = table.selection;
    const { hits, repeatedHits } = hitsAndRepeats(tree, totals, data.frames.function, data.functions.length);
    this.#hits = hits;
    this.#recursiveHits = repeatedHits;
    this.#sitesByFunction = groupBy(table.ranking, (site) => data.sites[site].function);
  }

  /** The loop that calls the function at `start`, if that is cheap and only cheap functions lie between them. */
  above(start: number, leastReach: number): Loop | undefined {
    if (this.#callerOf(start, leastReach) === NONE || !this.#isCheapFunction(this.#functionAt(start)))
      return undefined;
    for (let node = start; ;) {
      const caller = this.#callerOf(node, leastReach);
      if (caller === NONE) return undefined;
      const site = this.#siteAt(caller);
      if (this.#callsBack(caller, node)) return { node: caller, isCall: !this.table.isRelay(site) };
      if (this.#repetitionAt(site) === 'in-loop') {
        // The call to a function that runs once, such as `main()`, says less than the call in its loop.
        const callsHelper = !this.isAnonymous(node) && !this.table.isRelay(site);
        return { node: caller, isCall: callsHelper && this.runs(caller) === 'once' };
      }
      if (!this.#isCheapFunction(this.#functionAt(caller))) {
        // Without the source, all that is known is that this function calls a callback.
        const mayLoop = this.#repetitionAt(site) === null || this.#recurses(this.#functionAt(caller));
        if (mayLoop) return { node: caller, isCall: false };
      }
      node = caller;
    }
  }

  /** How often the function at a node is called, going by the calls above it. */
  runs(start: number): Runs {
    const passed: number[] = [];
    let answer: Runs | undefined;
    for (let node = start; (answer ??= this.#runs.get(node)) === undefined;) {
      passed.push(node);
      const caller = this.#callerOf(node, this.#reachAt(node));
      const repetition = caller === NONE ? null : this.#repetitionAt(this.#siteAt(caller));
      if (caller === NONE) answer = this.#isTopLevel(node) ? 'once' : 'unknown';
      else if (repetition === null) answer = 'unknown';
      else if (repetition !== 'none' || this.#callsBack(caller, node)) answer = 'repeatedly';
      node = caller;
    }
    for (const node of passed) this.#runs.set(node, answer);
    return answer;
  }

  /** Whether the function at a node is like `main()`: called once and given nothing, so the call has nothing to change. */
  isEntryPoint(node: number): boolean {
    const caller = this.#callerOf(node, this.#reachAt(node));
    if (caller === NONE) return false;
    const { text } = this.table.selection.data.sites[this.#siteAt(caller)];
    // `runs` comes last, since it may parse every function on the stack.
    return (
      (this.isAnonymous(node) || CALL_WITHOUT_ARGUMENTS.test(text() ?? '')) && this.runs(node) === 'once'
    );
  }

  /** Whether a node stands at a call to an array's method that loops. */
  iterates(node: number): boolean {
    const site = this.#siteAt(node);
    if (site === NONE || this.reach[site] === Reach.none || this.table.hits[site] < this.leastHits)
      return false;
    if (this.table.selection.data.sites[site].neverIterates?.()) return false;
    return this.#repetitionAt(site) === 'iterates';
  }

  /** For an anonymous function that a builtin or a library calls, the node of the call that handed it over. */
  ownerOfCallback(node: number): number {
    const caller = this.isAnonymous(node) ? this.#callerOf(node, this.#reachAt(node)) : NONE;
    const isOwner = caller !== NONE && !this.#recurses(this.#functionAt(node));
    return isOwner && this.#callsBack(caller, node) ? caller : NONE;
  }

  isAnonymous(node: number): boolean {
    return this.table.selection.data.functions[this.#functionAt(node)].name === '' && !this.#isTopLevel(node);
  }

  #isTopLevel(node: number): boolean {
    const { name, line, column } = this.table.selection.data.functions[this.#functionAt(node)];
    return name === '' && line === 1 && column === 1;
  }

  /** A function is cheap if it neither loops nor recurses. Without its source, only an anonymous one is taken to be. */
  #isCheapFunction(fn: number): boolean {
    let isCheap = this.#isCheap.get(fn);
    if (isCheap === undefined) {
      const sites = this.#sitesByFunction.get(fn) ?? [];
      isCheap =
        this.#hits[fn] >= this.leastHits &&
        !this.#recurses(fn) &&
        !sites.some((site) => this.#repetitionAt(site) === 'in-loop') &&
        (this.table.selection.data.functions[fn].name === '' ||
          sites.some((site) => this.#repetitionAt(site) !== null));
      this.#isCheap.set(fn, isCheap);
    }
    return isCheap;
  }

  #recurses(fn: number): boolean {
    return this.#recursiveHits[fn] > RECURSIVE_SHARE * this.#hits[fn];
  }

  /** Whether a builtin or a library, called at `caller`, is what calls the function at `callee`. */
  #callsBack(caller: number, callee: number): boolean {
    const isDirect = this.table.selection.tree.parent[callee] === caller;
    return !isDirect || this.iterates(caller);
  }

  #callerOf(callee: number, leastReach: number): number {
    const { tree } = this.table.selection;
    for (let node = tree.parent[callee]; node !== NONE; node = tree.parent[node]) {
      const site = this.#siteAt(node);
      if (site !== NONE && this.reach[site] >= leastReach)
        return this.table.hits[site] >= this.leastHits ? node : NONE;
    }
    return NONE;
  }

  #repetitionAt(site: number): Repetition | null {
    if (!this.#repetitions.has(site))
      this.#repetitions.set(site, this.table.selection.data.sites[site].repetition());
    return this.#repetitions.get(site) ?? null;
  }

  /** A frame with no position counts as the user's own. */
  #reachAt(node: number): number {
    return this.#siteAt(node) === NONE ? Reach.own : this.reach[this.#siteAt(node)];
  }

  #siteAt(node: number): number {
    const { data, tree } = this.table.selection;
    return data.frames.site[tree.frame[node]];
  }

  #functionAt(node: number): number {
    const { data, tree } = this.table.selection;
    return data.frames.function[tree.frame[node]];
  }
}
