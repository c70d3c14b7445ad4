// Turns what V8's own profilers give into the chunks of our streams.
import { performance } from 'node:perf_hooks';
import { StreamWriter } from '../../wire/stream-writer';
import type { V8Profile, V8Profiler } from '../../wire/v8-profile';
import type { RecordingRequest } from '../engine';
import { HeapRecorder } from './heap-recorder';
import { HeapSampler } from './heap-sampler';
import { KeptScripts } from './kept-scripts';
import { Transcriber } from './transcriber';

/** The heap sampler holds an object of many gaps, which must stay small. */
const LARGEST_MEMORY_GAP = 250_000;
const HEAP_NOTICE =
  "Memory has only --metric retained, from V8's heap sampler. That names only functions, and misses Buffers and some objects of optimized code.";

/** The same samples at the same times, in a profile whose start is `micros` before its end. */
function lasting(profile: V8Profile, micros: number): V8Profile {
  const startMicros = profile.endMicros - Math.round(micros);
  const shift = profile.startMicros - startMicros;
  const deltaMicros = profile.deltaMicros.map((delta, index) => (index === 0 ? delta + shift : delta));
  return { ...profile, startMicros, deltaMicros };
}

/** One thread's stream. In continuous mode it is a series of streams, one for each part. */
export class FallbackStream {
  readonly #description: object;
  readonly #heap: HeapRecorder | undefined;
  readonly #keptScripts: KeptScripts | undefined;
  #writer!: StreamWriter;
  #transcriber!: Transcriber;
  #beganAt = performance.now();
  /** When the last profile was taken, on our clock and on V8's. */
  #taken: { readonly at: number; readonly v8Micros: number } | undefined;

  /** Throws, with the cause as its message, if allocations were asked for and cannot be sampled. */
  constructor(
    private readonly profiler: V8Profiler,
    private readonly request: RecordingRequest,
    private readonly periodMicros: number,
  ) {
    const memoryGap = request.memoryGap && Math.min(request.memoryGap, LARGEST_MEMORY_GAP);
    const memory = memoryGap ? { memoryGap, metrics: ['time', 'retained'] } : {};
    this.#description = { ...(JSON.parse(request.description) as object), ...memory };
    this.#heap = memoryGap ? new HeapRecorder(new HeapSampler(memoryGap)) : undefined;
    this.#keptScripts = request.rotation && new KeptScripts(request.rotation.maxBytes);
  }

  get writer(): StreamWriter {
    return this.#writer;
  }

  get elapsedMillis(): number {
    return performance.now() - this.#beganAt;
  }

  /** How long the stream was when it was last saved. */
  get savedMillis(): number {
    return this.#transcriber.endMicros / 1000;
  }

  /** Begins the stream, or the next part where the last one ended. `fields` are added to its description. */
  begin(fields: object = {}): Uint8Array {
    this.#beganAt = this.#taken?.at ?? this.#beganAt;
    this.#keptScripts?.beginPart();
    this.#writer = new StreamWriter(JSON.stringify({ ...this.#description, ...fields }));
    this.#transcriber = new Transcriber(this.#writer, this.periodMicros, this.request.sources, {
      keptScripts: this.#keptScripts,
      startMicros: this.#taken?.v8Micros,
    });
    if (this.#heap) this.#writer.notice(0, HEAP_NOTICE);
    this.#heap?.writeTo(this.#writer, this.#transcriber, this.#beganAt);
    // Every part has a reading, since a report on memory refuses a folder in which one stream has none.
    if (this.request.rotation && !this.#taken) this.#heap?.read();
    else this.#heap?.readIfDue();
    return this.#writer.flush();
  }

  /** All that is new. The heap is read only now and then, unless the user has asked for a snapshot. */
  next(isAskedFor = false): Uint8Array {
    // Time comes first, since the collection of a reading can take a finished script's text and name with it.
    this.#add('take');
    if (isAskedFor) this.#heap?.read();
    else this.#heap?.readIfDue();
    return this.#writer.flush();
  }

  /** The samples up to now, for the end of a part. A reading of the heap would fall after that end. */
  untilCut(): Uint8Array {
    this.#add('take');
    return this.#writer.flush();
  }

  /** Stops sampling, and returns all that is new. */
  last(): Uint8Array {
    this.#add('stop');
    this.#heap?.stop();
    return this.#writer.flush();
  }

  /** The end record, in a chunk of its own. Call it just after `untilCut` or `last`. */
  end(): Uint8Array {
    this.#writer.end(this.#transcriber.endMicros);
    return this.#writer.flush();
  }

  /** Stops sampling after a failure, and writes nothing. */
  abandon(): void {
    try {
      this.#heap?.stop();
      this.profiler.stop();
    } catch {
      // It had stopped already.
    }
  }

  #add(how: keyof V8Profiler): void {
    const at = performance.now();
    let profile = this.profiler[how]();
    // V8's first profile starts before its walk of the heap. Every later part would be dated too late by that long.
    if (this.request.rotation && !this.#taken) profile = lasting(profile, 1000 * (at - this.#beganAt));
    this.#taken = { at, v8Micros: profile.endMicros };
    if (profile.notice) this.#writer.notice(1000 * this.elapsedMillis, profile.notice);
    this.#transcriber.add(profile);
  }
}
