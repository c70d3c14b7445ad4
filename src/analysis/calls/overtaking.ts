// An idle sample shows that a waiting call's result was not ready, but a busy thread has no idle samples. Other calls
// can show it instead. A call "overtakes" another if it comes to the same `await` later and goes on earlier. The event
// loop was then delivering results of that kind, so the overtaken call's result was not yet ready.
import type { WaitTable } from '../../profile/calls';
import { NONE } from '../../profile/model';

const cache = new WeakMap<WaitTable, Float64Array>();

/** For each wait, when the latest `await` that overtook it began. For a wait that none overtook, its own start. */
export function overtakenAt(waits: WaitTable): Float64Array {
  const { call, stack, startMicros, durationMicros } = waits;
  const cached = cache.get(waits);
  if (cached) return cached;
  // One `await` is split into several waits if Node's own code runs for the call meanwhile. Only the whole `await` can
  // overtake, from the start of its first wait to the end of its last.
  const continues = (wait: number) => call[wait] === call[wait - 1] && stack[wait] === stack[wait - 1];
  const awaitStarts = startMicros.slice();
  for (let wait = 1; wait < call.length; wait++)
    if (continues(wait)) awaitStarts[wait] = awaitStarts[wait - 1];

  const ends = startMicros.map((start, wait) => start + durationMicros[wait]);
  const from = startMicros.slice();
  const latestStarts = new Map<number, number>();
  for (const wait of Int32Array.from(call.keys()).sort((a, b) => ends[a] - ends[b])) {
    if (stack[wait] === NONE) continue;
    const latest = latestStarts.get(stack[wait]) ?? -Infinity;
    from[wait] = Math.max(from[wait], latest);
    if (!continues(wait + 1)) latestStarts.set(stack[wait], Math.max(latest, awaitStarts[wait]));
  }
  cache.set(waits, from);
  return from;
}
