/** An `await` that a call came back from, and the waits that passed while it was suspended there. */
interface Resumption {
  /** An id from 1, above that of its parent. */
  readonly stack: number;
  readonly first: number;
  readonly end: number;
}

/** From the triples of a call's record. Those whose stack is unknown are left out. */
export function resumptionsOf(triples: readonly number[], stacks: ReadonlyMap<number, number>): Resumption[] {
  const resumptions: Resumption[] = [];
  for (let at = 0; at < triples.length; at += 3) {
    const stack = stacks.get(triples[at]);
    if (stack) resumptions.push({ stack, first: triples[at + 1], end: triples[at + 2] });
  }
  return resumptions;
}

/**
 * Gives each wait the stack that the call's end depended on, or 0. Several `await`s may be suspended at once, so
 * it works backwards: the last one to resume explains the waits that it covers, an `await` under it that resumed
 * along with it says more of them, and what came before is up to whatever had resumed when it was reached.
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
