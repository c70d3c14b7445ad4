import { EXACT_CALLS, SLOWEST_KEPT } from '../profile/calls';
import { binKey, widthUpTo } from '../wire/duration-bins';

import { wholeNanos } from './clock';
import { DurationBatch } from './duration-batch';
import { ClockedCallPicker } from './clocked-call-picker';

/** A bin is no wider than 1 / 2 ** BIN_BITS of its duration, or of the range of the durations so far. */
const BIN_BITS = 8;
const BINS_PER_RANGE = 2 ** BIN_BITS;
/** A batch holds about 1 / BATCHES_PER_RUN of the calls so far, so that a reader can cut them into even blocks. */
const BATCHES_PER_RUN = 40;
const SMALLEST_BATCH = 25;
const QUEUE_LENGTH = 128;
/** Up to this duration, twice the nanoseconds fit in a 32-bit integer. */
const SHORT_MILLIS = 1000;
const queueInNanos = new Int32Array(QUEUE_LENGTH);

/**
 * The durations, the slowest calls and the flags of one tracked name. "So far" means since the last stream began.
 * `Call` is a type parameter because a call refers back to its tally.
 */
export class NameTally<Call extends { readonly duration: number }> {
  /** How many calls of this name have begun and not ended. */
  open = 0;
  /** Whether any call of this name has returned. Until one has, we cannot know if the function is async. */
  hasReturned = false;
  /** Whether `until` may capture a call that begins under this name. */
  isWatched = false;
  /** Whether a call was timed only until it returned, because its result could not be watched. */
  hasUnwatchedResult = false;
  /** Whether a call waited for a promise that already had `MOST_WAITING_CALLS` calls waiting for it. */
  hasCrowded = false;
  /** Whether a call started async work while the hooks were off. */
  hasUnfollowedCall = false;
  /** Picks the calls to clock. Other installed copies of this package reach it by this name. */
  readonly lot = new ClockedCallPicker();
  /** A call up to this long is not among the slowest. */
  usualMillis = -Infinity;
  /** Durations in milliseconds that are not yet in a batch. Adding many in one loop takes half as long. */
  readonly #queue = new Float64Array(QUEUE_LENGTH);
  #queued = 0;
  /** How much of the queue is already in a batch. It matters if a stack overflow interrupts the loop. */
  #counted = 0;

  #ended = 0;
  #shortest = Infinity;
  #longest = 0;
  #batch = new DurationBatch();
  #batchSize = SMALLEST_BATCH;
  #fullBatches: DurationBatch[] = [];

  /** The longest durations so far, rising. */
  #slowest: number[] = [];
  /** A call must take more nanoseconds than this to be among the slowest. */
  #slowFrom = -1;
  #unwrittenSlowest: Call[] = [];

  constructor(
    readonly text: string,
    /** From 1. */
    readonly id: number,
    /** The id of the `Names` table that holds this name. */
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

  /** Adds a call to the slowest. `isWritten` says that it gets a row anyway, for another reason. */
  addSlow(call: Call, isWritten: boolean): void {
    const nanos = call.duration;
    const slowest = this.#slowest;
    slowest.splice(slowest.findLastIndex((other) => other < nanos) + 1, 0, nanos);
    if (slowest.length > SLOWEST_KEPT) slowest.shift();
    if (slowest.length === SLOWEST_KEPT) this.usualMillis = (this.#slowFrom = slowest[0]) / 1e6;
    if (!isWritten && this.#unwrittenSlowest.push(call) > 4 * SLOWEST_KEPT)
      this.#unwrittenSlowest = this.takeSlowest();
  }

  /** The slow calls that have no row yet, and are still among the slowest. */
  takeSlowest(): Call[] {
    return this.#unwrittenSlowest.splice(0).filter((call) => call.duration >= this.#slowFrom);
  }

  takeBatches(): DurationBatch[] {
    this.#countQueue();
    if (this.#batch.count > 0) this.#closeBatch();
    return this.#fullBatches.splice(0);
  }

  /**
   * Call it after a flush, when a recording joins. The first calls are then exact and clocked for the new recording.
   * The older recordings lose nothing: they only get more exact durations and more slow calls than they need.
   */
  startOver(): void {
    this.lot.startOver();
    this.forgetDurations();
  }

  /** Call it after a flush, when a recording rotates. The picker is not reset, so rotation adds no clocked calls. */
  forgetDurations(): void {
    this.#ended = this.#longest = 0;
    this.#shortest = Infinity;
    this.#batchSize = SMALLEST_BATCH;
    this.#slowest = [];
    this.#slowFrom = -1;
    this.usualMillis = -Infinity;
  }

  /** The fast path for a full queue. Returns false, having counted nothing, if a duration is too long for it. */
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
