// Sampling for a set time.
import { clearTimeout, setTimeout } from 'node:timers';
import { millisIn } from '../base/durations';

/** When a capture that begins now must end, in Unix milliseconds. Undefined without a limit. */
export function deadlineOf(limit: string | undefined): number | undefined {
  return limit === undefined ? undefined : Date.now() + millisIn(limit);
}

/** Does not keep the process alive. Returns the function that cancels it. */
export function atDeadline(deadline: number | undefined, finish: () => void): () => void {
  const timer =
    deadline === undefined ? undefined : setTimeout(finish, Math.max(0, deadline - Date.now())).unref();
  return () => clearTimeout(timer);
}

export function timeIsUp(limit: string | undefined, path: string): string {
  return `Sampled for ${limit}, into ${path}. The program runs on, and the report comes when it ends.`;
}
