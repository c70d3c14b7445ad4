// Finds the `await` of each wait across the parts of a series. A call is written in the part where it ended, but each
// of its `await`s is written in the part where that `await` resumed.
import { NONE, type StackTable, type Stream } from '../../profile/model';
import { seriesOf } from '../../profile/threads';
import { resumptionsOf, stacksOfWaits } from './wait-sites';

/** A call that refers to an `await` which its own part does not hold. */
export interface UnplacedCall {
  /** The call's waits are `waits` rows of the part's wait table, starting at this row. */
  readonly firstWait: number;
  readonly waits: number;
  /** Its first row in the part's table of resumptions. */
  readonly firstResumption: number;
  /** The triples of `DecodedCall.resumptions`. */
  readonly resumptions: readonly number[];
}

/** What is kept of a part's `await`s until all files are read: a row for each resumption. */
export interface PartAwaits {
  readonly number: Float64Array;
  readonly stack: Int32Array;
  /** The stack that a wait is charged to: `stack`, less Node's own frames at its end. */
  readonly chargedStack: Int32Array;
  readonly unplaced: UnplacedCall[];
}

function placeWaits(parts: readonly (readonly [Stream, PartAwaits])[], stacks: StackTable): void {
  const wanted = new Set<number>();
  for (const { resumptions } of parts.flatMap(([, { unplaced }]) => unplaced))
    for (let at = 0; at < resumptions.length; at += 3) wanted.add(resumptions[at]);
  if (wanted.size === 0) return;

  // `stacksOfWaits` counts stacks from 1.
  const stackIds = new Map<number, number>();
  const charged = new Map<number, number>();
  for (const [, { number, stack, chargedStack }] of parts) {
    number.forEach((one, row) => {
      if (!wanted.has(one) || stack[row] === NONE) return;
      stackIds.set(one, stack[row] + 1);
      charged.set(stack[row] + 1, chargedStack[row]);
    });
  }
  const parentOf = (id: number) => stacks.parent[id - 1] + 1;
  for (const [{ tracked }, { unplaced }] of parts) {
    for (const { firstWait, waits, firstResumption, resumptions } of unplaced) {
      const table = tracked?.resumptions;
      for (let at = 0; table && at < resumptions.length; at += 3) {
        const id = stackIds.get(resumptions[at]);
        if (id === undefined) continue;
        table.stack[firstResumption + at / 3] = id - 1;
        table.frame[firstResumption + at / 3] = stacks.frame[id - 1];
      }
      const ids = stacksOfWaits(waits, resumptionsOf(resumptions, stackIds), parentOf);
      tracked?.waits.stack.set(
        ids.map((id) => charged.get(id) ?? NONE),
        firstWait,
      );
    }
  }
}

/**
 * Sets, in place, the stacks of waits and of resumptions whose `await` is in another part of their series.
 * All stacks are rows of the merged model.
 */
export function joinWaits(awaitsOf: ReadonlyMap<Stream, PartAwaits>, stacks: StackTable): void {
  for (const parts of seriesOf([...awaitsOf.keys()]))
    placeWaits(
      parts.map((part) => [part, awaitsOf.get(part)!]),
      stacks,
    );
}
