// The hits that would go if some calls were removed. Collections make that more than a count of their samples.

/** What some calls have of the cost of collections, in hits. The three in the middle include V8's helpers. */
export interface SavingTerms {
  /** Collecting on V8's helper threads that is owed to them. */
  helpers: number;
  /** What their surviving objects cost. It rests on the model. */
  modelled: number;
  /** The part of that for objects that survived just once. With half as many scavenges, half as many would. */
  brief: number;
  /**
   * The part that fewer scavenges may or may not spare. Some old objects might have died young. And where nearly all
   * survives, V8 has objects born old, which saves copying them.
   */
  avoidable: number;
  /** The scavenges that their allocations bring on, whoever the cost of those is owed to. */
  pace: number;
}

export const TERMS = ['helpers', 'modelled', 'brief', 'avoidable', 'pace'] as const;

/** What the collections' model says of one stack. All are in hits. */
export interface Charge extends SavingTerms {
  /** Samples of the thread that come to this stack. */
  arrived: number;
  /** Samples of the thread that leave it. */
  left: number;
}

export const noCharge = (): Charge => ({
  arrived: 0,
  left: 0,
  helpers: 0,
  modelled: 0,
  brief: 0,
  avoidable: 0,
  pace: 0,
});

/** A charge on a stack. The stack NONE has what is owed to no known call. */
export interface StackCharge extends Charge {
  readonly stack: number;
  /** For samples that arrive: the frame of their kind of collection. Otherwise NONE. */
  readonly leaf: number;
}

export interface Saving {
  readonly hits: number;
  /** How many fewer and how many more it may be, apart from the luck of sampling. */
  readonly fewer: number;
  readonly more: number;
}

export interface SavingModel {
  readonly byStack: readonly StackCharge[];
  /** The sum over all stacks. */
  readonly whole: Charge;
  /** What goes with these subtrees of the charged selection's tree, which hold `hits`. */
  savingAt(hits: number, tops: ArrayLike<number>): Saving;
  /** What goes with the `hits` that end at these nodes of the tree from before any were charged. */
  savingAtEnds(hits: number, ends: ArrayLike<number>): Saving;
}

/** How far the model of collections may be off. */
const MODEL_ERROR = 0.15;

/** `hits` are the samples of the calls, once those in collections have been moved. */
export function savingOf(hits: number, part: SavingTerms, whole: SavingTerms): Saving {
  const fewerScavenges = whole.pace > 0 ? part.pace / whole.pace : 0;
  const spared = fewerScavenges * (whole.brief - part.brief);
  const modelled = part.modelled + spared;
  return {
    hits: hits + part.helpers + spared,
    fewer: MODEL_ERROR * modelled,
    more:
      Math.max(0, Math.min(MODEL_ERROR * modelled, whole.modelled - modelled)) +
      fewerScavenges * (whole.avoidable - part.avoidable),
  };
}
