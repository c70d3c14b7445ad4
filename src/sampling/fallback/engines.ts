// The two engines that stand in for the native one. Both turn the output of V8's own profilers into our stream.
import { performance } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';
import { causeOf, say } from '../../base/messages';
import type { V8Profiler } from '../../wire/v8-profile';
import type { Engine, EngineRecording, Recording, RecordingRequest } from '../engine';
import { ChunkAppender } from '../output/chunk-appender';
import { asOwnTime } from '../own-time';
import { clearTimeout, setTimeout } from '../real-timers';
import { startWithoutSamples, watched } from './idle-profiler';
import { startInspectorProfiler } from './inspector';
import { gapAfterSave } from './save-gap';
import { FallbackStream } from './stream';
import { startV8ProfilerNext } from './v8-profiler-next';
import { watchLongWaits, watchSigprof } from './watches';

/** The share of a run that saving may take. */
const SAVING_SHARE = 0.05;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- Only continuous mode loads it.
const loadSeries = () => require('./series') as typeof import('./series');

const finalChunks = (stream: FallbackStream) => Buffer.concat([stream.last(), stream.end()]);

function keepInMemory(stream: FallbackStream): Recording {
  const kept = [stream.begin()];
  const keep = (chunk: Uint8Array) => (kept.push(chunk), Buffer.concat(kept));
  return { snapshot: () => keep(stream.next(true)), stop: () => keep(finalChunks(stream)) };
}

/** Appends chunks to the file from a timer, so nothing is saved while the event loop is blocked. */
function saveToFile(stream: FallbackStream, output: NonNullable<RecordingRequest['output']>): Recording {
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
      stream.abandon();
      try {
        close();
      } catch {
        // Closing reports the same failure again.
      }
    }
  }

  function saveAndWait(makeChunk: () => Uint8Array): void {
    const before = performance.now();
    save(makeChunk);
    const gapMillis = gapAfterSave(performance.now() - before, SAVING_SHARE);
    if (isOpen) timer = setTimeout(saveAndWait, gapMillis, () => stream.next()).unref();
  }

  saveAndWait(() => stream.begin());
  return {
    snapshot() {
      save(() => stream.next());
      return new Uint8Array();
    },
    stop() {
      save(() => finalChunks(stream), true);
      close();
      return new Uint8Array();
    },
  };
}

function record(stream: FallbackStream, { output, rotation }: RecordingRequest): EngineRecording {
  const series = rotation && new (loadSeries().Series)(stream, rotation);
  const saving = series ?? (output ? saveToFile(stream, output) : keepInMemory(stream));
  const currentPart = () => series?.part ?? 0;
  return {
    snapshot: () => saving.snapshot(),
    stop: () => saving.stop(),
    elapsedMillis: () => stream.elapsedMillis,
    part: currentPart,
    millisToRotation: () => series?.millisToCut ?? Infinity,
    append(records, part = currentPart()) {
      if (part !== currentPart()) return false;
      stream.writer.append(records);
      return true;
    },
    release: () => undefined,
  };
}

function fallbackEngine(name: Engine['name'], startProfiler: (periodMicros: number) => V8Profiler): Engine {
  return {
    name,
    start(request) {
      const periodMicros = Math.round(1e6 / request.rate);
      const watches = request.rotation && !isMainThread ? [watchSigprof, watchLongWaits] : [watchSigprof];
      return asOwnTime(() => {
        // With `until`, these engines take no samples. They cannot tell which ones fell in the captured call.
        const profiler = request.holdsSamples
          ? startWithoutSamples()
          : watched(startProfiler(periodMicros), watches);
        try {
          return record(new FallbackStream(profiler, request, periodMicros), request);
        } catch (error) {
          profiler.stop();
          throw error;
        }
      });
    },
  };
}

export const v8ProfilerNextEngine = fallbackEngine('v8-profiler-next', startV8ProfilerNext);
export const inspectorEngine = fallbackEngine('inspector', startInspectorProfiler);
