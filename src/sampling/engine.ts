import type { OutputFile } from './output/output-file';

/** What an engine is asked to record. */
export interface RecordingRequest {
  /** Mean samples a second. */
  readonly rate: number;
  /** Whether source text goes into the stream. */
  readonly sources: boolean;
  /** The stream record's JSON. */
  readonly description: string;
  /** Whether samples are held in bounded memory, and written only when released. */
  readonly holdsSamples?: boolean;
  /**
   * A file opened for appending, whose header is already written. The engine writes chunks to it as the run
   * goes, and closes it. Without one, chunks are kept in memory.
   */
  readonly output?: OutputFile & { readonly fd: number };
  /** Instead, a series of files. Only the native engine can write one. */
  readonly rotation?: Rotation;
}

export interface Rotation {
  /** An absolute path. */
  readonly folder: string;
  readonly everyMillis: number;
  /** The oldest files in the folder are removed past this. */
  readonly maxBytes: number;
}

/** One stream being recorded on this thread. */
export interface Recording {
  /** The chunks so far, with no file header; empty when they go to a file. They end with no end record. */
  snapshot(): Uint8Array;
  /** Ends the stream, frees everything, and returns what `snapshot` would, plus the end record. */
  stop(): Uint8Array;
}

/** What the native engine offers to tracked calls and labels. */
export interface Probe {
  /** `ControlWords` in native/engine/thread_sampler.h. */
  readonly controlWords: Int32Array;
  /** Just before a promise job: if it resumes an `await`, gives every stream that stack under this number. */
  markAwait(number: number): boolean;
  isPending(promise: object): boolean;
  /** Gives the id, for all of this thread's recordings, of the label set with this record body. 0 if there are too many. */
  defineLabels(body: Uint8Array): number;
}

export interface EngineRecording extends Recording {
  readonly probe?: Probe;
  /** Which stream of a series is being written. Another thread may begin the next at any time. */
  part(): number;
  /** Until the next part is due; Infinity if none is. */
  millisToRotation(): number;
  /** Since the current stream began. */
  elapsedMillis(): number;
  /** Adds whole records to the stream. Returns false, and adds nothing, if `part` is over. */
  append(records: Uint8Array, part?: number): boolean;
  /** Writes the held samples from this time in the stream on. */
  release(fromMillis: number): void;
}

export interface Engine {
  readonly name: 'native' | 'v8-profiler-next' | 'inspector';
  /** Throws, with the cause as its message, if this engine cannot sample this thread. */
  start(request: RecordingRequest): EngineRecording;
}
