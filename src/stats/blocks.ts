// Samples that are taken at a fixed period are not independent, so their intervals must be widened. The amount is
// estimated from how much a share varies between consecutive blocks of a run.

export const BLOCKS = 20;
/** With fewer samples, blocks are too small to tell anything. */
const FEWEST_SAMPLES = 200;
/** Student's t for 19 degrees of freedom over the normal quantile, at 95%: the variance is itself an estimate. */
const T_OVER_Z = 2.093024 / 1.959964;

function inflation(share: number, sumOfSquares: number, samples: number): number {
  if (samples < FEWEST_SAMPLES || share <= 0 || share >= 1) return 1;
  const variance = (sumOfSquares - BLOCKS * share ** 2) / (BLOCKS - 1);
  return Math.max(1, ((variance / BLOCKS) * T_OVER_Z ** 2) / ((share * (1 - share)) / samples));
}

/** How many samples are worth one independent sample, from the hits in each of 20 equal, consecutive blocks. */
export function blockInflation(hitsByBlock: readonly number[], samples: number): number {
  const shares = hitsByBlock.map((hits) => (hits * BLOCKS) / samples);
  const share = shares.reduce((sum, one) => sum + one, 0) / BLOCKS;
  const sumOfSquares = shares.reduce((sum, one) => sum + one ** 2, 0);
  return inflation(share, sumOfSquares, samples);
}

/** The most that `blockInflation` gives for any order of the samples, which is when all hits come first. */
export function worstInflation(hits: number, samples: number): number {
  const filled = (hits * BLOCKS) / samples;
  return inflation(hits / samples, Math.floor(filled) + (filled % 1) ** 2, samples);
}
