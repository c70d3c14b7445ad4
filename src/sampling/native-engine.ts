import { closeSync } from 'node:fs';
import { type Addon, type HolderSearch, loadAddon } from './addon';
import { type Engine, LARGEST_HEAP_TO_COLLECT, type Probe } from './engine';
import { useControlWords } from './own-time';

/** Whoever asks for holders accepts a longer pause. docs/reference/memory.md states these limits. */
const HOLDER_LIMITS = { largestHeap: 4 * 2 ** 30, millis: 10_000, bytes: 400e6 };

const processEvents: NodeJS.EventEmitter = process;
let timerUsers = 0;

/**
 * Gives up SIGPROF when the program adds a listener for it. The listener would otherwise be called for every sample,
 * and removing it would restore the default action, which kills the process. Node installs its own handler from a
 * `newListener` listener too, so this one must run first.
 */
function yieldSigprof(event: string | symbol): void {
  if (event === 'SIGPROF') loadAddon().giveUpProfilingSignal();
}

/**
 * Counts one more recording or standby that uses the sampling timer. While there is any, we watch for SIGPROF
 * listeners.
 */
function holdTimer(): void {
  if (timerUsers++ === 0) processEvents.prependListener('newListener', yieldSigprof);
}

function stop(addon: Addon, id: number): Uint8Array {
  const chunks = addon.stop(id);
  if (--timerUsers === 0) processEvents.off('newListener', yieldSigprof);
  return chunks;
}

/** Throws, with the cause as its message, if the thread cannot stand by. */
export function standByNatively(description: string, mayKeepSources: boolean): Probe {
  const addon = loadAddon();
  useControlWords(addon.controlWords);
  addon.standBy(description, mayKeepSources);
  holdTimer();
  return addon;
}

export const nativeEngine: Engine = {
  name: 'native',
  start({ rate, sources, description, output, rotation, memoryGap, findsHolders, holdsSamples = false }) {
    const addon = loadAddon();
    useControlWords(addon.controlWords);
    const id = addon.start(
      rate,
      sources,
      description,
      output?.fd ?? -1,
      output?.path ?? '',
      holdsSamples,
      rotation?.folder,
      rotation?.everyMillis,
      rotation?.maxBytes,
      memoryGap,
    );
    if (output) closeSync(output.fd);
    holdTimer();
    const search: HolderSearch = [
      sources,
      HOLDER_LIMITS.largestHeap,
      HOLDER_LIMITS.millis,
      HOLDER_LIMITS.bytes,
    ];
    // A recording in memory is lost with its thread, so there would be no one to tell.
    if (findsHolders && (output ?? rotation)) addon.addHoldersIfCutOff(id, ...search);
    return {
      probe: addon,
      part: () => addon.part(id),
      millisToRotation: () => addon.millisToRotation(id),
      elapsedMillis: () => addon.elapsedMillis(id),
      append: (records, part) => addon.append(id, records, part),
      release: (fromMillis) => addon.release(id, fromMillis),
      snapshot() {
        if (findsHolders) addon.addHolders(id, ...search);
        return addon.snapshot(id);
      },
      stop() {
        // Both make a last collection. Without it, recent garbage could not be told from what is retained.
        if (findsHolders) addon.addHolders(id, ...search);
        else if (memoryGap) addon.collectGarbage(LARGEST_HEAP_TO_COLLECT);
        return stop(addon, id);
      },
    };
  },
};
