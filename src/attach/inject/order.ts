// What the command asks of the process that injects, and what that process answers.
import type { Refusal } from './refusals';

/** What every thread of the target needs to enter standby. */
export interface EngineOrder {
  readonly addonPath: string;
  /** A stream's description, without what only the target knows. */
  readonly description: object;
  readonly mayKeepSources: boolean;
  /** False for a process that stands by already, and is visited for its workers or for `ignoresParent`. */
  readonly entersStandby: boolean;
  /** Set for a cluster's worker whose primary is to be signalled next. */
  readonly ignoresParent: boolean;
}

export interface Order {
  readonly pid: number;
  /** Tells the process from a later one with the same id. */
  readonly startTick: number;
  readonly nodeVersion: string;
  readonly engine: EngineOrder;
  /** The children that will ignore the SIGUSR1 which this process passes on to its cluster's workers. */
  readonly shieldedChildren: readonly number[];
  /** Whether to signal a process whose memory we may not read. */
  readonly mayBeUnchecked: boolean;
}

export interface Outcome {
  /** Why the process does not stand by, or not all of it. */
  readonly refusal?: Refusal;
  /** The part of the refusal's message that is particular to this case. */
  readonly detail?: string;
  /** Whether the process will ignore its parent's next SIGUSR1. */
  readonly isShielded?: boolean;
}

/** Ends an injection early, before or after the signal. */
export class Refused extends Error {
  constructor(
    readonly refusal: Refusal,
    readonly detail?: string,
  ) {
    super(refusal);
  }
}
