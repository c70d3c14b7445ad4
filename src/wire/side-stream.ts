// Streams that hold no samples, and say something about those that do.
import { StreamWriter } from './stream-writer';

/** In rising order: the run's verdict on a target is the highest that any thread reached. */
export const TargetStatus = { asked: 0, noSuchFunction: 1, refused: 2, tracked: 3 } as const;
export type TargetStatus = (typeof TargetStatus)[keyof typeof TargetStatus];

interface SideDescription {
  readonly holds: 'counts' | 'targets';
  /** The `run`s whose samples the counts go with. Without it, they go with their own thread's. */
  readonly countsFor?: readonly string[];
}

/** `description` is the JSON that a sampled stream of this thread would have. */
export function sideStreamWriter(description: string, side: SideDescription, id?: Uint8Array): StreamWriter {
  return new StreamWriter(JSON.stringify({ ...(JSON.parse(description) as object), ...side }), id);
}
