// Cuts one part into requests that stay inside Pyroscope's default limits.
import { isCounted } from '../../analysis/select/tally';
import { PairTable } from '../../base/pair-table';
import { Exported } from '../../formats/export/exported';
import { encodePprof, type PprofFrame } from '../../formats/export/pprof';
import { tagged } from '../../profile/frame-labels';
import { timeAt } from '../../profile/metric';
import { type Clock, NONE, type ProfileData } from '../../profile/model';
import { interned } from '../../wire/v8-stacks';
import type { Pieces, PushRequest, Sender } from '../backend';
import { type LabelPairs, nameFrame, nameLabels } from './names';

/** Pyroscope files a profile under `wall` if any of its types has that name, so each clock needs its own request. */
const CLOCKS = ['wall', 'cpu'] as const;
/** Pyroscope's default limits on the samples in one profile, and on the depth of a stack. */
const MOST_ENTRIES = 16_000;
const DEEPEST_STACK = 1000;
/**
 * The size of a request before gzip. Pyroscope allows 4 MiB, but a request over its rate limiter's burst of 2 MB can
 * never pass.
 */
const MOST_BYTES = 2 ** 20;
/** Upper bounds on what protobuf adds to an entry, a frame of it, a label of it, and a function with its location. */
const BYTES = { entry: 28, frame: 3, label: 12, function: 56 };

/** A distinct stack with a distinct set of labels, and its samples on each clock. */
interface PieceEntry extends Record<Clock, number> {
  readonly stack: number;
  readonly labelSet: number;
}

interface NamedFrame extends PprofFrame {
  /** An upper bound on what it adds to a request. */
  readonly bytes: number;
}

const bytesOf = (...texts: string[]) => texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 3, 0);

/**
 * The busy samples of a profile's only stream, from `firstRow` on. Each piece is sent as one request for each clock.
 */
export class PyroscopePieces implements Pieces {
  readonly requestsPerPiece = CLOCKS.length;
  readonly #exported: Exported;
  readonly #seriesLabels: LabelPairs;
  readonly #entries: PieceEntry[] = [];
  readonly #frames: NamedFrame[] = [];
  readonly #labels: LabelPairs[] = [];
  readonly #omittedStack: number;
  #pieces: PieceEntry[][] | undefined;

  constructor(
    private readonly data: ProfileData,
    private readonly sender: Sender,
    firstRow: number,
  ) {
    const [stream] = data.streams;
    const { weight, labelSet } = stream.samples;
    this.#exported = new Exported(data, 'wall', (_, row) => isCounted(stream, row, 'wall'));
    this.#omittedStack = this.#exported.withLabelFrame(NONE, tagged('omitted'));
    // Pyroscope keeps only one of the profiles that have the same labels and start in the same millisecond. All threads
    // rotate at the same moment, so each needs a label of its own.
    const thread = stream.threadId > 0 && { thread: String(stream.threadId) };
    const host = stream.host && { hostname: stream.host.replace(/[^\w.-]/g, '_').slice(0, 255) };
    this.#seriesLabels = Object.entries({ ...host, ...sender.labels, pid: String(stream.pid), ...thread });
    const keys = new PairTable();
    for (let row = firstRow; row < weight.length; row++) {
      if (!isCounted(stream, row, 'wall')) continue;
      const key = { stack: this.#exported.stackOf(stream, row), labelSet: labelSet?.[row] ?? 0 };
      const entry = (this.#entries[keys.intern(key.stack, key.labelSet)] ??= { ...key, wall: 0, cpu: 0 });
      entry.wall += weight[row];
      if (isCounted(stream, row, 'cpu')) entry.cpu += weight[row];
    }
  }

  get count(): number {
    return this.#cutOnce().length;
  }

  samplesIn(piece: number): number {
    return this.#cutOnce()[piece].reduce((sum, entry) => sum + entry.wall, 0);
  }

  request(piece: number, index: number, unixMillis: number): PushRequest | undefined {
    const clock = CLOCKS[index];
    const entries = this.#cutOnce()[piece].filter((entry) => entry[clock] > 0);
    if (entries.length === 0) return undefined;
    const { rate, durationMicros } = this.data.streams[0];
    const micros = timeAt(rate, 'µs');
    // A request holds only the frames that its own samples use.
    const frameIndexes = new Map<NamedFrame, number>();
    const samples = entries.map((entry) => ({
      frames: this.#framesOf(entry).map((frame) => interned(frameIndexes, frame, () => frameIndexes.size)),
      count: entry[clock],
      micros: micros.amountOf(entry[clock]),
      labels: this.#labelsOf(entry),
    }));
    const body = encodePprof({
      frames: [...frameIndexes.keys()],
      samples,
      countType: 'samples',
      timeType: clock,
      startMicros: 1000 * unixMillis,
      durationMicros,
      periodMicros: micros.amountOf(1),
    });
    const query = {
      name: `${this.sender.service}{${this.#seriesLabels.map((pair) => pair.join('=')).join(',')}}`,
      from: String(Math.floor(unixMillis / 1000)),
      until: String(Math.ceil((unixMillis + durationMicros / 1000) / 1000)),
      format: 'pprof',
      spyName: 'nodespy',
    };
    return { query, body };
  }

  /** Fills pieces with entries, in order, and starts a new piece at either limit. The result is cached. */
  #cutOnce(): PieceEntry[][] {
    if (this.#pieces) return this.#pieces;
    const pieces: PieceEntry[][] = (this.#pieces = []);
    let known = new Set<NamedFrame | LabelPairs>();
    let bytes = Infinity;
    const cost = (frames: NamedFrame[], labels: LabelPairs) => {
      let sum = BYTES.entry + BYTES.frame * frames.length + BYTES.label * labels.length;
      if (!known.has(labels)) sum += bytesOf(...labels.flat());
      known.add(labels);
      for (const frame of frames) {
        if (!known.has(frame)) sum += frame.bytes;
        known.add(frame);
      }
      return sum;
    };
    for (const entry of this.#entries) {
      const [frames, labels] = [this.#framesOf(entry), this.#labelsOf(entry)];
      bytes += cost(frames, labels);
      if (bytes > MOST_BYTES || pieces[pieces.length - 1].length === MOST_ENTRIES) {
        pieces.push([]);
        known = new Set();
        bytes = cost(frames, labels);
      }
      pieces[pieces.length - 1].push(entry);
    }
    return pieces;
  }

  /**
   * Outermost first. A stack that is too deep loses its middle, with a mark. Pyroscope would drop its innermost
   * frames without one.
   */
  #framesOf({ stack }: PieceEntry): NamedFrame[] {
    const exported = this.#exported;
    const frames = exported.framesOf(stack);
    if (frames.length > DEEPEST_STACK) {
      frames.splice(
        DEEPEST_STACK / 2,
        frames.length - DEEPEST_STACK + 1,
        ...exported.framesOf(this.#omittedStack),
      );
    }
    return frames.map((index) => (this.#frames[index] ??= this.#name(index)));
  }

  #name(index: number): NamedFrame {
    const frame = this.#exported.frames[index];
    const { name, file } = nameFrame(frame, this.data.streams[0].cwd);
    return { ...frame, name, file, column: 0, bytes: BYTES.function + bytesOf(name, file) };
  }

  #labelsOf({ labelSet }: PieceEntry): LabelPairs {
    return (this.#labels[labelSet] ??= nameLabels(
      this.data.labelSets?.[labelSet] ?? new Map(),
      this.#seriesLabels,
    ));
  }
}
