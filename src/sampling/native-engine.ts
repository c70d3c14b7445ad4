import { closeSync } from 'node:fs';
import { type Addon, loadAddon } from './addon';
import type { Engine, Probe } from './engine';
import { useControlWords } from './own-time';

const processEvents: NodeJS.EventEmitter = process;
let timerUsers = 0;

/**
 * A SIGPROF listener would hear our timer, and removing it would restore the default action, which is death.
 * Node installs its handler from a `newListener` listener too, so ours must come first.
 */
function yieldSigprof(event: string | symbol): void {
  if (event === 'SIGPROF') loadAddon().giveUpProfilingSignal();
}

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
  start({ rate, sources, description, output, rotation, holdsSamples = false }) {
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
    );
    if (output) closeSync(output.fd);
    holdTimer();
    return {
      probe: addon,
      part: () => addon.part(id),
      millisToRotation: () => addon.millisToRotation(id),
      elapsedMillis: () => addon.elapsedMillis(id),
      append: (records, part) => addon.append(id, records, part),
      release: (fromMillis) => addon.release(id, fromMillis),
      snapshot: () => addon.snapshot(id),
      stop: () => stop(addon, id),
    };
  },
};
