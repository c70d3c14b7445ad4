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

/** Bounds the expected share of rejections that are false. */
export function benjaminiHochberg(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  const order = ascending(pValues);
  let least = 1;
  for (let rank = order.length; rank >= 1; rank--) {
    const test = order[rank - 1];
    adjusted[test] = least = Math.min(least, (pValues[test] * order.length) / rank);
  }
  return adjusted;
}
