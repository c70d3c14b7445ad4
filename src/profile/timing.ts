// Whether the system's clock and signals were good enough for the engine. In a sandbox such as gVisor they are not.
import { SIGNAL_DELAY_BINS, type Timing } from './records';

interface Timed {
  readonly timing?: Timing | undefined;
}

/** Fewer signals say too little about the system. */
const FEWEST_SIGNALS = 50;
/** A kernel delivers a signal in 5 to 60 µs. */
const SLOW_SIGNAL_MICROS = 128;
/** A program can delay many signals itself, by its page faults. So the system is judged by the quickest tenth. */
const QUICKEST_SHARE = 0.1;

export function hasCoarseClock({ timing }: Timed): boolean {
  return timing !== undefined && timing.cpuClockStepMicros > 0;
}

/** A power of two that this share of the signals' delays were below, and the rest at least half of. Null for too few. */
export function signalDelayBound(streams: readonly Timed[], share: number): number | null {
  const bins = Array.from({ length: SIGNAL_DELAY_BINS }, (_, bin) =>
    streams.reduce((sum, { timing }) => sum + (timing?.signalDelays[bin] ?? 0), 0),
  );
  const signals = bins.reduce((a, b) => a + b);
  let below = 0;
  return signals < FEWEST_SIGNALS
    ? null
    : 2 ** bins.findIndex((count) => (below += count) >= share * signals);
}

export function hasPoorTiming(stream: Timed): boolean {
  return hasCoarseClock(stream) || (signalDelayBound([stream], QUICKEST_SHARE) ?? 0) > SLOW_SIGNAL_MICROS;
}
