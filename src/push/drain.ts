// Works through a queue until its end: scans, sends, backs off, and says what goes wrong.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { plural } from '../base/numbers';
import type { Failure } from './post';
import type { Queue } from './queue';
import { lossesText } from './totals';

const FIRST_BACKOFF_MILLIS = 1000;
const LONGEST_BACKOFF_MILLIS = 60_000;
const QUIET_MILLIS = 60_000;
/** For counting the samples of what is left. */
const COUNTING_MILLIS = 3000;

interface DrainOptions {
  /** The server, as messages name it. */
  readonly origin: string;
  /** Asked after each scan. From then on, only what is already there is sent. */
  hasEnded(): boolean;
  /** After the end: how long the server may fail without a break, and how long all of it may take. */
  readonly patienceMillis: number;
  readonly longestEndMillis: number;
  /** Once it resolves, the end has come. Until that time on `performance.now()`, there is no limit to patience. */
  readonly deadline?: Promise<number>;
  /** Ends the last message, if files are left that could still be sent. */
  readonly advice?: string;
  /** Called at most once a minute, and once more at the end. */
  say?(message: string): void;
}

/** Between a half and the whole of a doubling time, so that a fleet does not come back at once. */
export function backoffMillis(failures: number, random = Math.random()): number {
  return (Math.min(FIRST_BACKOFF_MILLIS * 2 ** (failures - 1), LONGEST_BACKOFF_MILLIS) * (1 + random)) / 2;
}

/** Everything that is amiss, in sentences. Empty if nothing is. */
export function troubleText(queue: Queue, origin: string, failure?: Failure): string {
  const sentences = [
    failure && `Cannot push to ${origin}: ${failure.cause}.`,
    queue.unlistedCause && `Cannot read the folder ${queue.folder}: ${queue.unlistedCause}.`,
    lossesText(queue.totals),
    queue.isClosed &&
      queue.overdue > 0 &&
      `Another process holds ${plural(queue.overdue, 'file')} that it has not sent. If it has died, its hold lapses in a minute.`,
    queue.lastCause && `The last cause: ${queue.lastCause}.`,
    queue.unsavedCause &&
      `What was sent cannot be written down, as ${queue.unsavedCause}, so it may be sent again.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

class Drain {
  readonly #abort = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #wake: (() => void) | undefined;
  #endedAt: number | undefined;
  #deadline: number | undefined;
  #isOver = false;
  #failure: Failure | undefined;
  #failures = 0;
  /** When the first request since the last useful answer was made. */
  #askingSince: number | undefined;
  #backoffUntil = 0;
  #retryAfter = 0;
  #said = { at: -Infinity, text: '', isFailure: false };

  constructor(
    private readonly queue: Queue,
    private readonly options: DrainOptions,
  ) {}

  async run(): Promise<Failure | undefined> {
    const { queue } = this;
    this.#tick();
    void this.options.deadline?.then((deadline) => this.#hurry(deadline));
    let hasWorked = false;
    while (!this.#abort.signal.aborted && (this.#endedAt === undefined || queue.length > 0)) {
      const mayAsk = performance.now() >= Math.max(this.#backoffUntil, this.#retryAfter);
      if (queue.length > 0 && mayAsk) {
        await this.#send();
      } else if (!queue.inspectNext()) {
        // Files are read into buffers, which V8 is slow to miss.
        if (hasWorked) globalThis.gc?.();
        hasWorked = false;
        await new Promise<void>((resolve) => (this.#wake = resolve));
        continue;
      }
      hasWorked = true;
      await nextTurn();
    }
    this.#isOver = true;
    clearTimeout(this.#timer);
    const countUntil = Math.min(performance.now() + COUNTING_MILLIS, this.#deadline ?? Infinity);
    while (performance.now() < countUntil && queue.inspectNext());
    queue.close();
    if (queue.length === 0) this.#failure = undefined;
    this.#report(true);
    return this.#failure;
  }

  async #send(): Promise<void> {
    const failure = await this.queue.sendNext(this.#abort.signal, {
      onRequest: () => (this.#askingSince ??= performance.now()),
      onAnswer: () => {
        this.#askingSince = this.#failure = undefined;
        this.#failures = 0;
      },
    });
    if (!failure) return;
    // A request that we cut off ourselves tells less than the failure before it.
    if (!this.#abort.signal.aborted || !this.#failure) this.#failure = failure;
    const now = performance.now();
    this.#backoffUntil = now + backoffMillis(++this.#failures);
    this.#retryAfter = now + (failure.retryAfterMillis ?? 0) * (1 + Math.random() / 10);
    if (failure.outcome === 'misdirected' && this.#endedAt !== undefined) this.#abort.abort();
  }

  #end(): void {
    this.queue.scan(true);
    this.#endedAt = performance.now();
    this.#backoffUntil = this.#failures = 0;
  }

  #hurry(deadline: number): void {
    if (this.#isOver) return;
    this.#deadline = deadline;
    this.#end();
    clearTimeout(this.#timer);
    this.#tick();
  }

  #isOutOfTime(endedAt: number): boolean {
    const now = performance.now();
    // No one should wait for a try that would come too late.
    if (this.#deadline !== undefined)
      return Math.max(now, this.#backoffUntil, this.#retryAfter) >= this.#deadline;
    const waitedMillis = Math.max(now, this.#retryAfter) - Math.max(endedAt, this.#askingSince ?? Infinity);
    return waitedMillis > this.options.patienceMillis || now - endedAt > this.options.longestEndMillis;
  }

  #tick(): void {
    const { queue } = this;
    if (this.#endedAt === undefined) {
      queue.scan(false);
      if (this.options.hasEnded()) this.#end();
    } else {
      queue.keepLocks();
      if (this.#isOutOfTime(this.#endedAt)) this.#abort.abort();
    }
    // Someone who waits for the end gets one message, and not two.
    if (this.#deadline === undefined) this.#report(false);
    this.#wake?.();
    // A large folder takes longer to list.
    const millis = this.#endedAt === undefined ? Math.min(500 + queue.parts.length / 2, 5000) : 100;
    this.#timer = setTimeout(() => this.#tick(), millis);
  }

  #report(isLast: boolean): void {
    const { queue, options } = this;
    if (!options.say || (!isLast && performance.now() - this.#said.at < QUIET_MILLIS)) return;
    // One failure that the next try mends is not worth a line.
    const isLasting = isLast || this.#failures > 1 || this.#failure?.outcome === 'misdirected';
    const failure = isLasting ? this.#failure : undefined;
    const text = troubleText(queue, options.origin, failure);
    const advice = isLast && queue.keepsUnsentFiles() ? options.advice : undefined;
    if (!advice && (text === this.#said.text || (this.#failure && !failure))) return;
    const { origin } = options;
    const hasRecovered = this.#said.isFailure && !failure;
    const sentences = [
      hasRecovered ? `Pushing to ${origin} works again.` : !failure && `Pushing to ${origin}:`,
      text,
      failure &&
        !isLast &&
        `It is tried again, with ${plural(queue.length, 'file')} waiting in ${queue.folder}.`,
      advice,
    ];
    options.say(sentences.filter(Boolean).join(' '));
    this.#said = { at: performance.now(), text, isFailure: failure !== undefined };
  }
}

/** Resolves, with the failure that left something unsent if one did, once the queue is closed. */
export function drain(queue: Queue, options: DrainOptions): Promise<Failure | undefined> {
  return new Drain(queue, options).run();
}
