// The two engines that stand in for the native one. Both turn the output of V8's own profilers into our stream.
import { performance } from 'node:perf_hooks';
import { clearTimeout, setTimeout } from 'node:timers';
import { causeOf, say } from '../../base/messages';
import { StreamWriter } from '../../wire/stream-writer';
import type { V8Profiler } from '../../wire/v8-profile';
import type { Engine, Recording, RecordingRequest } from '../engine';
import { ChunkAppender } from '../output/chunk-appender';
import { asOwnTime } from '../own-time';
import { HeapRecorder } from './heap-recorder';
import { HeapSampler } from './heap-sampler';
import { startInspectorProfiler } from './inspector';
import { Transcriber } from './transcriber';
import { startV8ProfilerNext } from './v8-profiler-next';

const SHORTEST_SAVE_GAP_MILLIS = 1000;
const LONGEST_SAVE_GAP_MILLIS = 30_000;
/** Saving pauses the thread for a time that grows with the heap. This spacing keeps it to about 5% of the run. */
const GAP_PER_SAVING_TIME = 20;
/** The heap sampler holds an object of many gaps, which must stay small. */
const LARGEST_MEMORY_GAP = 250_000;
const HEAP_NOTICE =
  "Memory has only --metric retained, from V8's heap sampler. That names only functions, and misses Buffers and some objects of optimized code.";

/** A profiler that takes no samples, for `until`. These engines cannot tell which samples fell in the captured call. */
function startWithoutSamples(): V8Profiler {
  const startMicros = 1000 * performance.now();
  const root = {
    id: 1,
    name: '(root)',
    url: '',
    scriptId: '0',
    line: 0,
    column: 0,
    children: [],
    lineHits: [],
  };
  const take = () => ({
    nodes: [root],
    samples: [],
    deltaMicros: [],
    startMicros,
    endMicros: 1000 * performance.now(),
  });
  return { take, stop: take };
}

/** Throws, with the cause as its message, if allocations were asked for and cannot be sampled. */
function startHeap({ description, memoryGap }: RecordingRequest): {
  description: string;
  sampler?: HeapSampler;
} {
  if (!memoryGap) return { description };
  const gap = Math.min(memoryGap, LARGEST_MEMORY_GAP);
  const memory = { memoryGap: gap, metrics: ['time', 'retained'] };
  return {
    description: JSON.stringify({ ...(JSON.parse(description) as object), ...memory }),
    sampler: new HeapSampler(gap),
  };
}

function chunksOf(profiler: V8Profiler, request: RecordingRequest, periodMicros: number) {
  const { description, sampler } = startHeap(request);
  const writer = new StreamWriter(description);
  const transcriber = new Transcriber(writer, periodMicros, request.sources);
  const heap = sampler && new HeapRecorder(sampler, writer, transcriber);
  if (heap) writer.notice(0, HEAP_NOTICE);
  return {
    writer,
    first: writer.flush(),
    next(isAskedFor: boolean) {
      // Time comes first, since the collection of a reading can take a finished script's text and name with it.
      transcriber.add(profiler.take());
      if (isAskedFor) heap?.read();
      else heap?.readIfDue();
      return writer.flush();
    },
    last() {
      transcriber.add(profiler.stop());
      heap?.stop();
      writer.end(transcriber.endMicros);
      return writer.flush();
    },
    /** Stops sampling, and writes nothing. */
    abandon() {
      heap?.stop();
      profiler.stop();
    },
  };
}

type Chunks = ReturnType<typeof chunksOf>;

function keepInMemory(chunks: Chunks): Recording {
  const kept = [chunks.first];
  const keep = (chunk: Uint8Array) => (kept.push(chunk), Buffer.concat(kept));
  return { snapshot: () => keep(chunks.next(true)), stop: () => keep(chunks.last()) };
}

/** Appends chunks to the file from a timer, so nothing is saved while the event loop is blocked. */
function saveToFile(chunks: Chunks, output: NonNullable<RecordingRequest['output']>): Recording {
  const file = new ChunkAppender(output);
  let timer: NodeJS.Timeout | undefined;
  let isOpen = true;

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    clearTimeout(timer);
    file.close();
  }

  function save(makeChunk: () => Uint8Array, isLast = false): void {
    if (!isOpen) return;
    try {
      file.append(asOwnTime(makeChunk), isLast);
    } catch (error) {
      say(`${causeOf(error)}. Sampling has stopped.`);
      try {
        close();
        chunks.abandon();
      } catch {
        // It had stopped already.
      }
    }
  }

  function saveAndWait(makeChunk: () => Uint8Array): void {
    const before = performance.now();
    save(makeChunk);
    const earnedMillis = GAP_PER_SAVING_TIME * (performance.now() - before);
    const gapMillis = Math.min(Math.max(earnedMillis, SHORTEST_SAVE_GAP_MILLIS), LONGEST_SAVE_GAP_MILLIS);
    if (isOpen) timer = setTimeout(saveAndWait, gapMillis, () => chunks.next(false)).unref();
  }

  saveAndWait(() => chunks.first);
  return {
    snapshot() {
      save(() => chunks.next(false));
      return new Uint8Array();
    },
    stop() {
      save(() => chunks.last(), true);
      close();
      return new Uint8Array();
    },
  };
}

function fallbackEngine(name: Engine['name'], startProfiler: (periodMicros: number) => V8Profiler): Engine {
  return {
    name,
    start(request) {
      const periodMicros = Math.round(1e6 / request.rate);
      return asOwnTime(() => {
        const profiler = request.holdsSamples ? startWithoutSamples() : startProfiler(periodMicros);
        const startedAt = performance.now();
        let chunks: Chunks;
        try {
          chunks = chunksOf(profiler, request, periodMicros);
        } catch (error) {
          profiler.stop();
          throw error;
        }
        return {
          ...(request.output ? saveToFile(chunks, request.output) : keepInMemory(chunks)),
          elapsedMillis: () => performance.now() - startedAt,
          part: () => 0,
          millisToRotation: () => Infinity,
          append(records) {
            chunks.writer.append(records);
            return true;
          },
          release: () => undefined,
        };
      });
    },
  };
}

export const v8ProfilerNextEngine = fallbackEngine('v8-profiler-next', startV8ProfilerNext);
export const inspectorEngine = fallbackEngine('inspector', startInspectorProfiler);
