import type { RunningRecording } from '../sampling/running';
import type { Call, TrackedName } from './call';
import { CallRecords } from './call-records';
import type { DurationBatch } from './duration-batch';

/** All that has happened since the last flush. */
export interface FlushedCalls {
  readonly names: readonly TrackedName[];
  readonly batches: readonly (readonly [TrackedName, DurationBatch])[];
  readonly calls: readonly Call[];
  readonly ownFolders: Iterable<string>;
  readonly notices: readonly string[];
}

/** Takes tracked calls to one recording. */
export interface CallWriter {
  /** Returns true if a new part of a rotating recording has begun. */
  take(flushed: FlushedCalls): boolean | void;
  /** Writes whatever it has held back. */
  save(): void;
}

const FALLBACK_NOTICE =
  'This engine times tracked calls, but cannot tell which call a sample fell in, or at which `await` a call waited.';

/** Writes everything as it comes. */
export class DirectCallWriter implements CallWriter {
  #records: CallRecords;

  constructor(private readonly recording: RunningRecording) {
    this.#records = new CallRecords(recording.stream);
  }

  take(flushed: FlushedCalls): boolean {
    if (flushed.names.length === 0) return false;
    const first = this.#records;
    // The engine cuts on a thread of its own, at any moment. Each part defines its own names.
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
