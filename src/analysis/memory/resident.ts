// How much of a process's memory the samples explain.
import { groupBy } from '../../base/sums';
import { processKey } from '../../profile/threads';
import { aliveAt, bytesOf, type Collection, type Lives } from './lives';

/** Of the process that held most, at its last full collection. */
export interface Resident {
  pid: number;
  /** Unix time in milliseconds. */
  at: number;
  residentBytes: number;
  /** What was alive in the heaps of its sampled threads, with what was there before sampling began. */
  heapBytes: number;
  /** What the samples that were alive stand for, on the heap and outside it. */
  sampledBytes: number;
  sampledOffHeapBytes: number;
}

function residentOf(threads: readonly Lives[]): Resident[] {
  const measured = threads.flatMap(({ fullCollections }) =>
    fullCollections.filter(({ residentBytes }) => residentBytes),
  );
  const last = measured.reduce<Collection | undefined>((a, b) => (a && a.ended > b.ended ? a : b), undefined);
  if (!last?.residentBytes) return [];
  // A thread's own last collection tells what it held. One that had ended by then held nothing.
  const held = threads
    .filter(
      ({ to, fullCollections }) =>
        fullCollections.length > 0 && (to >= last.ended || fullCollections.includes(last)),
    )
    .map(({ lives, fullCollections }) => {
      const { ended, heapBytes } = fullCollections[fullCollections.length - 1];
      return { heapBytes, alive: aliveAt(lives, ended) };
    });
  const alive = held.flatMap((thread) => thread.alive);
  return [
    {
      pid: threads[0].parts[0].pid,
      at: last.ended,
      residentBytes: last.residentBytes,
      heapBytes: held.reduce((sum, { heapBytes }) => sum + heapBytes, 0),
      sampledBytes: Math.round(bytesOf(alive)),
      sampledOffHeapBytes: Math.round(bytesOf(alive.filter(({ isOffHeap }) => isOffHeap))),
    },
  ];
}

/** Null if there was no full collection. */
export function largestResident(recordings: readonly Lives[]): Resident | null {
  const processes = [...groupBy(recordings, ({ parts }) => processKey(parts[0])).values()].flatMap(
    residentOf,
  );
  return processes.sort((a, b) => b.residentBytes - a.residentBytes).at(0) ?? null;
}
