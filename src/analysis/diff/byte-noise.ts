// Tests a ratio against all that moves bytes between runs of unchanged code: sampling, the load, and the JIT, whose
// optimized code makes fewer objects. The machine's speed and its other work move no bytes.
import { LEVEL } from '../../stats/gate';
import { allowingFor, type Counts, ratioAcrossRuns, type RatioTest } from '../../stats/ratio';
import type { Interval } from '../../stats/share';
import { amountPerUnit } from './matched-sites';
import {
  type Design,
  loadFactors,
  type Noise,
  type Part,
  TOTAL_SHARE_OF_LEVEL,
  totalCountsOf,
} from './noise';
import type { Run } from './run';
import { mapSides, type Sides } from './runs';

// Both are standard deviations of a logarithm. They allow for how early, and with what inlined, code was optimized.
/** Of the total of one run. */
const TOTAL_LUCK = 0.03;
/** Of a site's bytes in one run. */
const SITE_LUCK = 0.08;

export class ByteNoise implements Noise {
  readonly #whole: Sides<Counts>;

  constructor(
    runs: Sides<readonly Run[]>,
    readonly design: Design,
    private readonly uncountedRatios: Interval,
  ) {
    this.#whole = totalCountsOf(runs);
  }

  testTotal(uncountedShare: number): { amounts: Sides<number>; test: RatioTest } {
    return {
      amounts: mapSides(this.#whole, amountPerUnit),
      test: this.#test(this.#whole, TOTAL_LUCK, uncountedShare, LEVEL * TOTAL_SHARE_OF_LEVEL),
    };
  }

  testPart({ counts, uncountedShare }: Part): RatioTest {
    return this.#test(counts, SITE_LUCK, uncountedShare, LEVEL);
  }

  /** A hit of bytes varies at most as a count does, and less for large objects. So the test for counts is safe. */
  #test({ before, after }: Sides<Counts>, luck: number, uncountedShare: number, alpha: number): RatioTest {
    const allowance = {
      perRun: luck ** 2,
      // A gate must hold its level even where the runs vary more than is assumed.
      onlyWidens: this.design === 'interleaved',
      // The runs of one process share one compilation, so its luck does not average out.
      perComparison: this.design === 'one-process' ? 2 * luck ** 2 : 0,
    };
    const test = ratioAcrossRuns(before, after, allowance, alpha);
    return allowingFor(test, loadFactors(this.uncountedRatios, uncountedShare));
  }
}
