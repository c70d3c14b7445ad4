// Reads and sends the parts of one run, and records in the run's ledger what became of each.
import { causeOf, codeOf } from '../base/messages';
import { openFile } from '../formats/read/files';
import { profileDataOf } from '../formats/read/merger';
import { damaged } from '../formats/refusals';
import { withoutPatterns } from '../wire/without-text';
import type { Backend, Failure, Pieces, PushRequest, Sender, SentRows, Judgement } from './backend';
import { prepareToRead } from './footprint';
import type { Ledger } from './ledger';
import { keyOf, keysIn, type Part } from './parts';
import { gapsIn, type PartRange } from './ranges';
import { ScriptCache } from './script-cache';
import { addToTotals, type Amount, type PartOutcome } from './totals';

const MOST_CRASHES = 2;

/** A script is dropped from the cache once about two files in a row have gone without it. */
const CACHED_ROTATIONS = 2.5;
const USUAL_ROTATION_MILLIS = 60_000;

const scripts = new ScriptCache();
/** Most parts fit in it. Nothing that is kept of a part refers to its bytes. */
const fileBuffer = Buffer.allocUnsafeSlow(2 ** 20);

interface BacklogOptions {
  readonly backend: Backend;
  /** Whether to try again a file that an earlier process could not read. */
  readonly retriesUnreadable: boolean;
  onOutcome(outcome: PartOutcome, amount: Partial<Amount>, cause?: string): void;
}

interface LoadedPart {
  readonly pieces: Pieces;
  readonly sent: SentRows;
  readonly chunks: number;
  readonly isEnded: boolean;
}

export class Backlog {
  /** Set by the queue before any part is read. */
  sender: Sender = { service: '', labels: {} };
  /**
   * The number of unsent samples in each part. They are counted early, so that the loss is known if the disk cap
   * removes the file.
   */
  readonly #waiting = new Map<string, number>();
  /** The parts that this process could not read. */
  readonly #unreadable = new Set<string>();

  constructor(
    readonly ledger: Ledger,
    private readonly options: BacklogOptions,
  ) {}

