// The parts of one run that wait to be sent, and what becomes of each.
import { causeOf, codeOf } from '../base/messages';
import { profileDataOf } from '../formats/load';
import { openFile } from '../formats/read/files';
import { damaged } from '../formats/refusals';
import { type Ledger, OLDEST_MILLIS } from './ledger';
import { keyOf, keysIn, type Part } from './parts';
import type { Answer, Failure } from './post';
import { gapsIn, type Range } from './ranges';
import { type IngestRequest, Pieces, type Sender } from './requests';
import { cachingResolver } from './script-cache';
import { addTo, type Amount, type Fate } from './totals';

const CLOCKS = ['wall', 'cpu'] as const;
const MOST_CRASHES = 2;

const resolve = cachingResolver();

interface BacklogRules {
  /** A file that an earlier process could not read is tried again. */
  readonly retriesUnreadable: boolean;
  onFate(fate: Fate, amount: Partial<Amount>, cause?: string): void;
}

interface Reading {
  readonly pieces: Pieces;
  readonly rows: number;
  readonly chunks: number;
  readonly isEnded: boolean;
}

export class Backlog {
  /** Set by the queue before any part is read. */
  sender: Sender = { service: '', labels: {} };
  /** The samples that wait, by part. They are counted early, because the disk cap may remove the file. */
  readonly #waiting = new Map<string, number>();
  /** The parts that this process could not read. */
  readonly #unreadable = new Set<string>();

  constructor(
    readonly ledger: Ledger,
    private readonly rules: BacklogRules,
  ) {}

