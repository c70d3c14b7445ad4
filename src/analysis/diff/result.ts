// The result of a diff, as the API returns it and as --json prints it. docs/comparing.md describes each key.
import type { Clock, Notice } from '../../profile/model';

export interface Change {
  /** Time per unit of work. */
  beforeMs: number;
  afterMs: number;
  /** After over before. Null where there was no time before. */
  ratio: number | null;
  /** At 95%, for this ratio alone. Null stands for no limit. */
  ratioInterval: [low: number, high: number | null];
  /** Two-sided, and corrected for the number of tests in the diff. */
  pValue: number;
  /** Null if the difference is within noise, which does not show that there is none. */
  change: 'slower' | 'faster' | null;
}

export interface SitePosition {
  file: string;
  line: number;
  column: number | null;
  function: string;
}

export interface SiteChange extends Change {
  /** Null on a side where the site was not found. */
  before: SitePosition | null;
  after: SitePosition | null;
  /** The call's source text, if the profiles hold it. */
  readonly text: string | null;
}

/** A site at which a change begins. */
export interface ChangeCause extends SiteChange {
  /**
   * The sites above it that have nearly the same samples, outermost first. For a site outside the program's own code,
   * the first is the program's call that leads to it, if there is one.
   */
  callers: SitePosition[];
}

export interface DiffSide {
  runs: number;
  /** Both summed over the runs. */
  samples: number;
  units: number;
  /** The share of the runs' busy time that went on waiting for a CPU. No time includes that. */
  waitingForCpuFraction: number;
}

/** It is 'cannot-tell' if the sides did unknown amounts of work. */
export type Verdict = 'faster' | 'slower' | 'no-clear-change' | 'cannot-tell';

export interface Diff {
  /** Of the total. */
  verdict: Verdict;
  /** What times are per. It is 'unit' if the work was given or counted, or else 'second' for rotating recordings. */
  unit: 'run' | 'iteration' | 'second' | 'unit';
  /** What a unit is, if the recordings counted them. */
  counted: 'request' | 'call' | null;
  /** The tracked names whose calls were counted. */
  countedNames: string[];
  clock: Clock;
  /** False with one run on either side. Then the noise between runs is assumed, and not measured. */
  runNoiseKnown: boolean;
  approximate: boolean;
  before: DiffSide;
  after: DiffSide;
  total: Change;
  /** Garbage collection, which is part of the total and of no site. */
  collections: Change;
  /** The changes that explain the verdict, each call chain once. Largest change in time first. */
  causes: ChangeCause[];
  /** Every site that was tested, in the same order. */
  sites: SiteChange[];
  notices: Notice[];
  /** Present if a gate was asked for. */
  gate?: Gate;
}

export interface Gate {
  passed: boolean;
  /** The slowdown that is allowed, as a fraction. */
  margin: number;
  /** Whether sites were held to the margin even if the total is faster. */
  everySite: boolean;
  /** Whether the total is past the margin. */
  totalFailed: boolean;
  /** The causes of whatever is past the margin. */
  regressions: ChangeCause[];
  /** The sites that were held to the margin, the highest upper bound first. */
  sites: SiteChange[];
}
