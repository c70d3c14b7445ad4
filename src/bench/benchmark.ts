import { performance } from 'node:perf_hooks';
import { tallySamples } from '../analysis/select/tally';
import { profileFromChunks } from '../api/profile';
import type { Profile } from '../api/types';
import { ProfilerError } from '../base/errors';
import { parseDescription } from '../formats/read/description';
import { recordInMemory } from '../modes/sampler';
import { SampleKind } from '../profile/records';
import type { Recording } from '../sampling/engine';
import type { Settings } from '../sampling/options';
import { clopperPearson, type Interval, samplesForHalfWidth } from '../stats/share';
import { bytesAllocatedIn, gapFor } from './bytes';
import { ASYNC_LOOP, DRIVER, isThenable, kept, loops, primeLoops, SYNC_LOOP } from './loops';
import { type BenchmarkOptions, benchmarkSettings, type BenchmarkSettings } from './options';
import { Progress } from './progress';
import { BenchmarkRecording } from './without-harness';

export type { BenchmarkOptions };

export interface BenchmarkProfile extends Profile {
  /** The calls that were sampled. Those of the warm-up are not among them. */
  readonly iterations: number;
  /** The mean time that a call took by the clock, waiting included, less the profiler's and the harness's own. */
  readonly msPerIteration: number;
  /** Only with `memory`: the mean bytes that a call allocated, without the harness's own. */
  readonly bytesPerIteration?: number;
  /** Its 95% confidence interval. */
  readonly bytesPerIterationInterval?: [low: number, high: number];
  /** The half-width of the widest interval, which is that of a share of 50%. */
  readonly precision: number;
  /** Whether the time limit came before the precision that was asked for. */
  readonly timedOut: boolean;
}

type AsOwnWork = <Result>(work: () => Result) => Result;

/**
 * Calls are made in batches of about this length, so that reading the clock adds nothing to a short function's time.
 */
const BATCH_MS = 5;
const LARGEST_BATCH = 2 ** 28;
/**
 * The least time between two counts of the samples. Counting decodes the recording, which disturbs the CPU's caches.
 */
const SHORTEST_STAGE_MS = 50;

let isRunning = false;

function totalWeight({ samples }: BenchmarkRecording, kind?: number): number {
  return samples.weight.reduce(
    (sum, weight, row) => ((kind ?? samples.kind[row]) === samples.kind[row] ? sum + weight : sum),
    0,
  );
}

function busySamples({ description, samples }: BenchmarkRecording): number {
  const described = parseDescription(description, 'The benchmark');
  const stream = { ...described, samples, id: '', durationMicros: 0, ended: false, usage: null, notices: [] };
  const stacks = samples.stack.reduce((most, stack) => Math.max(most, stack + 1), 0);
  return tallySamples([stream], stacks, described.clock).samples;
}

class Benchmark {
  readonly #progress = new Progress();
  readonly #isBuiltin: boolean;
  #isAsync = false;
  #batch = 1;
  #batchBegan = -Infinity;
  #iterations = 0;

  constructor(
    private readonly fn: () => unknown,
    private readonly settings: BenchmarkSettings,
    private readonly asOwnWork: AsOwnWork,
  ) {
    // A bound function also reads as native code. That is harmless: it only keeps the few samples of its trampoline.
    this.#isBuiltin = /\{\s*\[native code]\s*}$/.test(Function.prototype.toString.call(fn));
  }

