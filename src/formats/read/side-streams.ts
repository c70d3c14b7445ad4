import * as v from 'valibot';
import type { CountGroup } from '../../profile/counts';
import type { Notice, Stream } from '../../profile/model';
import { RecordType } from '../../profile/records';
import { TargetStatus } from '../../wire/side-stream';
import { checkMergedCount, damaged } from '../refusals';
import { type CountStream, groupCounts } from './counts';
import { parseDescription } from './description';
import type { FramePool } from './frame-pool';
import type { DecodedStream } from './stream-decoder';

const SideFields = v.object({
  holds: v.optional(v.string()),
  countsFor: v.optional(v.pipe(v.array(v.string()), v.nonEmpty())),
});

/**
 * Collects the side streams, which hold call counts or targets. They have no samples, and are not threads of the
 * profile.
 */
export class SideStreams {
  readonly #counted = new Map<string, CountStream>();
  readonly #targets = new Map<string, { status: number; reason: string }>();

  constructor(private readonly pool: FramePool) {}

  get hasCounts(): boolean {
    return this.#counted.size > 0;
  }

  /** Takes a side stream. Returns false, and does nothing, for a sampled stream. */
  take(decoded: DecodedStream): boolean {
    if (!decoded.description.includes('"holds"')) return false;
    const description = parseDescription(decoded.description, decoded.input);
    const side = v.safeParse(SideFields, JSON.parse(decoded.description));
    if (!side.success) throw damaged(decoded.input, 'a stream does not say clearly what it holds');
    const { holds, countsFor } = side.output;
    if (holds === 'targets') this.#readTargets(decoded);
    if (holds === 'counts') this.#keepFullest({ ...description, countsFor, decoded });
    return holds !== undefined;
  }

  /** Call this before the frame pool is finished, because it adds the functions that were called but never sampled. */
  finish(streams: readonly Stream[]): { counts?: CountGroup[]; notices: Notice[] } {
    const notices = [...this.#targets]
      .filter(([, { status }]) => status < TargetStatus.tracked)
      .map(([target, { reason }]) => ({ code: 'target', message: `${target} was not tracked: ${reason}` }));
    if (this.#counted.size === 0) return { notices };
    return { counts: groupCounts([...this.#counted.values()], streams, this.pool), notices };
  }

  /** Of two copies of a stream, keeps the one that ends later. A copy with an end beats one without. */
  #keepFullest(stream: CountStream): void {
    const { id, input, endMicros } = stream.decoded;
    if ((endMicros ?? -1) > (this.#counted.get(id)?.decoded.endMicros ?? -2)) this.#counted.set(id, stream);
    checkMergedCount(input, 'streams', this.#counted.size);
  }

  #readTargets({ sideRecords }: DecodedStream): void {
    for (const { type, body } of sideRecords) {
      if (type !== RecordType.target) continue;
      const [target, status, reason] = [body.text(), body.uint(), body.text()];
      if (status > (this.#targets.get(target)?.status ?? -1)) this.#targets.set(target, { status, reason });
    }
  }
}
