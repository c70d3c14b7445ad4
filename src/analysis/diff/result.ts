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
  /** Two-sided. A site's is corrected for the number of sites. */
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
  /** The sites above it that have nearly the same samples, outermost first. */
  callers: SitePosition[];
}

export interface DiffSide {
  runs: number;
  /** Both summed over the runs. */
  samples: number;
  units: number;
}

export interface Diff {
  /** What times are per. It is 'unit' if the work was given or counted, or else 'second' for rotating recordings. */
  unit: 'run' | 'iteration' | 'second' | 'unit';
  /** What a unit is, if the recordings counted them. */
  counted: 'request' | null;
  clock: Clock;
  /** False with one run on either side. Then a change is only a difference between these runs. */
  runNoiseKnown: boolean;
  approximate: boolean;
  before: DiffSide;
  after: DiffSide;
  total: Change;
  /** Largest change in time first. */
  causes: ChangeCause[];
  /** Every site that was tested, in the same order. */
  sites: SiteChange[];
  notices: Notice[];
}

export interface Gate {
  passed: boolean;
  /** The slowdown that is allowed, as a fraction. */
  margin: number;
  /** Whether the total is past the margin. */
  totalFailed: boolean;
  /** The causes of whatever is past the margin. */
  regressions: ChangeCause[];
  /** The sites that were held to the margin, the highest upper bound first. */
  sites: SiteChange[];
}

export interface GatedDiff extends Diff {
  gate: Gate;
}
