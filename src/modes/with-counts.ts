import type { CountRequest } from '../counting/counter';
import type { Recording } from '../sampling/engine';
import { asOwnTime } from '../sampling/own-time';

/** Counts calls for as long as the recording that `start` makes lasts. Without `start`, it only counts. */
export function withCounts(request: CountRequest, start?: () => Recording): Recording {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
  const counting = (require('../counting/counter') as typeof import('../counting/counter')).startCounting(
    request,
  );
  if (!start) return counting;
  try {
    const sampling = start();
    return {
      snapshot: () => Buffer.concat([sampling.snapshot(), counting.snapshot()]),
      stop() {
        let counts, samples;
        try {
          // Counting stops first, since the inspector engine turns V8's counters off as it stops.
          counts = asOwnTime(() => counting.stop());
        } finally {
          samples = sampling.stop();
        }
        return Buffer.concat([samples, counts]);
      },
    };
  } catch (error) {
    counting.stop();
    throw error;
  }
}
