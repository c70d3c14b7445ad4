// Saved at load, since a test's fake timers may replace it later.
const { hrtime } = process;
const firstSecond = hrtime()[0];

/** Milliseconds on the sampler's clock. `performance.now` reads the same clock, but is slower: it checks its `this`. */
export function now(): number {
  const time = hrtime();
  return (time[0] - firstSecond) * 1e3 + time[1] * 1e-6;
}

/** 26 days. */
const LONGEST_NANOS = 2 ** 51;

export function wholeNanos(millis: number): number {
  return Math.min(Math.max(Math.floor(millis * 1e6 + 0.5), 0), LONGEST_NANOS);
}
