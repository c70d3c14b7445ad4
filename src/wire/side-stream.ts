// A side stream holds no samples. It holds call counts, or the status of `--track` targets, for the sampled streams.
import { StreamWriter } from './stream-writer';

/** What became of a `--track` target. For the whole run, a reader takes the highest status that any thread wrote. */
export const TargetStatus = { asked: 0, noSuchFunction: 1, refused: 2, tracked: 3 } as const;
export type TargetStatus = (typeof TargetStatus)[keyof typeof TargetStatus];

interface SideDescription {
  readonly holds: 'counts' | 'targets';
  /** The `run`s whose samples the counts belong to. Without this, they belong to the samples of their own thread. */
  readonly countsFor?: readonly string[];
}

/** `description` is the JSON that a sampled stream of this thread would have. */
export function sideStreamWriter(description: string, side: SideDescription, id?: Uint8Array): StreamWriter {
  return new StreamWriter(JSON.stringify({ ...(JSON.parse(description) as object), ...side }), id);
}
