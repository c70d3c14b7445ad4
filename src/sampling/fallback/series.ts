// Continuous mode on a fallback engine. native/stream/rotation.h has the same rules.
import { randomBytes } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { causeOf, say } from '../../base/messages';
import type { Recording, Rotation } from '../engine';
import { ProfileFolder } from '../output/profile-folder';
import { asOwnTime } from '../own-time';
import { clearTimeout, setTimeout } from '../real-timers';
import { gapAfterSave } from './save-gap';
import type { FallbackStream } from './stream';

/** The share of a service's time that saving between cuts may take. */
const SAVING_SHARE = 0.01;
/** About 12 MB. */
const MOST_STACKS = 2 ** 17;
/** Timers count whole milliseconds. A cut that came early would leave a sliver of a part. */
const CUT_DELAY_MILLIS = 2;
/** If the wall clock is further than this from the end of the last part, it was set or the machine slept. */
const CLOCK_STEP_MILLIS = 1000;

// Saved at load, since the program's tests may replace the clock later.
const unixNow = Date.now;

/** Saves a stream as a series of files. It works from a timer, so a part lasts for as long as the loop is blocked. */
export class Series implements Recording {
  part = 0;
  readonly #name = randomBytes(4).toString('hex');
  readonly #folder: ProfileFolder;
  #timer: NodeJS.Timeout | undefined;
  #isOpen = true;
  /** When the part began, in Unix milliseconds. */
  #startedAt = 0;
  #writtenBytes = 0;
  /** The part's size at its first save, without scripts. That is mostly what the next part would need too. */
  #firstBytes: number | undefined;

  constructor(
    private readonly stream: FallbackStream,
    private readonly rotation: Rotation,
  ) {
    this.#folder = new ProfileFolder(rotation);
    this.#beginPart(unixNow() - stream.elapsedMillis);
    this.#wait(0);
  }

  /** Cuts are due at multiples of the period on the wall clock, so that a fleet's files line up. */
  get millisToCut(): number {
    const { everyMillis } = this.rotation;
    return everyMillis - (this.#startedAt % everyMillis) + CUT_DELAY_MILLIS - this.stream.elapsedMillis;
  }

  snapshot(): Uint8Array {
    this.#whileOpen(() => this.#write(this.stream.next()));
    return new Uint8Array();
  }

  stop(): Uint8Array {
    this.#whileOpen(() => {
      this.#write(this.stream.last());
      this.#folder.finishFile(this.stream.end());
    });
    this.#close();
    return new Uint8Array();
  }

  #beginPart(startedAt: number): void {
    const { part } = this;
    this.#startedAt = startedAt;
    this.#writtenBytes = 0;
    this.#firstBytes = undefined;
    this.#folder.beginFile(startedAt, this.#name, part);
    this.#write(
      this.stream.begin({ startedAt, series: this.#name, part, rotate: this.rotation.everyMillis }),
    );
  }

  #wait(savingMillis: number): void {
    const millis = Math.min(gapAfterSave(savingMillis, SAVING_SHARE), Math.max(this.millisToCut, 1));
    this.#timer = setTimeout(() => this.#whileOpen(() => this.#saveOrCut()), Math.ceil(millis)).unref();
  }

  #saveOrCut(): void {
    const before = performance.now();
    const isDue = this.millisToCut <= 0;
    if (!isDue) this.#write(this.stream.next());
    if (isDue || this.#hasOutgrownCaps()) this.#cut();
    this.#wait(performance.now() - before);
  }

  #cut(): void {
    const cutAt = unixNow();
    this.#write(this.stream.untilCut());
    this.#folder.finishFile(this.stream.end());
    const endedAt = this.#startedAt + this.stream.savedMillis;
    // V8 read its clock at some time between our two readings.
    const isClockSteady = endedAt > cutAt - CLOCK_STEP_MILLIS && endedAt < unixNow() + CLOCK_STEP_MILLIS;
    this.part++;
    this.#beginPart(isClockSteady ? endedAt : cutAt);
  }

  /** Scripts do not count, as they have their own budget. */
  #hasOutgrownCaps(): boolean {
    const { scriptBytes, stackCount } = this.stream.writer;
    const bytes = this.#writtenBytes - scriptBytes;
    const first = (this.#firstBytes ??= bytes);
    return stackCount >= MOST_STACKS || bytes - first > Math.max(this.rotation.maxBytes / 10, first);
  }

  #write(chunk: Uint8Array): void {
    this.#writtenBytes += chunk.length;
    this.#folder.append(chunk);
  }

  /** Never throws, since an error from a timer would end the host. */
  #whileOpen(work: () => void): void {
    if (!this.#isOpen) return;
    try {
      asOwnTime(work);
    } catch (error) {
      say(`${causeOf(error)}. Sampling has stopped.`);
      this.stream.abandon();
      this.#close();
    }
  }

  #close(): void {
    this.#isOpen = false;
    clearTimeout(this.#timer);
    this.#folder.close();
  }
}
