/** An `await` that a call came back from, and the waits that passed while it was suspended there. */
interface Resumption {
  /** A stack id, from 1. It is always greater than its parent's. */
  readonly stack: number;
  /** The waits that it covers are those from `first` up to, but not including, `end`. */
  readonly first: number;
  readonly end: number;
}

/** Converts the triples of a call's record. Resumptions whose stack is unknown are left out. */
export function resumptionsOf(triples: readonly number[], stacks: ReadonlyMap<number, number>): Resumption[] {
  const resumptions: Resumption[] = [];
  for (let at = 0; at < triples.length; at += 3) {
    const stack = stacks.get(triples[at]);
    if (stack) resumptions.push({ stack, first: triples[at + 1], end: triples[at + 2] });
  }
  return resumptions;
}

/**
 * Gives each wait the stack of the `await` that the call's end depended on, or 0. Several `await`s may be suspended
 * at once, so this works backwards from the end. The last `await` to resume gets the waits that it covers. An `await`
 * deeper in the same stack that resumed along with it is more precise, and takes those waits over. Earlier waits go
 * to whichever `await` had resumed by the time that the later one was reached.
 */
export function stacksOfWaits(
  waits: number,
  resumptions: readonly Resumption[],
  parentOf: (stack: number) => number,
): Int32Array {
  const isUnder = (stack: number, ancestor: number) => {
    while (stack > ancestor) stack = parentOf(stack);
    return stack === ancestor;
  };
  const stacks = new Int32Array(waits);
  const open = [{ stack: 0, first: 0, end: waits }];
  for (const { stack, first, end } of resumptions.toReversed()) {
    while (end <= open[open.length - 1].first) open.pop();
    const outer = open[open.length - 1];
    if (end > outer.end || (outer.stack !== 0 && !isUnder(stack, outer.stack))) continue;
    outer.end = Math.max(first, outer.first);
    stacks.fill(stack, outer.end, end);
    open.push({ stack, first: outer.end, end });
  }
  return stacks;
}
