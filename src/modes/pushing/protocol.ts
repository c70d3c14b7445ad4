// What the root of a run and its uploader tell each other, one line at a time.
import type { Destination, PushSettings } from './settings';

export interface PushedRun {
  readonly folder: string;
  /** The run's name, as the descriptions of its streams give it. */
  readonly run: string;
  /** Set if the folder is only a queue. A file is then deleted once the server has taken it or called it invalid. */
  readonly isTemporary: boolean;
}

export interface UploaderSetup extends PushedRun, Pick<PushSettings, 'service' | 'labels'> {
  readonly destination: Destination;
  /** The sentences that say where unsent files are, and how to send them. */
  readonly advice: string;
  /** Set if the root is a container's first process. The kernel then kills the uploader when the root ends. */
  readonly endsWithRoot: boolean;
}

/** One line of JSON on the uploader's stdin. When stdin closes, the root has ended. */
export type Instruction =
  | { readonly kind: 'start'; readonly setup: UploaderSetup }
  /** The run has ended, and the program runs on. */
  | { readonly kind: 'stop' }
  /** The root is exiting, and waits until `deadline` on the shared clock. */
  | { readonly kind: 'exit'; readonly deadline: number };

/**
 * The uploader's answer to `stop` or `exit`: all is sent, or it has said what is not. Any other line on its stdout
 * is a message for the user.
 */
export const FINISHED = 'finished';

// Saved at load, since the program's tests may replace the clock later.
const { hrtime } = process;

/** Monotonic, and the same in every process. */
export function sharedClockMillis(): number {
  const [seconds, nanos] = hrtime();
  return 1000 * seconds + nanos / 1e6;
}
