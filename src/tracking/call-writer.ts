import type { RunningRecording } from '../sampling/running';
import type { Call, TrackedName } from './call';
import { CallRecords } from './call-records';
import type { DurationBatch } from './duration-batch';

/** All that tracking has gathered since the last flush. */
export interface FlushedCalls {
  readonly names: readonly TrackedName[];
  readonly batches: readonly (readonly [TrackedName, DurationBatch])[];
  readonly calls: readonly Call[];
  readonly ownFolders: Iterable<string>;
  readonly notices: readonly string[];
}

/** Writes tracked calls to one recording. */
export interface CallWriter {
  /** Returns true if a new part of a rotating recording has begun. */
  take(flushed: FlushedCalls): boolean | void;
  /** Writes whatever the writer has held back. */
  save(): void;
}

const FALLBACK_NOTICE =
  'This engine times tracked calls, but cannot tell which call a sample fell in, or at which `await` a call waited.';

/** The writer of a recording without `until`. It writes each flush at once. */
export class DirectCallWriter implements CallWriter {
  #records: CallRecords;

  constructor(private readonly recording: RunningRecording) {
    this.#records = new CallRecords(recording.stream);
  }

  take(flushed: FlushedCalls): boolean {
    if (flushed.names.length === 0) return false;
    const first = this.#records;
    // The engine rotates files on its own thread, at any moment. If it does so during a write, the write is repeated
    // for the new part, which must define the names again.
    do {
      if (this.#records.isOver) this.#records = new CallRecords(this.recording.stream);
    } while (!this.#send(flushed) && this.#records.isOver);
    return this.#records !== first;
  }

  save(): void {
    // It holds nothing back.
  }

  #send({ names, batches, calls, ownFolders, notices }: FlushedCalls): boolean {
    const records = this.#records;
    return records.send(() => {
      for (const folder of ownFolders) records.ownFolder(folder);
      if (!this.recording.stream.probe) records.notice(FALLBACK_NOTICE);
      for (const notice of notices) records.notice(notice);
      records.names(names);
      for (const [name, batch] of batches) records.durations(name, batch);
      for (const call of calls) records.call(call, call.weight);
    });
  }
}
