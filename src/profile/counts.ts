// What call counts add to the model.

/**
 * Some sampled threads with their call counts. The calls were counted in those threads, or in the matching threads of
 * a second run.
 */
export interface CountGroup {
  /**
   * The streams that were sampled. `instants` is the sum of a stream's weights as it was read, so a lower sum shows
   * that a filter was applied.
   */
  readonly timed: readonly { readonly id: string; readonly instants: number }[];
  /** How many runs the samples come from. The calls always come from one. */
  readonly runs: number;
  readonly isFromSecondRun: boolean;
  /** Why there are no counts, as a sentence. Null if there are. */
  readonly failure: string | null;
  /** By row of `functions`. NaN where V8's count is known to be wrong. */
  readonly calls: ReadonlyMap<number, number>;
}
