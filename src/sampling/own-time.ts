import { running } from './running';

/** Words that the signal handler reads at each sample. The addon owns the memory. */
let controlWords: Int32Array | undefined;

const OWN_TIME_DEPTH = 0;

export function useControlWords(words: Int32Array): void {
  controlWords = words;
}

/** Runs the profiler's own work so that no sampler on this thread charges it to the host. */
export function asOwnTime<Result>(work: () => Result): Result {
  // A joined file has its own copy of this module, and that copy may have started the recording.
  const words = controlWords ?? [...running.probes].at(-1)?.controlWords;
  if (!words) return work();
  words[OWN_TIME_DEPTH]++;
  try {
    return work();
  } finally {
    words[OWN_TIME_DEPTH]--;
  }
}
