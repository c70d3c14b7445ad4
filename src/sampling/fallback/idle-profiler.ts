// What stands in for V8's profiler when that must not run.
import { performance } from 'node:perf_hooks';
import type { V8Node, V8Profile, V8Profiler } from '../../wire/v8-profile';

const SIGPROF_NOTICE = "Sampling stopped when the program took over SIGPROF, which V8's profiler needs.";

const ROOT: V8Node = {
  id: 1,
  name: '(root)',
  url: '',
  scriptId: '0',
  line: 0,
  column: 0,
  children: [],
  lineHits: [],
};

/** A profiler that takes no samples. Its clock starts at `startMicros`. */
export function startWithoutSamples(startMicros = 0, notice?: string): V8Profiler {
  const startedAt = performance.now();
  const take = () => {
    const endMicros = startMicros + 1000 * (performance.now() - startedAt);
    return { nodes: [ROOT], samples: [], deltaMicros: [], startMicros, endMicros, notice };
  };
  return { take, stop: take };
}

/**
 * Stops `profiler` when the program adds or removes a listener for SIGPROF, by which V8 samples everywhere but on
 * Windows. The listener would be called for every sample, and once it was removed the next sample would kill the
 * process. Node changes the signal's handler on the same two events, so ours must run first.
 */
export function yieldingSigprof(profiler: V8Profiler): V8Profiler {
  const processEvents: NodeJS.EventEmitter = process;
  let current = profiler;
  let unsaved: V8Profile | undefined;

  function onListener(event: string | symbol): void {
    if (event !== 'SIGPROF' || current !== profiler) return;
    unsaved = { ...profiler.stop(), notice: SIGPROF_NOTICE };
    current = startWithoutSamples(unsaved.endMicros, SIGPROF_NOTICE);
  }

  function next(how: keyof V8Profiler): V8Profile {
    const profile = current[how]();
    const earlier = unsaved;
    unsaved = undefined;
    return earlier ? { ...earlier, endMicros: profile.endMicros } : profile;
  }

  processEvents.prependListener('newListener', onListener);
  if (processEvents.listenerCount('SIGPROF') > 0) processEvents.prependListener('removeListener', onListener);
  return {
    take: () => next('take'),
    stop() {
      processEvents.off('newListener', onListener).off('removeListener', onListener);
      return next('stop');
    },
  };
}
