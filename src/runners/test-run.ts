import type { TestOutcome } from '../profile/records';

/** One run of a test or of a test file. Times are in milliseconds since the stream began. */
export interface TestRun {
  readonly id: number;
  readonly start: number;
  isOpen: boolean;
  /**
   * Only for a test whose async work is followed. Pairs of start and end: every sample between the two is this
   * test's.
   */
  readonly stretches?: number[];
}

export interface TestEnding {
  readonly outcome: TestOutcome;
  /** By default, 1. It is more if the runner tried or repeated the test within this run. */
  readonly tries?: number;
  /** By default, when `begin` was called. */
  readonly start?: number;
  /** By default, now. */
  readonly end?: number;
}
