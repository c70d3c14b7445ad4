// Chooses among the fallback engines, once the native engine has not started.
import { ProfilerError } from '../../base/errors';
import { causeOf } from '../../base/messages';
import type { Engine, Recording } from '../engine';

export interface FallbackChoice {
  /** Why the native engine does not run, with the fix. */
  readonly obstacle: string;
  /** The engine that PROFILER_ENGINE names. */
  readonly forced: string | undefined;
  readonly wantsCpuClock: boolean;
  readonly start: (name: Engine['name'], reason: string) => Recording;
  readonly tell: ((message: string) => void) | undefined;
}

/** Starts the first that can run. Throws if none can, or may. */
export function startFallback({ obstacle, forced, wantsCpuClock, start, tell }: FallbackChoice): Recording {
  if (forced === 'native') {
    throw new ProfilerError(
      'ERR_PROFILER_NO_NATIVE_ENGINE',
      `PROFILER_ENGINE allows only the native engine, but ${obstacle}.`,
    );
  }
  const names: Engine['name'][] = forced === 'inspector' ? [forced] : ['v8-profiler-next', 'inspector'];
  let lastFailure: unknown;
  for (const name of names) {
    const reason = forced && forced !== name ? `${obstacle}, but ${causeOf(lastFailure)}` : obstacle;
    try {
      const recording = start(name, reason);
      const clockNote = wantsCpuClock ? ' and count wall time, not CPU time' : '';
      tell?.(
        `sampling with the ${name} engine, whose results are approximate${clockNote}, because ${reason}.`,
      );
      return recording;
    } catch (error) {
      lastFailure = error;
    }
  }
  throw new ProfilerError(
    'ERR_PROFILER_NO_ENGINE',
    `No engine can run: ${obstacle}. The inspector is unavailable too (${causeOf(lastFailure)}).`,
    { cause: lastFailure },
  );
}
