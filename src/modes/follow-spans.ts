import type { SamplingOptions } from '../sampling/options';
import { asOwnTime } from '../sampling/own-time';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
const threadSpans = () => require('../traces/thread-spans') as typeof import('../traces/thread-spans');

/** Call it once the thread records or stands by. */
export function followSpansIfAsked({ traces }: SamplingOptions): void {
  if (traces) asOwnTime(() => threadSpans().followSpans());
}
