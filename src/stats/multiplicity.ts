// Corrections for running many tests at once. Each returns adjusted p-values in the order given, and a test is
// significant if its adjusted value is at or below the level.

function ascending(pValues: readonly number[]): number[] {
  return [...pValues.keys()].sort((a, b) => pValues[a] - pValues[b]);
}

/** Bounds the chance of any false rejection. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let most = 0;
  for (const [rank, test] of ascending(pValues).entries()) {
    most = Math.max(most, (pValues.length - rank) * pValues[test]);
    adjusted[test] = Math.min(1, most);
  }
  return adjusted;
}

/**
 * Bounds the chance of any false rejection too. Each test gets a share of the level in proportion to its weight, so a
 * crowd of light tests hardly weakens the heavy ones.
 */
export function weightedBonferroni(pValues: readonly number[], weights: readonly number[]): number[] {
  const all = weights.reduce((sum, weight) => sum + weight, 0);
  return pValues.map((pValue, test) => (weights[test] > 0 ? Math.min(1, (pValue * all) / weights[test]) : 1));
}
