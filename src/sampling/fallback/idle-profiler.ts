// What stands in for V8's profiler when that must not run.
import { performance } from 'node:perf_hooks';
import type { V8Node, V8Profile, V8Profiler } from '../../wire/v8-profile';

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

/** Calls `giveUp`, with the notice for the report, when sampling must stop. Returns a function that ends the watch. */
export type Watch = (giveUp: (notice: string) => void) => () => void;

/** Runs `profiler` until one of the watches says that it must stop. No samples are taken from then on. */
export function watched(profiler: V8Profiler, watches: readonly Watch[]): V8Profiler {
  let current = profiler;
  let unsaved: V8Profile | undefined;

  function giveUp(notice: string): void {
    if (current !== profiler) return;
    unsaved = { ...profiler.stop(), notice };
    current = startWithoutSamples(unsaved.endMicros, notice);
  }

  function next(how: keyof V8Profiler): V8Profile {
    const profile = current[how]();
    const earlier = unsaved;
    unsaved = undefined;
    return earlier ? { ...earlier, endMicros: profile.endMicros } : profile;
  }

  const endings = watches.map((watch) => watch(giveUp));
  return {
    take: () => next('take'),
    stop() {
      for (const end of endings) end();
      return next('stop');
    },
  };
}
