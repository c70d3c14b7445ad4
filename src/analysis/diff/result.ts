// The result of a diff, as the API returns it and as --json prints it.
import type { MemoryMetric } from '../../profile/memory';
import type { Clock, Notice } from '../../profile/model';

interface Ratio {
  /** After over before. Null where there was nothing before. */
  ratio: number | null;
  /** At 95% for this ratio alone, or at 97.5% for the total. Null stands for no limit. */
  ratioInterval: [low: number, high: number | null];
  /** Two-sided, and corrected for the number of tests in the diff. */
  pValue: number;
}

export interface Change extends Ratio {
  /** Time per unit of work. */
  beforeMs: number;
  afterMs: number;
  /** Null if the difference is within noise, which does not show that there is none. What fails a gate is 'slower'. */
  change: 'slower' | 'faster' | null;
}

export interface ByteChange extends Ratio {
  /** Bytes per unit of work. */
  beforeBytes: number;
  afterBytes: number;
  /** Null as for time. */
  change: 'more' | 'less' | null;
}

export type AnyChange = Change | ByteChange;

/** In milliseconds or in bytes. */
export function amountsOf(change: AnyChange): { before: number; after: number } {
  return 'beforeBytes' in change
    ? { before: change.beforeBytes, after: change.afterBytes }
    : { before: change.beforeMs, after: change.afterMs };
}

/** By how much it changed, in either direction. */
export function sizeOfChange(change: AnyChange): number {
  const { before, after } = amountsOf(change);
  return Math.abs(after - before);
}

/** What a rise and a fall are called. */
export function directionsOf(metric: MemoryMetric | undefined) {
  return metric ? ({ up: 'more', down: 'less' } as const) : ({ up: 'slower', down: 'faster' } as const);
}

export interface SitePosition {
  file: string;
  line: number;
  column: number | null;
  function: string;
}

export type SiteChange<Of extends AnyChange = Change> = Of & {
  /** Null on a side where the site was not found. */
  before: SitePosition | null;
  after: SitePosition | null;
  /** The call's source text, if the profiles hold it. */
  readonly text: string | null;
};

/** A site at which a change begins. */
export type ChangeCause<Of extends AnyChange = Change> = SiteChange<Of> & {
  /**
   * The sites above it that have nearly the same samples, outermost first. For a site outside the program's own code,
   * the first is the program's call that leads to it, if there is one.
   */
  callers: SitePosition[];
};

export interface DiffSide {
  runs: number;
  /** Summed over the runs. For bytes, a sample stands for one gap of them. */
  samples: number;
  /** The work done, summed over the runs. */
  units: number;
  /** The share of the runs' busy time that went on waiting for a CPU. No time includes that. */
  waitingForCpuFraction: number;
  /** The folder of this side's copy of the project. Absent unless the sides ran from two copies. */
  checkout?: string;
}

/** It is 'cannot-tell' if the sides did unknown amounts of work. */
export type Verdict<Of extends AnyChange = Change> =
  NonNullable<Of['change']> | 'no-clear-change' | 'cannot-tell';

export interface DiffOf<Of extends AnyChange> {
  /** Of the total. */
  verdict: Verdict<Of>;
  /** What times or bytes are per. It is 'unit' if the work was given or counted, or else 'second' for rotating recordings. */
  unit: 'run' | 'iteration' | 'second' | 'unit';
  /** What a unit is, if the recordings counted them. */
  counted: 'request' | 'call' | null;
  /** The tracked names whose calls were counted. */
  countedNames: string[];
  /** Absent for time. */
  metric?: MemoryMetric;
  /** Absent for bytes. */
  clock?: Clock;
  /** False with one run on either side. Then the noise between runs is assumed, and not measured. */
  runNoiseKnown: boolean;
  /** Whether any run was sampled at a fixed period, or in a sandbox. */
  approximate: boolean;
  before: DiffSide;
  after: DiffSide;
  /** The change of all busy time, or of all bytes. */
  total: Of;
  /** Garbage collection, which is part of the total and of no site. Absent for bytes. */
  collections?: Change;
  /** The changes that explain the verdict, each call chain once. Largest change first. */
  causes: ChangeCause<Of>[];
  /** Every site that was tested, in the same order. */
  sites: SiteChange<Of>[];
  /**
   * The codes are those of a report, or `no-work-count`, `fixed-time`, `requests-not-counted`, `estimated-requests`,
   * `request-mix`, `call-count`, `uneven-range`, `one-run`, `not-interleaved`, `one-process`, `mixed-recordings`,
   * `unknown-period` or `no-sources`.
   */
  notices: Notice[];
  /** Present if a gate was asked for. */
  gate?: Gate<Of>;
}

export interface Diff extends DiffOf<Change> {
  clock: Clock;
  collections: Change;
}

export interface MemoryDiff extends DiffOf<ByteChange> {
  metric: MemoryMetric;
}

export type AnyDiff = DiffOf<AnyChange>;

export interface Gate<Of extends AnyChange = Change> {
  passed: boolean;
  /** The slowdown or growth that is allowed, as a fraction. */
  margin: number;
  /** Whether sites were held to the margin even if the total is faster. */
  everySite: boolean;
  /** Whether the total is past the margin. */
  totalFailed: boolean;
  /** The causes of whatever is past the margin. */
  regressions: ChangeCause<Of>[];
  /** The sites that were held to the margin, the highest upper bound first. */
  sites: SiteChange<Of>[];
}