  /** Whether the file holds something that this process should try to send. */
  awaits(part: Part): boolean {
    const key = keyOf(part);
    const wasUnreadable = this.ledger.state.progress[key]?.unreadableAtSize === part.size;
    const isSkipped = wasUnreadable && (this.#unreadable.has(key) || !this.options.retriesUnreadable);
    return !isSkipped && this.ledger.awaits(part);
  }

  samplesWaitingIn(part: Part): number | undefined {
    return this.#waiting.get(keyOf(part));
  }

  /** Reads the part and counts its unsent samples, without contacting the server. Undefined if it cannot be read. */
  inspect(part: Part): LoadedPart | undefined {
    const loaded = this.#read(part);
    if (!loaded) return undefined;
    const { pieces } = loaded;
    const answered = this.ledger.state.progress[keyOf(part)]?.round?.requests ?? 0;
    const first = Math.floor(answered / pieces.requestsPerPiece);
    let samples = 0;
    for (let piece = first; piece < pieces.count; piece++) samples += pieces.samplesIn(piece);
    this.#waiting.set(keyOf(part), samples);
    return loaded;
  }

  /**
   * Sends a part, starting after the last request that was answered. Returns the failure that interrupted it, if any.
   */
  async send(part: Part, post: (request: PushRequest) => Promise<Judgement>): Promise<Failure | undefined> {
    const loaded = this.inspect(part);
    if (!loaded) return undefined;
    const { ledger } = this;
    const { pieces } = loaded;
    const { requestsPerPiece } = pieces;
    const progress = ledger.progressOf(part);
    const round = (progress.round ??= { chunks: loaded.chunks, size: part.size, requests: 0 });
    while (round.requests < requestsPerPiece * pieces.count) {
      const piece = Math.floor(round.requests / requestsPerPiece);
      const index = round.requests % requestsPerPiece;
      // A piece always gets the same time, so that the server can recognize one that arrives twice.
      const unixMillis = Math.floor(part.stream?.startedAt ?? 0) + progress.pieces + piece;
      const request = pieces.request(piece, index, unixMillis);
      if (!ledger.hold()) return undefined;
      ledger.save();
      const answer: Judgement = request ? await post(request) : { outcome: 'accepted' };
      if (answer.outcome === 'accepted' && index < requestsPerPiece - 1) {
        round.requests++;
        continue;
      }
      if (answer.outcome !== 'accepted' && answer.outcome !== 'refused') {
        ledger.state.trouble = answer.cause;
        ledger.save();
        return answer;
      }
      round.requests = requestsPerPiece * (piece + 1);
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
    if (loaded.isEnded) {
      this.#settle(part);
    } else {
      Object.assign(progress, {
        ...loaded.sent,
        size: round.size,
        pieces: progress.pieces + pieces.count,
        round: undefined,
      });
      this.#waiting.delete(keyOf(part));
      ledger.save();
    }
    return undefined;
  }

  /**
   * Counts as removed the parts that are gone without having been sent. A gap in a series' numbers shows such a part
   * even if it was never seen. `present` is all the parts that the run has now.
   */
  noteRemoved(present: readonly Part[]): void {
    const { state } = this.ledger;
    const bySeries = new Map<string, PartRange[]>(Object.keys(state.series).map((name) => [name, []]));
    for (const { series, number } of present) {
      if (!bySeries.get(series)?.push([number, number])) bySeries.set(series, [[number, number]]);
    }
    let isChanged = false;
    for (const [name, numbers] of bySeries) {
      const series = this.ledger.seriesOf(name);
      for (const [number] of numbers) {
        // A run's own uploader is responsible from part 0. `profiler push` may have started in the middle of the
        // series.
        const [first, last] = series.seen ?? [state.sender ? 0 : number, number];
        series.seen = [Math.min(first, number), Math.max(last, number)];
      }
      for (const gap of series.seen ? gapsIn(series.seen, [...series.settled, ...numbers]) : []) {
        this.#noteGap(name, gap);
        isChanged = true;
      }
      if (numbers.length === 0 && Date.now() - series.changedAt > this.options.backend.oldestMillis)
        delete state.series[name];
    }
    if (isChanged) this.ledger.save();
  }

  #noteGap(series: string, gap: PartRange): void {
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

  #read(part: Part): LoadedPart | undefined {
    const progress = this.ledger.progressOf(part);
    if (progress.crashes >= MOST_CRASHES) {
      progress.crashes = 0;
      this.#markUnreadable(part, `"${part.path}" takes too much memory to read`);
      return undefined;
    }
    // Running out of memory cannot be caught. So a crash is recorded before reading, and cleared afterwards.
    progress.crashes++;
    this.ledger.save();
    try {
      prepareToRead(part.size);
      const file = openFile(part.path, undefined, fileBuffer);
      const copies = file.streams.filter(({ id }) => id === (part.stream?.id ?? file.streams[0].id));
      const stream = copies.sort((a, b) => b.payloads.length - a.payloads.length).at(0);
      if (!stream) throw damaged(file.input, 'its first chunk is cut off');
      const payloads = stream.payloads.slice(0, progress.round?.chunks);
      const options = { scripts, needsCalls: () => false };
      const data = profileDataOf({ ...file, streams: [{ id: stream.id, payloads }] }, options);
      scripts.dropUnusedFor(CACHED_ROTATIONS * (part.stream?.rotate || USUAL_ROTATION_MILLIS));
      // Source text never leaves the machine, whatever the backend.
      const pieces = this.options.backend.cut(withoutPatterns(data), this.sender, progress);
      const [{ samples, allocations, ended }] = data.streams;
      delete progress.unreadableAtSize;
      const sent = { rows: samples.kind.length, allocations: allocations?.rows.number.length ?? 0 };
      return { pieces, sent, chunks: payloads.length, isEnded: ended };
    } catch (error) {
      if (codeOf((error as Error).cause) === 'ENOENT') {
        this.#record('removed', this.#amountOf(part));
        this.#settle(part);
      } else {
        this.#markUnreadable(part, causeOf(error));
      }
      return undefined;
    } finally {
      progress.crashes = 0;
      this.ledger.forgetIfUntouched(part);
      this.ledger.save();
    }
  }

  /** 1 the first time that it is called for a part, and 0 after that, so that the totals count each file once. */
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

  /** Skips a part without settling it, since another process may have the memory or the permission to read it. */
  #markUnreadable(part: Part, cause: string): void {
    this.ledger.progressOf(part).unreadableAtSize = part.size;
    this.ledger.state.trouble = cause;
    this.ledger.save();
    if (!this.#unreadable.has(keyOf(part))) this.options.onOutcome('unreadable', this.#amountOf(part), cause);
    this.#unreadable.add(keyOf(part));
  }

  #record(outcome: PartOutcome, amount: Partial<Amount>, cause?: string): void {
    const { state } = this.ledger;
    addToTotals(state.totals, outcome, amount);
    state.trouble = cause ?? state.trouble;
    this.options.onOutcome(outcome, amount, cause);
  }

  #settle(part: Part): void {
    this.#waiting.delete(keyOf(part));
    this.ledger.settle(part.series, [part.number, part.number]);
    this.ledger.save();
  }
}
