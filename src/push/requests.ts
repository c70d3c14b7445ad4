// Turns one stream into requests that stay inside Pyroscope's default limits.
import { gzipSync } from 'node:zlib';
import { type FunctionInput, type LocationInput, Profile, StringTable } from 'pprof-format';
import { isCounted } from '../analysis/select/tally';
import { PairTable } from '../base/pair-table';
import { Exported } from '../formats/export/exported';
import { MAPPING, nanos } from '../formats/export/pprof';
import { tagged } from '../profile/frame-labels';
import { type Clock, NONE, type ProfileData } from '../profile/model';
import { nameFrame, nameLabels, type Pairs } from './names';

const MOST_ENTRIES = 16_000;
const DEEPEST = 1000;
/** Unpacked. The limit is 4 MiB, but a request over the rate limiter's burst of 2 MB can never pass. */
const MOST_BYTES = 2 ** 20;
/** Upper bounds on what protobuf adds to an entry, a frame of it, a label of it, and a function with its location. */
const BYTES = { entry: 28, frame: 3, label: 12, function: 56 };

/** Whose profiles they are. */
export interface Sender {
  readonly service: string;
  readonly labels: Readonly<Record<string, string>>;
}

export interface IngestRequest {
  readonly query: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
}

/** A distinct stack with a distinct set of labels, and its samples on each clock. */
interface Entry extends Record<Clock, number> {
  readonly stack: number;
  readonly labelSet: number;
}

interface NamedFrame {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly startLine: number;
  readonly bytes: number;
}

const bytesOf = (...texts: string[]) => texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 3, 0);

/** The busy samples of a profile's only stream, from one row on, cut into pieces of one request a clock. */
export class Pieces {
  readonly #exported: Exported;
  readonly #series: Pairs;
  readonly #entries: Entry[] = [];
  readonly #frames: NamedFrame[] = [];
  readonly #labels: Pairs[] = [];
  readonly #omitted: number;
  #pieces: Entry[][] | undefined;

  constructor(
    private readonly data: ProfileData,
    private readonly sender: Sender,
    firstRow = 0,
  ) {
    const [stream] = data.streams;
    const { weight, labelSet } = stream.samples;
    this.#exported = new Exported(data, 'wall', (_, row) => isCounted(stream, row, 'wall'));
    this.#omitted = this.#exported.under(NONE, tagged('omitted'));
    // Of profiles with the same labels and millisecond, Pyroscope keeps one, and all threads rotate together.
    const thread = stream.threadId > 0 && { thread: String(stream.threadId) };
    const host = stream.host && { hostname: stream.host.replace(/[^\w.-]/g, '_').slice(0, 255) };
    this.#series = Object.entries({ ...host, ...sender.labels, pid: String(stream.pid), ...thread });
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
    return this.#all().length;
  }

  samplesIn(piece: number): number {
    return this.#all()[piece].reduce((sum, entry) => sum + entry.wall, 0);
  }

  /** Undefined if the piece has no time on this clock. Each piece of a series needs its own `unixMillis`. */
  request(piece: number, clock: Clock, unixMillis: number): IngestRequest | undefined {
    const entries = this.#all()[piece].filter((entry) => entry[clock] > 0);
    if (entries.length === 0) return undefined;
    const { rate, durationMicros } = this.data.streams[0];
    const stringTable = new StringTable();
    const text = (value: string) => stringTable.dedup(value);
    const [functions, locations]: [FunctionInput[], LocationInput[]] = [[], []];
    const ids = new Map<NamedFrame, number>();
    const idOf = (frame: NamedFrame) => {
      let id = ids.get(frame);
      if (id !== undefined) return id;
      ids.set(frame, (id = ids.size + 1));
      functions.push({ id, name: text(frame.name), filename: text(frame.file), startLine: frame.startLine });
      locations.push({ id, mappingId: MAPPING.id, line: [{ functionId: id, line: frame.line }] });
      return id;
    };
    // Pyroscope files a profile under `wall` if any of its types has that name, so each clock goes alone.
    const time = { type: text(clock), unit: text('nanoseconds') };
    const sample = entries.map((entry) => ({
      locationId: this.#framesOf(entry).map(idOf).reverse(),
      value: [entry[clock], nanos((entry[clock] * 1e6) / rate)],
      label: this.#labelsOf(entry).map(([name, value]) => ({ key: text(name), str: text(value) })),
    }));
    const profile = new Profile({
      sampleType: [{ type: text('samples'), unit: text('count') }, time],
      sample,
      mapping: [{ ...MAPPING, filename: text('node') }],
      location: locations,
      function: functions,
      timeNanos: 1_000_000n * BigInt(unixMillis),
      durationNanos: nanos(durationMicros),
      periodType: time,
      period: nanos(1e6 / rate),
      stringTable,
    });
    const query = {
      name: `${this.sender.service}{${this.#series.map((pair) => pair.join('=')).join(',')}}`,
      from: String(Math.floor(unixMillis / 1000)),
      until: String(Math.ceil((unixMillis + durationMicros / 1000) / 1000)),
      format: 'pprof',
      spyName: 'nodespy',
    };
    return { query, body: gzipSync(profile.encode()) };
  }

  #all(): Entry[][] {
    if (this.#pieces) return this.#pieces;
    const pieces: Entry[][] = (this.#pieces = []);
    let known = new Set<NamedFrame | Pairs>();
    let bytes = Infinity;
    const cost = (frames: NamedFrame[], labels: Pairs) => {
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

  /** Outermost first. Pyroscope would cut a deep stack at its innermost end, without a mark. */
  #framesOf({ stack }: Entry): NamedFrame[] {
    const exported = this.#exported;
    const frames = exported.framesOf(stack);
    if (frames.length > DEEPEST) {
      frames.splice(DEEPEST / 2, frames.length - DEEPEST + 1, ...exported.framesOf(this.#omitted));
    }
    return frames.map((index) => (this.#frames[index] ??= this.#name(index)));
  }

  #name(index: number): NamedFrame {
    const frame = this.#exported.frames[index];
    const { name, file } = nameFrame(frame, this.data.streams[0].cwd);
    return {
      name,
      file,
      line: frame.line,
      startLine: frame.start.line,
      bytes: BYTES.function + bytesOf(name, file),
    };
  }

  #labelsOf({ labelSet }: Entry): Pairs {
    return (this.#labels[labelSet] ??= nameLabels(
      this.data.labelSets?.[labelSet] ?? new Map(),
      this.#series,
    ));
  }
}
