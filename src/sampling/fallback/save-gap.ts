const SHORTEST_GAP_MILLIS = 1000;
const LONGEST_GAP_MILLIS = 30_000;

/**
 * How long to wait after a save, so that saving takes about `share` of the time. A save is slow when it meets a new
 * script, since V8 then walks the whole heap.
 */
export function gapAfterSave(tookMillis: number, share: number): number {
  return Math.min(Math.max(tookMillis / share, SHORTEST_GAP_MILLIS), LONGEST_GAP_MILLIS);
}
