// Decides whether the second side is slower, or has more bytes, than a margin allows.
import { FEWEST_GATE_RUNS, LEAST_GATED_SHARE, pastMargin } from '../../stats/gate';
import { type Counts, sum } from '../../stats/ratio';
import type { Comparison, SiteGroup } from './comparison';
import { hitsIn, type MatchedSite } from './matched-sites';
import { Remainder } from './run';
import { cannotCompare } from './units';

export interface GateOptions {
  /** The slowdown, or the growth in bytes, to allow, as a fraction. The default is 0.05. */
  readonly margin?: number;
  /** Whether a site past the margin fails the gate even if the total is faster. By default it does not. */
  readonly everySite?: boolean;
}

export interface Failures {
  readonly totalFailed: boolean;
  /** The sites that were held to the margin, and those of them that are past it. */
  readonly held: readonly MatchedSite[];
  readonly failing: ReadonlySet<MatchedSite>;
}

export const NO_FAILURES: Failures = { totalFailed: false, held: [], failing: new Set() };

/**
 * Counts the samples before the change that hold a site which is gone after it. Sites with too few hits to test do
 * not count, since they may be missing by chance.
 */
function removedCode({ groups, runs }: Comparison): Counts {
  const gone = groups.flatMap(({ members }) => members).filter(({ info }) => !info.after);
  const hits = runs.before.map((run, index) => {
    const remainder = new Remainder(run);
    for (const { sites } of gone) remainder.take(sites.before[index]);
    return remainder.takenSamples;
  });
  return { hits, exposures: runs.before.map((run) => run.exposure) };
}

export function failuresOf(comparison: Comparison, margin: number, holdsSites: boolean): Failures {
  const { runs, groups, total } = comparison;
  if (Math.min(runs.before.length, runs.after.length) < FEWEST_GATE_RUNS)
    throw cannotCompare(`A gate needs at least ${FEWEST_GATE_RUNS} runs a side.`);
  const samples = sum([...runs.before, ...runs.after].map((run) => run.samples));
  const held = groups.filter(({ counts }) => holdsSites && hitsIn(counts) >= LEAST_GATED_SHARE * samples);
  const removed = removedCode(comparison);
  // A renamed or rewritten call looks new. So a new site is a regression only if it costs more than the sites that
  // are gone.
  const testOf = ({ members: [first], counts, test }: SiteGroup) =>
    first.info.before ? test : comparison.testSite(first, { before: removed, after: counts.after });
  const [totalFailed, ...failed] = pastMargin([total.test, ...held.map(testOf)], margin);
  return {
    totalFailed,
    held: held.flatMap(({ members }) => members),
    failing: new Set(held.filter((_, index) => failed[index]).flatMap(({ members }) => members)),
  };
}
