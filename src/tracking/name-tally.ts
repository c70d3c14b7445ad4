import { EXACT_CALLS, SLOWEST_KEPT } from '../profile/calls';
import { binKey, widthUpTo } from '../wire/duration-bins';

import { wholeNanos } from './clock';
import { DurationBatch } from './duration-batch';
import { ClockedCallPicker } from './clocked-call-picker';

/** A bin is at most this part of the duration, and of the range so far. */
const BIN_BITS = 8;
const BINS_PER_RANGE = 2 ** BIN_BITS;
/** A batch is at most this part of the calls so far, so that a reader can cut them into even blocks. */
const BATCHES_PER_RUN = 40;
const SMALLEST_BATCH = 25;
const QUEUE_LENGTH = 128;
/** Up to here, twice the nanoseconds fit in an integer. */
const SHORT_MILLIS = 1000;
const queueInNanos = new Int32Array(QUEUE_LENGTH);

/** What is known of the calls of one name. "So far" means since the last stream began. */
export class NameTally<Call extends { readonly duration: number }> {
  open = 0;
  /** Whether a call has returned, and so shown whether its work goes on afterwards. */
  hasReturned = false;
  /** Whether `until` may capture a call that begins under this name. */
  isWatched = false;
  /** Whether a call ended as it returned, because its result could not be watched. */
  hasUnwatchedResult = false;
  /** Whether a call was one of too many on the same promise. */
  hasCrowded = false;
  /** Whether a call started async work while the hooks were off. */
  hasUnfollowedCall = false;
  readonly lot = new ClockedCallPicker();
  /** A call up to this long is not among the slowest. */
  usualMillis = -Infinity;
  /** Durations in milliseconds, still to be counted. Counting many in one loop takes half as long. */
  readonly #queue = new Float64Array(QUEUE_LENGTH);
  #queued = 0;
  /** How far counting got, should the stack's limit cut it short. */
  #counted = 0;

  #ended = 0;
  #shortest = Infinity;
  #longest = 0;
  #batch = new DurationBatch();
  #batchSize = SMALLEST_BATCH;
  #fullBatches: DurationBatch[] = [];

  /** The longest durations so far, rising. */
  #slowest: number[] = [];
  /** What a call must pass to be among them. */
  #slowFrom = -1;
  #unwrittenSlowest: Call[] = [];

  constructor(
    readonly text: string,
    /** From 1. */
    readonly id: number,
    /** The id of the table that it is in. */
    readonly owner: number,
  ) {}

  add(millis: number): void {
    if (this.#queued === QUEUE_LENGTH) this.#countQueue();
    this.#queue[this.#queued++] = millis;
  }

  addMany(millis: number, count: number): void {
    this.#countQueue();
    this.#count(wholeNanos(millis), count);
  }

  isSlow(call: Call): boolean {
    return call.duration > this.#slowFrom;
  }

  /** `isWritten` if it has a row for another reason. */
  addSlow(call: Call, isWritten: boolean): void {
    const nanos = call.duration;
    const slowest = this.#slowest;
    slowest.splice(slowest.findLastIndex((other) => other < nanos) + 1, 0, nanos);
    if (slowest.length > SLOWEST_KEPT) slowest.shift();
    if (slowest.length === SLOWEST_KEPT) this.usualMillis = (this.#slowFrom = slowest[0]) / 1e6;
    if (!isWritten && this.#unwrittenSlowest.push(call) > 4 * SLOWEST_KEPT)
      this.#unwrittenSlowest = this.takeSlowest();
  }

  /** Those since the last time that are still among the slowest. */
  takeSlowest(): Call[] {
    return this.#unwrittenSlowest.splice(0).filter((call) => call.duration >= this.#slowFrom);
  }

  takeBatches(): DurationBatch[] {
    this.#countQueue();
    if (this.#batch.count > 0) this.#closeBatch();
    return this.#fullBatches.splice(0);
  }

  /** For a recording that joins, once all is flushed. What is exact or slowest for it is so for the others too. */
  startOver(): void {
    this.lot.startOver();
    this.forgetDurations();
  }

  /** For a new part of a recording, once all is flushed. The lot goes on, so that parts cost no more clocking. */
  forgetDurations(): void {
    this.#ended = this.#longest = 0;
    this.#shortest = Infinity;
    this.#batchSize = SMALLEST_BATCH;
    this.#slowest = [];
    this.#slowFrom = -1;
    this.usualMillis = -Infinity;
  }

  /** The usual case, at a fraction of the cost. Returns false, having counted nothing, for a long call. */
  #countQueueAtOnce(): boolean {
    const queue = this.#queue;
    const count = this.#queued;
    let [shortest, longest] = [this.#shortest, this.#longest];
    for (let index = 0; index < count; index++) {
      if (queue[index] > SHORT_MILLIS) return false;
      const nanos = (queueInNanos[index] = queue[index] > 0 ? queue[index] * 1e6 + 0.5 : 0) | 0;
      if (nanos < shortest) shortest = nanos;
      if (nanos > longest) longest = nanos;
    }
    if (this.#batch.count >= this.#batchSize) this.#closeBatch();
    const widest = Math.min((longest - shortest) / BINS_PER_RANGE, 1e6 * SHORT_MILLIS);
    this.#batch.addAll(queueInNanos, count, widest, BIN_BITS);
    this.#shortest = shortest;
    this.#longest = longest;
    this.#ended += count;
    this.#queued = 0;
    return true;
  }

  #countQueue(): void {
    const isUsual = this.#ended >= EXACT_CALLS && this.#queued === QUEUE_LENGTH && this.#counted === 0;
    if (isUsual && this.#countQueueAtOnce()) return;
    for (; this.#counted < this.#queued; this.#counted++)
      this.#count(wholeNanos(this.#queue[this.#counted]), 1);
    this.#queued = this.#counted = 0;
  }

  #count(nanos: number, count: number): void {
    if (this.#batch.count >= this.#batchSize) this.#closeBatch();
    if (nanos < this.#shortest) this.#shortest = nanos;
    if (nanos > this.#longest) this.#longest = nanos;
    const room = this.#ended < EXACT_CALLS ? 0 : Math.min(nanos, this.#longest - this.#shortest);
    const key = room < 2 * BINS_PER_RANGE ? 2 * nanos + 1 : binKey(nanos, widthUpTo(room / BINS_PER_RANGE));
    this.#batch.add(nanos, key, count);
    this.#ended += count;
  }

  #closeBatch(): void {
    const next = new DurationBatch();
    this.#fullBatches.push(this.#batch);
    this.#batch = next;
    this.#batchSize = Math.max(SMALLEST_BATCH, Math.floor(this.#ended / BATCHES_PER_RUN));
  }
}
