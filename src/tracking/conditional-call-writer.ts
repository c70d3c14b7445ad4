import { type CallCondition, isInRange, parseCondition } from '../profile/duration-range';
import type { RunningRecording } from '../sampling/running';
import type { Call, TrackedName } from './call';
import { CallRecords } from './call-records';
import { DurationBatch } from './duration-batch';
import type { FlushedCalls, CallWriter } from './call-writer';

/** The writer holds between this many and twice as many of the latest sampled calls. */
const HELD_CALLS = 20_000;

const FALLBACK_NOTICE =
  'This engine cannot tell which call a sample fell in, so a conditional capture holds durations and no samples.';

/**
 * The writer of a recording with `until`. It holds recent calls in bounded memory. When a call meets the condition, it
 * writes that call, and the samples and other calls from its lifetime.
 */
export class ConditionalCallWriter implements CallWriter {
  readonly #records: CallRecords;
  readonly #condition: CallCondition;
  readonly #durations = new Map<TrackedName, DurationBatch>();
  readonly #notices = new Set<string>();
  #latest: Pick<FlushedCalls, 'names' | 'ownFolders'> = { names: [], ownFolders: [] };
  #older = new Set<Call>();
  #newer = new Set<Call>();
  #capturesLeft: number;

  constructor(private readonly recording: RunningRecording) {
    this.#records = new CallRecords(recording.stream);
    this.#condition = parseCondition(recording.until, 'The condition');
    this.#capturesLeft = recording.captures ?? 1;
    if (!recording.stream.probe) this.#notices.add(FALLBACK_NOTICE);
  }

  watches(name: string): boolean {
    return this.#condition.name === undefined || this.#condition.name === name;
  }

  /** Whether to capture an ended call. One that began before the recording is refused, as its start was not sampled. */
  wants(call: Call, firstName: TrackedName): boolean {
    return (
      isInRange(call.duration / 1000, this.#condition) &&
      (this.watches(call.name.text) || this.watches(firstName.text)) &&
      call.start >= this.#records.startedAt &&
      this.#capturesLeft > 0
    );
  }

  take({ names, ownFolders, batches, calls, notices }: FlushedCalls): void {
    this.#latest = { names, ownFolders };
    for (const notice of notices) this.#notices.add(notice);
    for (const [name, batch] of batches) {
      if (!this.#durations.has(name)) this.#durations.set(name, new DurationBatch());
      this.#durations.get(name)?.absorb(batch);
    }
    for (const call of calls) {
      if (call.own === 0 && !call.isOpen) continue;
      if (this.#newer.add(call).size < HELD_CALLS) continue;
      this.#older = this.#newer;
      this.#newer = new Set();
    }
  }

  /**
   * Captures a call. Call it just after the flush that included the call. Returns a function that runs `onCapture`,
   * which may stop the recording.
   */
  capture(call: Call, waits: Call['waits']): () => void {
    const records = this.#records;
    this.recording.stream.release(call.start - records.startedAt);
    records.send(() => {
      this.#writeTotals();
      for (const other of new Set([...this.#older, ...this.#newer])) {
        if (other !== call && (other.isOpen || other.end >= call.start)) records.call(other, 0);
      }
      records.call(call, call.isClocked ? 1 : 0, true, waits);
    });
    const isLast = --this.#capturesLeft === 0;
    return () => this.recording.onCapture?.(call.name.text, call.duration / 1e6, isLast);
  }

  save(): void {
    if (this.#latest.names.length > 0) this.#records.send(() => this.#writeTotals());
  }

  #writeTotals(): void {
    const records = this.#records;
    for (const folder of this.#latest.ownFolders) records.ownFolder(folder);
    for (const notice of this.#notices) records.notice(notice);
    records.names(this.#latest.names);
    for (const [name, batch] of this.#durations) records.durations(name, batch);
    this.#durations.clear();
  }
}
