// Moves the samples in collections from the calls that set them off to the calls that they are owed to.
import { PairTable } from '../../base/pair-table';
import { addTo } from '../../base/sums';
import { NONE, type ProfileData, type StackTable } from '../../profile/model';
import { FunctionKind, SampleKind, ThreadState } from '../../profile/records';
import { type Tally, toGrain } from '../select/tally';
import {
  type Charge,
  noCharge,
  type Saving,
  type SavingModel,
  savingOf,
  type SavingTerms,
  type StackCharge,
  TERMS,
} from './saving';
import type { Selection } from './selection';

/** The stack without the builtins and native functions at its end. */
function inJavaScript({ stacks, frames, functions }: ProfileData, stack: number): number {
  const isLeaf = (kind: FunctionKind) => kind !== FunctionKind.javascript && kind < FunctionKind.omitted;
  while (stack !== NONE && isLeaf(functions[frames.function[stacks.frame[stack]]].kind))
    stack = stacks.parent[stack];
  return stack;
}

function concatenated<Column extends Int32Array | Uint8Array | Float64Array>(
  Type: new (length: number) => Column,
  first: ArrayLike<number>,
  second: ArrayLike<number>,
): Column {
  const column = new Type(first.length + second.length);
  column.set(first);
  column.set(second, first.length);
  return column;
}

/** Gives each arrival a stack that ends in its collection. */
function withLeaves(data: ProfileData, charges: readonly StackCharge[]) {
  const added = new PairTable();
  const placed = charges.map((charge) => {
    const caller = charge.leaf === NONE ? NONE : inJavaScript(data, charge.stack);
    if (caller === NONE) return charge;
    return { ...charge, stack: data.stacks.frame.length + added.intern(caller, charge.leaf) };
  });
  const stacks: StackTable = {
    parent: concatenated(Int32Array, data.stacks.parent, added.firsts),
    frame: concatenated(Int32Array, data.stacks.frame, added.seconds),
  };
  return { stacks, placed };
}

/** Every charge gets a row at the end, so that its stack is in the call tree. */
function chargedTally(tally: Tally, charges: readonly StackCharge[]): Tally {
  const [left, had] = [new Map<number, number>(), new Map<number, number>()];
  for (const charge of charges) addTo(left, charge.stack, charge.left);
  tally.kind.forEach((kind, row) => {
    const stack = tally.stack[row];
    if (kind === SampleKind.gc) addTo(had, stack, tally.weight[row]);
  });
  const weight = tally.weight.map((hits, row) => {
    const stack = tally.stack[row];
    const leaves =
      tally.kind[row] === SampleKind.gc && hits > 0 ? (left.get(stack) ?? 0) / had.get(stack)! : 0;
    return toGrain(hits * Math.max(0, 1 - leaves));
  });
  const added = (valueOf: (charge: StackCharge) => number) => charges.map(valueOf);
  return {
    ...tally,
    stack: concatenated(
      Int32Array,
      tally.stack,
      added(({ stack }) => stack),
    ),
    kind: concatenated(
      Uint8Array,
      tally.kind,
      added(() => SampleKind.gc),
    ),
    state: concatenated(
      Uint8Array,
      tally.state,
      added(() => ThreadState.user),
    ),
    weight: concatenated(
      Float64Array,
      weight,
      added(({ arrived }) => toGrain(arrived)),
    ),
  };
}

export class Charges implements SavingModel {
  /** The same samples, with those in collections moved. */
  readonly selection: Selection;
  readonly whole = noCharge();
  readonly byStack: readonly StackCharge[];
  /** For each term, running totals over the nodes of the selection's tree. */
  readonly #totals: Record<keyof SavingTerms, Float64Array>;
  #plainNodes: Int32Array | undefined;

  /** `plain` has each sample where its thread stood. */
  constructor(
    private readonly plain: Selection,
    charges: readonly StackCharge[],
  ) {
    const { stacks, placed } = withLeaves(plain.data, charges);
    this.byStack = placed;
    this.selection = plain.withCharges(
      { ...plain.data, stacks },
      { tally: chargedTally(plain.tally, placed), charges: this },
    );
    for (const charge of placed) addCharge(this.whole, charge);

    const { tree } = this.selection;
    const firstRow = plain.tally.stack.length;
    const runningTotals = (term: keyof SavingTerms) => {
      const totals = new Float64Array(tree.frame.length + 1);
      placed.forEach((charge, index) => {
        const node = tree.nodeOfRow[firstRow + index];
        if (node !== NONE) totals[node + 1] += charge[term];
      });
      for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
      return [term, totals] as const;
    };
    this.#totals = Object.fromEntries(TERMS.map(runningTotals)) as Record<keyof SavingTerms, Float64Array>;
  }

  savingAt(hits: number, tops: ArrayLike<number>): Saving {
    const { end } = this.selection.tree;
    const part = noCharge();
    for (const term of TERMS) {
      const totals = this.#totals[term];
      for (let at = 0; at < tops.length; at++) part[term] += totals[end[tops[at]]] - totals[tops[at]];
    }
    return savingOf(hits, part, this.whole);
  }

  /**
   * The node of the plain tree for each of `byStack`, or NONE. A stack that only allocations had is not in that tree. It
   * goes with its nearest caller that is.
   */
  #findPlainNodes(): Int32Array {
    const { tree, tally } = this.plain;
    const { parent } = this.selection.data.stacks;
    const nodeOfStack = new Int32Array(parent.length).fill(NONE);
    tally.stack.forEach((stack, row) => {
      for (let node = tree.nodeOfRow[row]; node !== NONE && nodeOfStack[stack] === NONE;) {
        nodeOfStack[stack] = node;
        [stack, node] = [parent[stack], tree.parent[node]];
      }
    });
    return Int32Array.from(this.byStack, ({ stack }) => {
      while (stack !== NONE && nodeOfStack[stack] === NONE) stack = parent[stack];
      return stack === NONE ? NONE : nodeOfStack[stack];
    });
  }

  savingAtEnds(hits: number, ends: ArrayLike<number>): Saving {
    const isEnd = new Uint8Array(this.plain.tree.frame.length);
    for (let index = 0; index < ends.length; index++) isEnd[ends[index]] = 1;
    const part = noCharge();
    (this.#plainNodes ??= this.#findPlainNodes()).forEach((node, index) => {
      if (node !== NONE && isEnd[node]) addCharge(part, this.byStack[index]);
    });
    return savingOf(hits + part.arrived - part.left, part, this.whole);
  }
}

/** A charged selection in which the collecting on V8's helpers counts as samples too. Use it only to compare sites. */
export function withHelpersHits(charged: Selection): Selection {
  const { charges, tally, data } = charged;
  if (!charges || charges.whole.helpers === 0) return charged;
  const weight = tally.weight.slice();
  const firstRow = weight.length - charges.byStack.length;
  charges.byStack.forEach(({ helpers }, index) => (weight[firstRow + index] += toGrain(helpers)));
  const samples = weight.reduce((a, b) => a + b);
  return charged.withCharges(data, { tally: { ...tally, weight, samples }, charges });
}

function addCharge(sum: Charge, charge: Charge): void {
  for (const term of [...TERMS, 'arrived', 'left'] as const) sum[term] += charge[term];
}
