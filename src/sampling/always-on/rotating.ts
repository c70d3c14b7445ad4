import { hostname } from 'node:os';
import type { Recording } from '../engine';
import { causeOf, say } from '../messages';
import { startEngine, tryNative } from '../recorder';
import { atThreadEnd } from '../whole-run/thread-end';
import type { AlwaysOn } from './plan';

/** Undefined until the first, so that the end of the thread is hooked once however many come and go. */
let unfinished: Set<Recording> | undefined;

function finish(recording: Recording): void {
  try {
    if (unfinished?.delete(recording)) recording.stop();
  } catch (error) {
    say(`The last profile may lack its end (${causeOf(error)}).`);
  }
}

export function hostName(): string | undefined {
  try {
    return hostname();
  } catch {
    return undefined;
  }
}

/** What `start` makes, or why it could not. No fallback engine can act while JavaScript is stuck. */
export function nativeOnly<Started extends object>(
  { engine }: AlwaysOn,
  start: () => Started,
): Started | string {
  return engine === 'inspector' || engine === 'v8-profiler-next'
    ? `PROFILER_ENGINE is ${engine}`
    : tryNative(start);
}

/** Records a series of files until `stop` or the end of the thread. Text says why it cannot. */
export function startRotating(plan: AlwaysOn): { stop(): void } | string {
  const recording = nativeOnly(plan, () => startEngine('native', { ...plan, host: hostName() }));
  if (typeof recording === 'string') return `Continuous mode needs the native engine, but ${recording}.`;
  if (!unfinished) atThreadEnd(() => unfinished?.forEach(finish));
  (unfinished ??= new Set()).add(recording);
  return { stop: () => finish(recording) };
}
