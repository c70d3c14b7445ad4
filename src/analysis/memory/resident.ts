// How much of a process's memory the samples explain.
import { groupBy } from '../../base/sums';
import { processKey } from '../../profile/threads';
import type { Collection } from './collections';
import { aliveAt, bytesOf, type Lives } from './lives';

/** Of the process that held most, at the last full collection of its largest thread. */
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

/** What a process held at `moment`, which is a full collection of one of its threads. */
function residentAt(moment: Collection, residentBytes: number, threads: readonly Lives[]): Resident {
  // Each thread's own latest collection tells what it held. One that had ended by then held nothing.
  const held = threads.flatMap(({ to, lives, fullCollections }) => {
    const latest = fullCollections.findLast(({ ended }) => ended <= moment.ended);
    const isRunning = to >= moment.ended || latest === moment;
    return latest && isRunning ? { heapBytes: latest.heapBytes, alive: aliveAt(lives, latest.ended) } : [];
  });
  const alive = held.flatMap((thread) => thread.alive);
  return {
    pid: threads[0].parts[0].pid,
    at: moment.ended,
    residentBytes,
    heapBytes: held.reduce((sum, { heapBytes }) => sum + heapBytes, 0),
    sampledBytes: Math.round(bytesOf(alive)),
    sampledOffHeapBytes: Math.round(bytesOf(alive.filter(({ isOffHeap }) => isOffHeap))),
  };
}

/** At the last full collection of the thread that held most. After a worker ends, its memory may stay resident. */
function residentOf(threads: readonly Lives[]): Resident[] {
  const held = ({ heapBytes, externalBytes }: Collection) => heapBytes + externalBytes;
  const moment = threads
    .flatMap(({ fullCollections }) => fullCollections.findLast(({ residentBytes }) => residentBytes) ?? [])
    .sort((a, b) => held(b) - held(a) || b.ended - a.ended)
    .at(0);
  return moment?.residentBytes ? [residentAt(moment, moment.residentBytes, threads)] : [];
}

/** Null if there was no full collection. */
export function largestResident(recordings: readonly Lives[]): Resident | null {
  const processes = [...groupBy(recordings, ({ parts }) => processKey(parts[0])).values()].flatMap(
    residentOf,
  );
  return processes.sort((a, b) => b.residentBytes - a.residentBytes).at(0) ?? null;
}
