/* eslint-disable @typescript-eslint/no-require-imports -- Only `require` loads an addon. */
import { addonPath } from '../base/location';
import type { Probe } from './engine';

export type HolderSearch = [sources: boolean, largestHeap: number, longestMillis: number, mostBytes: number];

/** What native/engine/addon.cc exports. */
export interface Addon extends Probe {
  /** Returns the recording's id. Writes to a duplicate of `fd`, or to `folder`, or else to memory. */
  start(
    rate: number,
    sources: boolean,
    description: string,
    fd: number,
    path: string,
    holdsSamples: boolean,
    folder?: string,
    everyMillis?: number,
    maxBytes?: number,
    memoryGap?: number,
  ): number;
  /** For the rest of the thread's life, lets `profiler attach` start recordings. */
  standBy(description: string, mayKeepSources: boolean): void;
  part(id: number): number;
  millisToRotation(id: number): number;
  elapsedMillis(id: number): number;
  append(id: number, records: Uint8Array, part?: number): boolean;
  release(id: number, fromMillis: number): void;
  /** Makes one full collection, unless the heap holds more bytes than this. */
  collectGarbage(largestHeap: number): void;
  /** Makes that collection, and then adds what holds each sampled allocation to the stream. */
  addHolders(id: number, ...search: HolderSearch): void;
  /** Does so if the recording is cut off: by SIGINT or SIGTERM with no listener, or by the end of a worker. */
  addHoldersIfCutOff(id: number, ...search: HolderSearch): void;
  snapshot(id: number): Uint8Array;
  stop(id: number): Uint8Array;
  giveUpProfilingSignal(): void;
  /** False if stderr has been closed or replaced since the addon first loaded, on any thread. */
  hasFirstStderr(): boolean;
  /** Returns a descriptor that is connected to the listener of this name, or a negated error number. */
  connectToListener(name: string): number;
  /** Keeps a SIGUSR1 that was served by an interrupt from opening the debugger again. False if it could not. */
  disarmDebuggerWakeup(): boolean;
  /** Ignores the next SIGUSR1 from the parent process. False if it could not. */
  ignoreParentsNextSignal(): boolean;
}

let addon: Addon | undefined;

/** Throws an error with the code MODULE_NOT_FOUND if the addon is not built. */
export function loadAddon(): Addon {
  return (addon ??= require(addonPath()) as Addon);
}