  /**
   * Runs the benchmark. The name marks it on a stack: what runs under it, outside the loops, is left out of the shares.
   */
  async 'profiler: benchmark'(): Promise<BenchmarkProfile> {
    const { warmupMs, timeLimitMs, precision } = this.settings;
    let { sampling } = this.settings;
    // The number of samples is fixed beforehand. Stopping on what they show would spoil the intervals.
    const wanted = samplesForHalfWidth(precision);
    let recording: Recording | undefined;
    try {
      await primeLoops();
      // Sampling memory changes how V8 compiles, so it must have been on before the code is warmed up.
      if (sampling.memory)
        recording = this.asOwnWork(() => recordInMemory({ ...sampling, memoryEvery: undefined }));
      const warmupBegan = performance.now();
      for (
        let elapsedMs = 0;
        elapsedMs < warmupMs || recording;
        elapsedMs = performance.now() - warmupBegan
      ) {
        if (recording && elapsedMs >= warmupMs / 2) {
          const trial = recording;
          recording = undefined;
          sampling = this.asOwnWork(() => this.#withGap(trial.stop(), elapsedMs));
          continue;
        }
        const pending = this.#runBatch();
        if (pending) await pending;
        this.#progress.show('warming up', 0);
      }

      recording = this.asOwnWork(() => recordInMemory(sampling));
      this.#iterations = 0;
      const began = performance.now();
      let expectedMs = (1000 * wanted) / sampling.rate;
      for (let elapsedMs = 0; elapsedMs < timeLimitMs;) {
        const pending = this.#runBatch();
        if (pending) await pending;
        elapsedMs = performance.now() - began;
        this.#progress.show('sampling', elapsedMs / Math.min(expectedMs, timeLimitMs));
        if (elapsedMs < expectedMs) continue;
        const samples = this.#samplesIn(recording);
        if (samples >= wanted) break;
        // The forecast is capped, since one made from a handful of samples could put the next count far too late.
        expectedMs = Math.min(wanted / samples, 4) * elapsedMs + SHORTEST_STAGE_MS;
      }
      const [finished, elapsedMs] = [recording, performance.now() - began];
      recording = undefined;
      return this.asOwnWork(() => this.#result(finished.stop(), elapsedMs, wanted));
    } finally {
      recording?.stop();
      kept.result = undefined;
      this.#progress.clear();
    }
  }

  /** The settings, with a gap that suits what the function allocated in a trial of this length. */
  #withGap(trial: Uint8Array, elapsedMs: number): Settings {
    const { sampling } = this.settings;
    if (sampling.memoryEvery !== undefined || this.#iterations === 0) return sampling;
    const profile = profileFromChunks(
      new BenchmarkRecording(trial, this.#isBuiltin).chunks(this.#iterations),
    );
    const bytesPerMs = (bytesAllocatedIn(profile)?.bytes ?? 0) / elapsedMs;
    return { ...sampling, memoryEvery: gapFor(bytesPerMs, this.settings) };
  }

  #samplesIn(recording: Recording): number {
    return this.asOwnWork(() => busySamples(new BenchmarkRecording(recording.snapshot(), this.#isBuiltin)));
  }

  /** Returns a promise only if there is something to wait for, so that nothing else runs between sync calls. */
  #runBatch(): PromiseLike<unknown> | undefined {
    const now = performance.now();
    const lastMs = now - this.#batchBegan;
    this.#batchBegan = now;
    if (lastMs < BATCH_MS / 2) this.#batch = Math.min(2 * this.#batch, LARGEST_BATCH);
    else if (lastMs > 2 * BATCH_MS) this.#batch = Math.ceil(this.#batch / 2);

    if (this.#isAsync) {
      this.#iterations += this.#batch;
      return loops[ASYNC_LOOP](this.fn, this.#batch);
    }
    this.#iterations += loops[SYNC_LOOP](this.fn, this.#batch);
    const { result } = kept;
    if (!isThenable(result)) return undefined;
    this.#isAsync = true;
    this.#batch = 1;
    // This first promise must also be awaited inside a loop, or the rest of its work would count as the harness's.
    return loops[ASYNC_LOOP](() => result, 1);
  }

  #result(chunks: Uint8Array, elapsedMs: number, wanted: number): BenchmarkProfile {
    const recording = new BenchmarkRecording(chunks, this.#isBuiltin);
    const samples = busySamples(recording);
    const ownShare = totalWeight(recording, SampleKind.own) / totalWeight(recording) || 0;
    const iterations = this.#iterations;
    const profile = profileFromChunks(recording.chunks(iterations));
    const allocated = this.settings.sampling.memory ? bytesAllocatedIn(profile) : undefined;
    return Object.assign(profile, {
      iterations,
      msPerIteration: (elapsedMs * (1 - ownShare)) / iterations,
      ...(allocated && {
        bytesPerIteration: allocated.bytes / iterations,
        bytesPerIterationInterval: allocated.bytesInterval.map((bytes) => bytes / iterations) as Interval,
      }),
      precision: 0.5 - clopperPearson(samples / 2, samples)[0],
      timedOut: samples < wanted,
    });
  }
}

export async function sampleBenchmark(
  fn: () => unknown,
  options: unknown,
  asOwnWork: AsOwnWork,
): Promise<BenchmarkProfile> {
  const settings = benchmarkSettings(fn, options);
  if (isRunning) {
    throw new ProfilerError(
      'ERR_PROFILER_BENCHMARK_RUNNING',
      'Another benchmark is running on this thread, and each would sample the other. Await one before starting the next.',
    );
  }
  isRunning = true;
  try {
    return await new Benchmark(fn, settings, asOwnWork)[DRIVER]();
  } finally {
    isRunning = false;
  }
}
