// The loop of pushing. It scans the queue, sends what waits, backs off after failures and reports trouble, until the
// caller says that the end has come.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { plural } from '../base/numbers';
import { sharedClockMillis } from '../modes/pushing/protocol';
import type { Failure } from './backend';
import { collectGarbage } from './footprint';
import type { Queue } from './queue';
import { lossesText } from './totals';

const FIRST_BACKOFF_MILLIS = 1000;
const LONGEST_BACKOFF_MILLIS = 60_000;
const MESSAGE_GAP_MILLIS = 60_000;
/** At the end, the time allowed for counting the samples in the files that were not sent. */
const COUNTING_MILLIS = 3000;
/** The time between scans. While nothing is urgent, it is a share of the period of rotation. */
const SCAN = { shortestMillis: 500, longestMillis: 5000, perRotation: 4 };

interface DrainOptions {
  /** The server, as messages name it. */
  readonly origin: string;
  /** Asked after each scan. Once it returns true, only the files that are already there are sent. */
  hasEnded(): boolean;
  /**
   * Limits that apply after the end: how long the server may keep failing, and how long the remaining work may take.
   */
  readonly patienceMillis: number;
  readonly longestEndMillis: number;
  /**
   * Resolves to a time on the shared clock, and so declares the end. That deadline replaces the two limits above.
   */
  readonly deadline?: Promise<number>;
  /** Resolves once the end may be near. Until then, a folder of long rotations is scanned less often. */
  readonly endIsNear?: Promise<void>;
  /** Added to the last message if files are left that could still be sent. */
  readonly advice?: string;
  /** Called before each try to send a file. */
  onSend?(): void;
  /** Called at most once a minute, and once more at the end. */
  say?(message: string): void;
}

/**
 * The wait doubles with each failure. A random part of up to half is taken off, so that many hosts do not all retry
 * at once.
 */
export function backoffMillis(failures: number, random = Math.random()): number {
  return (Math.min(FIRST_BACKOFF_MILLIS * 2 ** (failures - 1), LONGEST_BACKOFF_MILLIS) * (1 + random)) / 2;
}

/** Sentences about everything that has gone wrong. Empty if nothing has. */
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
  #isEndFar = false;
  #failure: Failure | undefined;
  #failures = 0;
  /** When the server was first asked since it last accepted or refused a request. */
  #askingSince: number | undefined;
  #backoffUntil = 0;
  #retryAfter = 0;
  #lastMessage = { at: -Infinity, text: '', isFailure: false };

  constructor(
    private readonly queue: Queue,
    private readonly options: DrainOptions,
  ) {}

  async run(): Promise<Failure | undefined> {
    const { queue } = this;
    this.#isEndFar = this.options.endIsNear !== undefined;
    this.#tick();
    void this.options.endIsNear?.then(() => {
      this.#isEndFar = false;
      this.#tickNow();
    });
    void this.options.deadline?.then((deadline) => this.#setDeadline(deadline));
    while (!this.#abort.signal.aborted && (this.#endedAt === undefined || queue.length > 0)) {
      const mayAsk = sharedClockMillis() >= Math.max(this.#backoffUntil, this.#retryAfter);
      if (queue.length > 0 && mayAsk) {
        this.options.onSend?.();
        await this.#send();
      } else if (!queue.inspectNext()) {
        await new Promise<void>((resolve) => (this.#wake = resolve));
        continue;
      }
      collectGarbage();
      await nextTurn();
    }
    this.#isOver = true;
    clearTimeout(this.#timer);
    const countUntil = Math.min(sharedClockMillis() + COUNTING_MILLIS, this.#deadline ?? Infinity);
    while (sharedClockMillis() < countUntil && queue.inspectNext());
    queue.close();
    if (queue.length === 0) this.#failure = undefined;
    this.#report(true);
    return this.#failure;
  }

  async #send(): Promise<void> {
    const failure = await this.queue.sendNext(this.#abort.signal, {
      onRequest: () => (this.#askingSince ??= sharedClockMillis()),
      onAnswer: () => {
        this.#askingSince = this.#failure = undefined;
        this.#failures = 0;
      },
    });
    if (!failure) return;
    // If we aborted this request ourselves, the failure before it says more about the cause, and is kept.
    if (!this.#abort.signal.aborted || !this.#failure) this.#failure = failure;
    const now = sharedClockMillis();
    this.#backoffUntil = now + backoffMillis(++this.#failures);
    this.#retryAfter = now + (failure.retryAfterMillis ?? 0) * (1 + Math.random() / 10);
    if (failure.outcome === 'misdirected' && this.#endedAt !== undefined) this.#abort.abort();
  }

  #end(): void {
    this.queue.scan(true);
    this.#endedAt = sharedClockMillis();
    this.#backoffUntil = this.#failures = 0;
  }

  #setDeadline(deadline: number): void {
    if (this.#isOver) return;
    this.#deadline = deadline;
    this.#end();
    this.#tickNow();
  }

  #tickNow(): void {
    if (this.#isOver) return;
    clearTimeout(this.#timer);
    this.#tick();
  }

  #isOutOfTime(endedAt: number): boolean {
    const now = sharedClockMillis();
    // Give up at once if the next try would come after the deadline.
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
    // With a deadline, the root is waiting to exit. It gets only the final message.
    if (this.#deadline === undefined) this.#report(false);
    this.#wake?.();
    this.#timer = setTimeout(
      () => this.#tick(),
      this.#endedAt === undefined ? this.#millisToNextScan() : 100,
    );
  }

  #millisToNextScan(): number {
    const { parts, length } = this.queue;
    // A large folder takes longer to list, so it is scanned less often.
    let millis = SCAN.shortestMillis + parts.length / 2;
    if (this.#isEndFar && length === 0 && parts.length > 0) {
      const rotation = parts.reduce((least, { stream }) => Math.min(least, stream?.rotate ?? 0), Infinity);
      millis = Math.max(millis, rotation / SCAN.perRotation);
    }
    return Math.min(millis, SCAN.longestMillis);
  }

  #report(isLast: boolean): void {
    const { queue, options } = this;
    if (!options.say || (!isLast && sharedClockMillis() - this.#lastMessage.at < MESSAGE_GAP_MILLIS)) return;
    // A single failure is not reported, since the next try may succeed.
    const isLasting = isLast || this.#failures > 1 || this.#failure?.outcome === 'misdirected';
    const failure = isLasting ? this.#failure : undefined;
    const text = troubleText(queue, options.origin, failure);
    const advice = isLast && queue.keepsUnsentFiles() ? options.advice : undefined;
    if (!advice && (text === this.#lastMessage.text || (this.#failure && !failure))) return;
    const { origin } = options;
    const hasRecovered = this.#lastMessage.isFailure && !failure;
    const sentences = [
      hasRecovered ? `Pushing to ${origin} works again.` : !failure && `Pushing to ${origin}:`,
      text,
      failure &&
        !isLast &&
        `It is tried again, with ${plural(queue.length, 'file')} waiting in ${queue.folder}.`,
      advice,
    ];
    options.say(sentences.filter(Boolean).join(' '));
    this.#lastMessage = { at: sharedClockMillis(), text, isFailure: failure !== undefined };
  }
}

/** Resolves once the queue is closed. If a failure left something unsent, it resolves to that failure. */
export function drain(queue: Queue, options: DrainOptions): Promise<Failure | undefined> {
  return new Drain(queue, options).run();
}
