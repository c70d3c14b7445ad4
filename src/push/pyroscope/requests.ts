// Cuts one part into requests that stay inside Pyroscope's default limits.
import { isCounted } from '../../analysis/select/tally';
import { Exported } from '../../formats/export/exported';
import { encodePprof } from '../../formats/export/pprof';
import type { ProfileData } from '../../profile/model';
import { interned } from '../../wire/v8-stacks';
import type { Pieces, PushRequest, Sender, SentRows } from '../backend';
import { Entries, type NamedFrame } from './entries';
import type { LabelPairs } from './names';
import { allocatedPieces, CLOCKS, inUsePieces, type Piece, timePieces } from './pieces';

/** What has not been sent of a profile's only stream. */
export class PyroscopePieces implements Pieces {
  readonly requestsPerPiece = CLOCKS.length;
  readonly #seriesLabels: LabelPairs;
  readonly #named: Entries;
  readonly #pieces: readonly Piece[];

  constructor(
    private readonly data: ProfileData,
    private readonly sender: Sender,
    sent: SentRows,
  ) {
    const [stream] = data.streams;
    // Pyroscope keeps only one of the profiles that have the same labels and start in the same millisecond. All threads
    // rotate at the same moment, so each needs a label of its own.
    const thread = stream.threadId > 0 && { thread: String(stream.threadId) };
    const host = stream.host && { hostname: stream.host.replace(/[^\w.-]/g, '_').slice(0, 255) };
    this.#seriesLabels = Object.entries({ ...host, ...sender.labels, pid: String(stream.pid), ...thread });
    const exported = new Exported(data, 'wall', (one, row) => isCounted(one, row, 'wall'));
    this.#named = new Entries(exported, this.#seriesLabels);
    this.#pieces = [
      ...timePieces(this.#named, sent.rows),
      ...allocatedPieces(this.#named, sent.allocations),
      // A part that has grown since it was sent must not say again what is in use, as Pyroscope would add the two.
      ...(sent.allocations === 0 ? inUsePieces(this.#named) : []),
    ];
  }

  get count(): number {
    return this.#pieces.length;
  }

  samplesIn(piece: number): number {
    return this.#pieces[piece].samples;
  }

  request(piece: number, index: number, unixMillis: number): PushRequest | undefined {
    const profile = this.#pieces[piece].profiles.at(index);
    if (!profile?.entries.length) return undefined;
    const { durationMicros } = this.data.streams[0];
    // A request holds only the frames that its own samples use.
    const frameIndexes = new Map<NamedFrame, number>();
    const samples = profile.entries.map((entry) => ({
      frames: this.#named
        .framesOf(entry)
        .map((frame) => interned(frameIndexes, frame, () => frameIndexes.size)),
      values: entry.values,
      labels: this.#named.labelsOf(entry),
    }));
    const frames = [...frameIndexes.keys()];
    const body = encodePprof({ ...profile, frames, samples, startMicros: 1000 * unixMillis, durationMicros });
    const query = {
      name: `${this.sender.service}{${this.#seriesLabels.map((pair) => pair.join('=')).join(',')}}`,
      from: String(Math.floor(unixMillis / 1000)),
      until: String(Math.ceil((unixMillis + durationMicros / 1000) / 1000)),
      format: 'pprof',
      spyName: 'nodespy',
    };
    return { query, body };
  }
}
