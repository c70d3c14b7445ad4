// Counts the calls of every function on this thread, into a stream beside that of the samples.
import { randomBytes } from 'node:crypto';
import { ProfilerError } from '../base/errors';
import { causeOf, say } from '../base/messages';
import type { Recording } from '../sampling/engine';
import { appendChunk } from '../sampling/output/append';
import type { OutputFile } from '../sampling/output/output-file';
import { STREAM_ID_BYTES } from '../wire/chunk';
import { sideStreamWriter } from '../wire/side-stream';
import type { StreamWriter } from '../wire/stream-writer';
import { Counts, Coverage } from './coverage';
import { countChunks } from './write-counts';

export interface CountRequest {
  /** The JSON that a sampled stream of this thread would have. */
  readonly description: string;
  readonly sources: boolean;
  /** Without one, chunks are kept in memory. */
  readonly output?: OutputFile;
  /** Set in a run that only counts calls: the ids of the sampled runs that the counts belong to. */
  readonly countsFor?: readonly string[];
}

const NO_CHUNKS = new Uint8Array();

function cannotCount(why: string, cause?: unknown): ProfilerError {
  return new ProfilerError('ERR_PROFILER_CANNOT_COUNT', `Calls cannot be counted: ${why}.`, { cause });
}

/** Counts one thread's calls, from when it is made. */
class Counter {
  readonly #counts = new Counts();
  readonly #coverage: Coverage;
  readonly #startSeconds = process.uptime();

  constructor(private readonly sources: boolean) {
    if (process.env.NODE_V8_COVERAGE) {
      throw cannotCount(
        'NODE_V8_COVERAGE is set, and V8 has only one set of counters. Count in a run without code coverage',
      );
    }
    try {
      this.#coverage = Coverage.join(this.#counts);
    } catch (error) {
      throw cannotCount(`the inspector is unavailable (${causeOf(error)})`, error);
    }
  }

  /** Yields the counts and the end of the stream. If counting failed, the stream gets a notice that says why. */
  *chunks(writer: StreamWriter): Generator<Uint8Array> {
    try {
      this.#coverage.read();
      if (this.#counts.isSpoiled) throw new Error("another tool, such as code coverage, used V8's counters");
      yield* countChunks(writer, this.#coverage, this.#counts, this.sources);
    } catch (error) {
      writer.notice(0, `Calls could not be counted: ${causeOf(error)}.`);
    }
    writer.end(1e6 * (process.uptime() - this.#startSeconds));
    yield writer.flush();
  }

  stop(): void {
    this.#coverage.leave(this.#counts);
  }
}

function countInMemory({ description, sources }: CountRequest): Recording {
  const counter = new Counter(sources);
  const id = randomBytes(STREAM_ID_BYTES);
  const snapshot = () =>
    Buffer.concat([...counter.chunks(sideStreamWriter(description, { holds: 'counts' }, id))]);
  return {
    snapshot,
    stop() {
      try {
        return snapshot();
      } finally {
        counter.stop();
      }
    },
  };
}

function countIntoFile({ description, sources, countsFor }: CountRequest, output: OutputFile): Recording {
  const writer = sideStreamWriter(description, { holds: 'counts', countsFor });
  let counter: Counter | undefined;
  try {
    counter = new Counter(sources);
  } catch (error) {
    writer.notice(0, `${causeOf(error)}.`);
    writer.end(0);
  }
  try {
    // The stream's start is written at once. If the thread is killed, a reader then knows that its counts are missing.
    appendChunk(output, writer.flush());
  } catch (error) {
    say(`${causeOf(error)}. Calls are not counted.`);
    counter?.stop();
    counter = undefined;
  }
  return {
    snapshot: () => NO_CHUNKS,
    stop() {
      try {
        for (const chunk of counter?.chunks(writer) ?? []) appendChunk(output, chunk);
      } finally {
        counter?.stop();
      }
      return NO_CHUNKS;
    },
  };
}

/**
 * Counts this thread's calls into a stream of their own. If it cannot, it says so in the output file, or else throws.
 */
export function startCounting(request: CountRequest): Recording {
  return request.output ? countIntoFile(request, request.output) : countInMemory(request);
}
