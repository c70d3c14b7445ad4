import type { GroupBy } from '../analysis/shares/grouping';
import type { SampleChoice } from '../analysis/shares/selection';
import type { TreeOptions } from '../analysis/views/trees';
import type { Sort } from '../analysis/views/views';

export interface ReportOptions extends SampleChoice {
  readonly split?: 'thread' | 'process';
  /** How many findings, rows or sites to give. */
  readonly top?: number;
  /** Whether Node's own frames can be findings, and get rows. */
  readonly nodeFrames?: boolean;
  readonly by?: GroupBy;
  /** Asks for a table of one key's values, or of every key's. */
  readonly byLabel?: { readonly key?: string };
  readonly sort?: Sort;
  readonly parents?: number;
  readonly callers?: string;
  readonly callees?: string;
  readonly tree?: TreeOptions['direction'];
  /** The smallest share that a tree shows, as a fraction. */
  readonly min?: number;
}

/** Whether the options ask for a table of self and total shares. */
export function wantsTable({ by, sort, parents, callers, callees, tree }: ReportOptions): boolean {
  return (by ?? sort ?? parents) !== undefined && (callers ?? callees ?? tree) === undefined;
}
