import { expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { linkedProject } from '../support/folders';
import { platformHasAddon } from '../support/paths';

const RUNS = 200;
/** Intervals that hold 95% of the time fall below this, for any of the three sites, less than once in a billion. */
const LEAST_COVERED = 165;

// A string of one-byte characters takes 16 bytes and its length. The sizes of the buffers are far apart, so that their
// samples have unequal weights.
const PROGRAM = `
  const { startSampling } = require('profiler');
  const text = Buffer.alloc(1008, 'a');
  const truths = { small: 8000 * 1024, mixed: 4 * (100 * 5000 + 10 * 100_000 + 1_000_000), large: 3 * 4_000_000 };
  let kept;
  function small() { for (let count = 0; count < 8000; count++) kept = text.latin1Slice(); }
  function mixed() {
    for (let count = 0; count < 444; count++) kept = new ArrayBuffer(count < 400 ? 5000 : count < 440 ? 100_000 : 1_000_000);
  }
  function large() { for (let count = 0; count < 3; count++) kept = new ArrayBuffer(4_000_000); }
  const results = { small: [], mixed: [], large: [] };
  // The objects that stand for the buffers are on the heap, and count too.
  truths.mixed += 444 * 96;
  truths.large += 3 * 96;
  for (let run = 0; run < ${RUNS}; run++) {
    const sampler = startSampling({ memory: true, rate: 1, sources: false });
    small(), mixed(), large();
    const sites = sampler.stop().callSites({ metric: 'allocated' });
    for (const name in results) {
      const { bytes, bytesInterval } = sites.find((site) => site.function === name);
      results[name].push([bytes, ...bytesInterval].map((value) => value / truths[name]));
    }
  }
  console.log(JSON.stringify(results));`;

test.runIf(platformHasAddon)(
  '95% intervals hold the true bytes, and are narrow where objects are large',
  async () => {
    const { stdout } = await succeeded(runNode(['app.js'], { cwd: linkedProject({ 'app.js': PROGRAM }) }));
    const results = JSON.parse(stdout) as Record<string, [bytes: number, low: number, high: number][]>;
    for (const [name, runs] of Object.entries(results)) {
      const covered = runs.filter(([, low, high]) => low <= 1 && high >= 1).length;
      expect(covered, name).toBeGreaterThanOrEqual(LEAST_COVERED);
      // The mean's standard error is under 1.3%, so this is over 6 of them.
      expect(Math.abs(runs.reduce((sum, [bytes]) => sum + bytes, 0) / RUNS - 1), name).toBeLessThan(0.08);
    }
    // Samples of equal weight would give a width of over half.
    const widths = results.large.map(([, low, high]) => high - low).sort((a, b) => a - b);
    expect(widths[RUNS / 2]).toBeLessThan(0.15);
  },
);
