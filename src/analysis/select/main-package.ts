import { groupBy } from '../../base/sums';
import type { FunctionInfo } from '../../profile/model';
import { packageOf } from './code-owner';

/** A package can count as the program only if this many of its hottest functions hold under half of its hits. */
const HOTTEST_FUNCTIONS = 20;

export interface MainPackage {
  readonly name: string;
  readonly hits: number;
}

/**
 * The package that counts as the program, if any. Like a compiler, it does most of the work, spread over many
 * functions, while the user's code only starts it. `hitsOf` has the hits in which each function is the
 * innermost with a site outside Node.
 */
export function mainPackageAmong(
  functions: readonly FunctionInfo[],
  hitsOf: Float64Array,
  allHits: number,
): MainPackage | null {
  const byPackage = groupBy(hitsOf.keys(), (fn) =>
    hitsOf[fn] > 0 ? packageOf(functions[fn].file ?? '') : null,
  );
  const sum = (some: number[]) => some.reduce((total, fn) => total + hitsOf[fn], 0);
  for (const [name, own] of byPackage) {
    if (name === null) continue;
    const hits = sum(own);
    const hottest = sum(own.sort((a, b) => hitsOf[b] - hitsOf[a]).slice(0, HOTTEST_FUNCTIONS));
    if (hits > allHits / 2 && hottest < hits / 2) return { name, hits };
  }
  return null;
}