  /** Whether the file holds something that this process should try to send. */
  awaits(part: Part): boolean {
    const key = keyOf(part);
    const wasUnreadable = this.ledger.state.progress[key]?.unreadableAtSize === part.size;
    const isSkipped = wasUnreadable && (this.#unreadable.has(key) || !this.rules.retriesUnreadable);
    return !isSkipped && this.ledger.awaits(part);
  }

  samplesWaitingIn(part: Part): number | undefined {
    return this.#waiting.get(keyOf(part));
  }

  /** Does what needs no server: reads the part and counts its samples. Undefined if it cannot be read. */
  inspect(part: Part): Reading | undefined {
    const reading = this.#read(part);
    if (!reading) return undefined;
    const { pieces } = reading;
    const first = Math.floor((this.ledger.state.progress[keyOf(part)]?.round?.requests ?? 0) / CLOCKS.length);
    let samples = 0;
    for (let piece = first; piece < pieces.count; piece++) samples += pieces.samplesIn(piece);
    this.#waiting.set(keyOf(part), samples);
    return reading;
  }

  /** Goes on from where it last stopped. Returns the failure that interrupted it, if one did. */
  async send(part: Part, post: (request: IngestRequest) => Promise<Answer>): Promise<Failure | undefined> {
    const reading = this.inspect(part);
    if (!reading) return undefined;
    const { ledger } = this;
    const { pieces } = reading;
    const progress = ledger.progressOf(part);
    const round = (progress.round ??= { chunks: reading.chunks, size: part.size, requests: 0 });
    while (round.requests < CLOCKS.length * pieces.count) {
      const [piece, clock] = [Math.floor(round.requests / CLOCKS.length), round.requests % CLOCKS.length];
      // Always the same for the same piece, so that Pyroscope can tell one that arrives twice.
      const unixMillis = Math.floor(part.stream?.startedAt ?? 0) + progress.pieces + piece;
      const request = pieces.request(piece, CLOCKS[clock], unixMillis);
      if (!ledger.hold()) return undefined;
      ledger.save();
      const answer: Answer = request ? await post(request) : { outcome: 'accepted' };
      if (answer.outcome === 'accepted' && clock === 0) {
        round.requests++;
        continue;
      }
      if (answer.outcome !== 'accepted' && answer.outcome !== 'refused') {
        ledger.state.trouble = answer.cause;
        ledger.save();
        return answer;
      }
      round.requests = CLOCKS.length * (piece + 1);
      const samples = pieces.samplesIn(piece);
      this.#waiting.set(keyOf(part), (this.samplesWaitingIn(part) ?? samples) - samples);
      if (answer.outcome === 'accepted') this.#record('sent', { samples });
      else
        this.#record(
          answer.isTooOld ? 'tooOld' : 'refused',
          { samples, files: this.#countOnce(part) },
          answer.cause,
        );
    }
    this.#record('sent', { files: this.#countOnce(part) });
    if (reading.isEnded) {
      this.#settle(part);
    } else {
      Object.assign(progress, {
        rows: reading.rows,
        size: round.size,
        pieces: progress.pieces + pieces.count,
        round: undefined,
      });
      this.#waiting.delete(keyOf(part));
      ledger.save();
    }
    return undefined;
  }

  /** Counts the parts that were there, or must have been, and are gone unsent. `present` is all that the run has. */
  noteRemoved(present: readonly Part[]): void {
    const { state } = this.ledger;
    const bySeries = new Map<string, Range[]>(Object.keys(state.series).map((name) => [name, []]));
    for (const { series, number } of present) {
      if (!bySeries.get(series)?.push([number, number])) bySeries.set(series, [[number, number]]);
    }
    let isChanged = false;
    for (const [name, numbers] of bySeries) {
      const series = this.ledger.seriesOf(name);
      for (const [number] of numbers) {
        // A run that pushes does so from its first part. Someone else may have begun in the middle.
        const [first, last] = series.seen ?? [state.sender ? 0 : number, number];
        series.seen = [Math.min(first, number), Math.max(last, number)];
      }
      for (const gap of series.seen ? gapsIn(series.seen, [...series.settled, ...numbers]) : []) {
        this.#noteGap(name, gap);
        isChanged = true;
      }
      if (numbers.length === 0 && Date.now() - series.changedAt > OLDEST_MILLIS) delete state.series[name];
    }
    if (isChanged) this.ledger.save();
  }

  #noteGap(series: string, gap: Range): void {
    const files = gap[1] - gap[0] + 1;
    const lost = { files, samples: 0, uncounted: files };
    const { progress } = this.ledger.state;
    for (const key of keysIn(new Set([...Object.keys(progress), ...this.#waiting.keys()]), series, gap)) {
      const samples = this.#waiting.get(key);
      this.#waiting.delete(key);
      const wasSentAsItStood = progress[key]?.isCounted && !progress[key].round && samples === undefined;
      if (wasSentAsItStood) lost.files--;
      if (wasSentAsItStood || samples !== undefined) lost.uncounted--;
      lost.samples += samples ?? 0;
    }
    if (lost.files > 0) this.#record('removed', lost);
    this.ledger.settle(series, gap);
  }

  #read(part: Part): Reading | undefined {
    const progress = this.ledger.progressOf(part);
    if (progress.crashes >= MOST_CRASHES) {
      progress.crashes = 0;
      this.#setAside(part, `"${part.path}" takes too much memory to read`);
      return undefined;
    }
    // Running out of memory cannot be caught, so the next uploader is told beforehand.
    progress.crashes++;
    this.ledger.save();
    try {
      const file = openFile(part.path);
      const copies = file.streams.filter(({ id }) => id === (part.stream?.id ?? file.streams[0].id));
      const stream = copies.sort((a, b) => b.payloads.length - a.payloads.length).at(0);
      if (!stream) throw damaged(file.input, 'its first chunk is cut off');
      const payloads = stream.payloads.slice(0, progress.round?.chunks);
      const data = profileDataOf({ ...file, streams: [{ id: stream.id, payloads }] }, resolve);
      const pieces = new Pieces(data, this.sender, progress.rows);
      const [{ samples, ended }] = data.streams;
      delete progress.unreadableAtSize;
      return { pieces, rows: samples.kind.length, chunks: payloads.length, isEnded: ended };
    } catch (error) {
      if (codeOf((error as Error).cause) === 'ENOENT') {
        this.#record('removed', this.#amountOf(part));
        this.#settle(part);
      } else {
        this.#setAside(part, causeOf(error));
      }
      return undefined;
    } finally {
      progress.crashes = 0;
      this.ledger.forgetIfUntouched(part);
      this.ledger.save();
    }
  }

  #countOnce(part: Part): number {
    const progress = this.ledger.progressOf(part);
    const files = Number(!progress.isCounted);
    progress.isCounted = true;
    return files;
  }

  #amountOf(part: Part): Partial<Amount> {
    const samples = this.samplesWaitingIn(part);
    return { files: 1, samples, uncounted: Number(samples === undefined) };
  }

  /** The part is not settled, since another process may have the memory or the right to read it. */
  #setAside(part: Part, cause: string): void {
    this.ledger.progressOf(part).unreadableAtSize = part.size;
    this.ledger.state.trouble = cause;
    this.ledger.save();
    if (!this.#unreadable.has(keyOf(part))) this.rules.onFate('unreadable', this.#amountOf(part), cause);
    this.#unreadable.add(keyOf(part));
  }

  #record(fate: Fate, amount: Partial<Amount>, cause?: string): void {
    const { state } = this.ledger;
    addTo(state.totals, fate, amount);
    state.trouble = cause ?? state.trouble;
    this.rules.onFate(fate, amount, cause);
  }

  #settle(part: Part): void {
    this.#waiting.delete(keyOf(part));
    this.ledger.settle(part.series, [part.number, part.number]);
    this.ledger.save();
  }
}
