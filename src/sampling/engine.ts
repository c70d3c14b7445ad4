import type { OutputFile } from './output/output-file';

/** A full collection stops the program, for about a millisecond a megabyte at worst. */
export const LARGEST_HEAP_TO_COLLECT = 256 * 2 ** 20;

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
  /** The mean bytes between sampled allocations. Without it, none are sampled. */
  readonly memoryGap?: number;
  /** Whether to find what holds the sampled allocations, at each snapshot and at the end. Only the native engine can. */
  readonly findsHolders?: boolean;
  /**
   * A file opened for appending, whose header is already written. The engine writes chunks to it as the run
   * goes, and closes it. Without one, chunks are kept in memory.
   */
  readonly output?: OutputFile & { readonly fd: number };
  /** In place of `output`: write a series of files. */
  readonly rotation?: Rotation;
}

export interface Rotation {
  /** An absolute path. */
  readonly folder: string;
  readonly everyMillis: number;
  /** When the folder holds more than this, its oldest files are removed. */
  readonly maxBytes: number;
}

/** One stream being recorded on this thread. */
export interface Recording {
  /** The chunks so far, with no file header; if they go to a file, it writes them and gives none. They have no end record. */
  snapshot(): Uint8Array;
  /** Ends the stream, frees everything, and returns what `snapshot` would, plus the end record. */
  stop(): Uint8Array;
}

/** What the native engine offers to tracked calls, labels and spans. */
export interface Probe {
  /** `ControlWords` in native/engine/thread_sampler.h. */
  readonly controlWords: Int32Array;
  /**
   * Call it just before a promise job. If the job resumes an `await`, the engine writes that stack to every stream,
   * under `number`, and returns true.
   */
  markAwait(number: number): boolean;
  isPending(promise: object): boolean;
  /**
   * Defines a label set or the name of a span, given as the body of its record, for all of this thread's recordings.
   * Returns its id, or 0 if there are too many.
   */
  defineLabels(body: Uint8Array): number;
}

export interface EngineRecording extends Recording {
  readonly probe?: Probe;
  /** The number of the part being written. It rises at each rotation, which another thread may make at any time. */
  part(): number;
  /** The time until the next rotation. Infinity if the recording does not rotate. */
  millisToRotation(): number;
  /** The time since the current part began. */
  elapsedMillis(): number;
  /** Adds whole records to the stream. Returns false, and adds nothing, if `part` is over. */
  append(records: Uint8Array, part?: number): boolean;
  /** With `holdsSamples`: writes the held samples from this time in the stream on. */
  release(fromMillis: number): void;
}

export interface Engine {
  readonly name: 'native' | 'v8-profiler-next' | 'inspector';
  /** Throws, with the cause as its message, if this engine cannot sample this thread. */
  start(request: RecordingRequest): EngineRecording;
}
