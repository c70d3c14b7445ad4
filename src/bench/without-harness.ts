// Rewrites a benchmark's recording so that it holds only the function. Readers then need no knowledge of the harness.
import { recordsOf } from '../formats/read/byte-reader';
import { type ChunkedStream, splitChunks } from '../formats/read/chunks';
import { DecodedStream } from '../formats/read/stream-decoder';
import { NONE, type SampleTable } from '../profile/model';
import {
  BUSY_KINDS,
  FunctionKind,
  RecordType,
  SampleKind,
  SIGN_UNIT,
  type ThreadState,
} from '../profile/records';
import { ByteWriter } from '../wire/byte-writer';
import { MemoryWriter } from '../wire/memory-writer';
import { poolRecord } from '../wire/pool-writer';
import { StreamWriter } from '../wire/stream-writer';
import { ASYNC_LOOP, DRIVER, SYNC_LOOP } from './loops';

const INPUT = 'The benchmark';
const REWRITTEN = new Set<number>([
  RecordType.stream,
  RecordType.stacks,
  RecordType.samples,
  RecordType.end,
  RecordType.typeName,
  RecordType.allocations,
  RecordType.types,
  RecordType.deaths,
  RecordType.signs,
  RecordType.poolWork,
]);

/** Whose code the innermost frame of a stack is. `calledByLoop` is V8's work for the loop, such as a builtin. */
const Zone = { elsewhere: 0, driver: 1, loop: 2, calledByLoop: 3, benchmark: 4 } as const;

export class BenchmarkRecording {
  readonly #chunked: ChunkedStream;
  readonly #stream: DecodedStream;
  /** By stack id. */
  readonly #zones: Uint8Array;
  /** The recording's samples, with those of the harness turned into the profiler's own time. */
  readonly samples: SampleTable;

  /** If the function is a builtin, it has no JavaScript frame, so all that the loop calls counts as its work. */
  constructor(chunks: Uint8Array, isBuiltin: boolean) {
    this.#chunked = splitChunks(chunks, INPUT).streams[0];
    const { stackParents, stackFrames, frames, functions, samples } = (this.#stream = new DecodedStream(
      this.#chunked,
      INPUT,
    ));
    const zones = (this.#zones = new Uint8Array(stackFrames.length + 1));
    stackFrames.forEach((frame, row) => {
      const { name, kind } = functions[frames[frame - 1].function - 1];
      let zone = zones[stackParents[row]];
      if (name === DRIVER) zone = Zone.driver;
      else if (name === SYNC_LOOP || name === ASYNC_LOOP) zone = Zone.loop;
      else if (zone === Zone.loop || zone === Zone.calledByLoop) {
        const mayBeJavaScript = kind === FunctionKind.javascript || kind >= FunctionKind.omitted;
        zone =
          isBuiltin || mayBeJavaScript || kind === FunctionKind.wasm ? Zone.benchmark : Zone.calledByLoop;
      }
      zones[row + 1] = zone;
    });
    const kind = samples.kind.map((one, row) =>
      one < BUSY_KINDS && this.#isHarness(samples.stack[row] + 1) ? SampleKind.own : one,
    );
    this.samples = { ...samples, kind };
  }

  get description(): string {
    return this.#stream.description;
  }

  /** The stream again, with stacks that begin at the function, and with its number of iterations. */
  chunks(iterations: number): Uint8Array {
    const { id, payloads } = this.#chunked;
    const streamId = Buffer.from(id, 'hex');
    const description = { ...(JSON.parse(this.description) as object), run: id, iterations };
    const writer = new StreamWriter(JSON.stringify(description), streamId);
    for (const { type, body } of recordsOf(payloads, INPUT))
      if (!REWRITTEN.has(type)) writer.copy(type, body.take(body.remaining));
    const newIds = this.#writeStacks(writer);
    this.#writeSamples(writer, newIds);
    const memory = new MemoryWriter(writer);
    for (const allocation of this.#stream.memory.records())
      if (!this.#isHarness(allocation.stack))
        memory.allocation({ ...allocation, stack: newIds[allocation.stack] });
    const { pool } = this.#stream;
    if (pool) {
      const idOf = (stack: number) => (this.#isHarness(stack) ? undefined : newIds[stack]);
      writer.copy(
        RecordType.poolWork,
        poolRecord(pool, (row) => idOf(pool.rows.stack[row] + 1)),
      );
    }
    writer.end(this.#stream.endMicros ?? 0);
    return writer.flush();
  }

  #isHarness(stackId: number): boolean {
    return this.#zones[stackId] !== Zone.elsewhere && this.#zones[stackId] !== Zone.benchmark;
  }

  /** Returns the new id of each stack, by its old id. */
  #writeStacks(writer: StreamWriter): Int32Array {
    const { stackParents, stackFrames } = this.#stream;
    const newIds = new Int32Array(stackFrames.length + 1);
    stackFrames.forEach((frame, row) => {
      if (!this.#isHarness(row + 1)) newIds[row + 1] = writer.stack(newIds[stackParents[row]], frame);
    });
    return newIds;
  }

  #writeSamples(writer: StreamWriter, newIds: Int32Array): void {
    const { kind, state, stack, weight, timeMicros, spanMicros, context } = this.samples;
    for (let row = 0; row < kind.length; row++) {
      writer.sample({
        kind: kind[row] as SampleKind,
        state: state[row] as ThreadState,
        stack: stack[row] === NONE ? 0 : newIds[stack[row] + 1],
        weight: weight[row],
        timeMicros: timeMicros[row],
        spanMicros: spanMicros[row],
        context: context[row],
      });
    }
    writer.recordBatches();
    const { tier, sign } = this.samples;
    if (!tier || !sign || tier.length === 0) return;
    const signs = new ByteWriter();
    tier.forEach((one, row) => signs.uint(one + SIGN_UNIT * sign[row]));
    writer.copy(RecordType.signs, signs.take());
  }
}
