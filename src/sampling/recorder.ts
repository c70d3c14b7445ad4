// Chooses an engine, and starts a recording of this thread with it.
/* eslint-disable @typescript-eslint/no-require-imports -- A fallback is loaded only when its turn comes. */
import { causeOf, say } from '../base/messages';
import { currentThreadId, workerThreads } from '../base/threads';
import { notSampled } from '../profile/memory';
import type { Engine, EngineRecording, Recording, RecordingRequest } from './engine';
import { currentFolder } from '../base/current-folder';
import { homeFolder, isBundled, mainScript } from '../base/location';
import { nativeEngine } from './native-engine';
import { whyNoNativeEngine } from './native-targets';
import type { Obstacle } from './obstacles';
import { memoryGapOf, type Settings } from './options';
import { type RunningRecording, registerRecording } from './running';

// The paths go through `..`, so that they also work from the joined files in modes/.
const fallbacks = () => require('../sampling/fallback/engines') as typeof import('./fallback/engines');
const fallbackChoice = () => require('../sampling/fallback/choice') as typeof import('./fallback/choice');
const obstacles = () => require('../sampling/obstacles') as typeof import('./obstacles');

export function limitsOptimizer(words = [...process.execArgv, process.env.NODE_OPTIONS]): boolean {
  const flags = words.join(' ').replaceAll('_', '-');
  return [
    '--jitless',
    '--lite-mode',
    '--max-lazy',
    '--max-opt',
    '--no-opt',
    '--noopt',
    '--no-turbofan',
    '--disable-optimizing',
  ].some((flag) => flags.includes(flag));
}

/** Best first. */
const ENGINES: Record<Engine['name'], () => Engine> = {
  native: () => nativeEngine,
  'v8-profiler-next': () => fallbacks().v8ProfilerNextEngine,
  inspector: () => fallbacks().inspectorEngine,
};

export interface RecorderRequest extends Settings {
  /** The value of PROFILER_ENGINE. */
  readonly engine?: string;
  readonly output?: RecordingRequest['output'];
  readonly rotation?: RecordingRequest['rotation'];
  /** The machine's name. Set for modes in which many machines may share a folder. */
  readonly host?: string;
  /** Set if another thread or process of the run already tells the user which engine runs. */
  readonly quiet?: boolean;
  /** Tells this run's streams from those of other runs in the same file. */
  readonly run?: string;
  /** Why `memory` was turned off. */
  readonly memoryReason?: string;
  readonly onCapture?: RunningRecording['onCapture'];
}

/** Prints a message unless it was printed before: by any copy of this package on this thread, or by a parent thread. */
export function sayOnce(message: string): void {
  const { getEnvironmentData, setEnvironmentData } = workerThreads();
  const key = `profiler said: ${message}`;
  if (getEnvironmentData(key)) return;
  setEnvironmentData(key, true);
  say(message);
}

/** Says that sampling memory changes V8's flags, if it will. Only the root of a run calls it, so it is said once. */
export function announceFlags({ memory, engine }: Pick<RecorderRequest, 'memory' | 'engine'>): void {
  const isFallback = whyNoNativeEngine() || engine === 'inspector' || engine === 'v8-profiler-next';
  if (memory && !isFallback)
    sayOnce("Sampling memory changes V8's flags until the process ends: allocation folding is turned off.");
}

/** The JSON of a stream's first record, which says how and where it was sampled. */
export function describeStream(
  request: Partial<RecorderRequest>,
  engine: Engine['name'],
  engineReason?: string,
): string {
  const { rate, clock, sources, until, track, run, counts, traces, host } = request;
  const cwd = currentFolder();
  const { pid, ppid: parentPid, platform, arch } = process;
  // The native engine adds the start time itself, as its streams may begin while JavaScript is stuck.
  const startedAt = engine === 'native' ? undefined : Date.now();
  return JSON.stringify({
    ...{ engine, engineReason, rate, sources, until, track, clock: engine === 'native' ? clock : 'wall' },
    ...{
      pid,
      parentPid,
      threadId: currentThreadId(),
      run,
      host,
      startedAt,
      counting: counts || undefined,
      traces: traces || undefined,
      optimizes: limitsOptimizer() ? false : undefined,
      // A fallback engine adds its own.
      memoryGap: engine === 'native' ? memoryGapOf(request) : undefined,
      memoryReason: request.memoryReason,
    },
    ...{ node: process.versions.node, platform, arch, cwd, main: mainScript(), home: homeFolder() },
  });
}

function startStream(name: Engine['name'], request: RecorderRequest, reason?: string): EngineRecording {
  const { rate, sources, output, rotation, until } = request;
  const description = describeStream(request, name, reason);
  return ENGINES[name]().start({
    rate,
    sources,
    output,
    rotation,
    description,
    holdsSamples: until !== undefined,
    memoryGap: memoryGapOf(request),
    findsHolders: request.holders,
  });
}

/** An engine that can sample time but not allocations still runs, and says why. Another would place time worse. */
export function startEngine(name: Engine['name'], request: RecorderRequest, reason?: string): Recording {
  const { until, captures, traces, onCapture } = request;
  let stream: EngineRecording;
  try {
    stream = startStream(name, request, reason);
  } catch (error) {
    if (!request.memory) throw error;
    const memoryReason = causeOf(error);
    stream = startStream(name, { ...request, memory: false, memoryReason }, reason);
    if (!request.quiet) sayOnce(notSampled(memoryReason));
  }
  return registerRecording({ stream, until, captures, traces, onCapture });
}

/** Runs `start`, which needs the native engine. */
export function attemptNative<Started>(start: () => Started): { started: Started } | { obstacle: Obstacle } {
  let failure: unknown;
  try {
    if (!whyNoNativeEngine() && !isBundled) return { started: start() };
  } catch (error) {
    failure = error;
  }
  return { obstacle: obstacles().obstacleOf(failure) };
}

/** The same, but a failure gives text with the cause and the remedy. */
export function tryNative<Started extends object>(start: () => Started): Started | string {
  const attempt = attemptNative(start);
  return 'started' in attempt ? attempt.started : obstacles().explain(attempt.obstacle);
}

/** Starts the best engine that can sample this thread. Throws if none can. */
export function startRecording(request: RecorderRequest): Recording {
  const warning = request.engine && obstacles().whyEngineIsIgnored(request.engine);
  if (warning && !request.quiet) sayOnce(warning);
  const forced = warning ? undefined : request.engine;

  const native =
    forced && forced !== 'native'
      ? obstacles().chosenEngine(forced).reason
      : tryNative(() => startEngine('native', request));
  if (typeof native !== 'string') {
    if (!request.quiet) announceFlags(request);
    return native;
  }
  return fallbackChoice().startFallback({
    obstacle: native,
    forced,
    wantsCpuClock: request.clock === 'cpu',
    start: (name, reason) => startEngine(name, request, reason),
    tell: request.quiet ? undefined : sayOnce,
  });
}
