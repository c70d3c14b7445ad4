// The parts of one run that wait to be sent, and what becomes of each.
import { rmSync } from 'node:fs';
import { openFile } from '../formats/files';
import { profileDataOf } from '../formats/load';
import { damaged } from '../formats/refusals';
import { causeOf, codeOf } from '../sampling/messages';
import { type Ledger, OLDEST_MILLIS } from './ledger';
import { keyOf, type Part } from './parts';
import type { Answer, Failure } from './post';
import { gapsIn, type Range } from './ranges';
import { type IngestRequest, Pieces, type Sender } from './requests';
import { cachingResolver } from './script-cache';
import { addTo, type Amount, type Fate } from './totals';

const CLOCKS = ['wall', 'cpu'] as const;
/** Room for the request's own time, and for a server whose clock is a little ahead. */
const AGE_MARGIN_MILLIS = 30_000;
const MOST_CRASHES = 2;

const resolve = cachingResolver();

export interface BacklogRules {
  readonly deletesFiles: boolean;
  /** An unreadable file is not tried again, as it is by each single pass. */
  readonly givesUpFiles: boolean;
  onFate(fate: Fate, amount: Partial<Amount>, cause?: string): void;
}

interface Reading {
  readonly pieces: Pieces;
  readonly rows: number;
  readonly chunks: number;
  readonly isEnded: boolean;
}

export const isTooOld = ({ stream }: Part) =>
  stream !== undefined && Date.now() - stream.startedAt > OLDEST_MILLIS - AGE_MARGIN_MILLIS;

export class Backlog {
  /** Set by the queue before any part is read. */
  sender: Sender = { service: '', labels: {} };
  /** The samples that wait, by part. They are counted early, because the disk cap may remove the file. */
  readonly #waiting = new Map<string, number>();

  constructor(
    readonly ledger: Ledger,
    private readonly rules: BacklogRules,
  ) {}

  samplesWaitingIn(part: Part): number | undefined {
    return this.#waiting.get(keyOf(part));
  }

  /** Does what needs no server: counts the part, or gives it up. Returns what was read of one that still waits. */
  inspect(part: Part): Reading | undefined {
    const reading = this.#read(part);
    if (!reading) return undefined;
    const { pieces } = reading;
    const first = Math.floor((this.ledger.progressOf(part).round?.requests ?? 0) / CLOCKS.length);
    let samples = 0;
    for (let piece = first; piece < pieces.count; piece++) samples += pieces.samplesIn(piece);
    this.#waiting.set(keyOf(part), samples);
    if (samples === 0 || !isTooOld(part)) return reading;
    this.#giveUp(part, 'tooOld');
    return undefined;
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
      else this.#record('refused', { samples, files: this.#countOnce(part) }, answer.cause);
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
    for (const number of this.ledger.begunIn(series, gap)) {
      const key = keyOf({ series, number });
      const [{ isCounted, round }, samples] = [this.ledger.state.progress[key], this.#waiting.get(key)];
      this.#waiting.delete(key);
      const wasSentAsItStood = isCounted && !round && samples === undefined;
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
      this.#giveUp(part, 'unreadable', `"${part.path}" takes too much memory to read`);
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
      return { pieces, rows: samples.kind.length, chunks: payloads.length, isEnded: ended };
    } catch (error) {
      const isGone = codeOf((error as Error).cause) === 'ENOENT';
      this.#giveUp(part, isGone ? 'removed' : 'unreadable', isGone ? undefined : causeOf(error));
      return undefined;
    } finally {
      progress.crashes = 0;
      this.ledger.save();
    }
  }

  #countOnce(part: Part): number {
    const progress = this.ledger.progressOf(part);
    const files = Number(!progress.isCounted);
    progress.isCounted = true;
    return files;
  }

  #giveUp(part: Part, fate: Fate, cause?: string): void {
    const samples = this.samplesWaitingIn(part);
    const amount = { files: 1, samples, uncounted: Number(samples === undefined) };
    if (fate === 'unreadable' && !this.rules.givesUpFiles) return this.rules.onFate(fate, amount, cause);
    this.#record(fate, amount, cause);
    this.#settle(part);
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
    try {
      if (this.rules.deletesFiles) rmSync(part.path, { force: true });
    } catch {
      // The disk cap still bounds the folder.
    }
  }
}
