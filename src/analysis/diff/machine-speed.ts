// A virtual machine slows down when its neighbours are busy, and nothing inside it waits for a CPU then. But our signal
// handler is the same code on both sides of a diff, so its time shows how fast the machine was.
import type { Stream } from '../../profile/model';
import { mapSides, type Sides } from './runs';

const FEWEST_SIGNALS = 100;
/** The handler also takes longer on deeper stacks, which a change may have made. So only this much is believed. */
const LARGEST_SLOWDOWN = 2;

/** NaN if too few signals were timed, as in an import. */
function microsPerSignal(streams: readonly Stream[]): number {
  let [micros, signals] = [0, 0];
  for (const { usage } of streams) {
    micros += usage?.handlerMicros ?? 0;
    signals += usage?.signals ?? 0;
  }
  return signals >= FEWEST_SIGNALS && micros > 0 ? micros / signals : NaN;
}

/** By what factor the machine seems to have been slower after the change than before it. 1 if that is unknown. */
export function machineSlowdown(streams: Sides<readonly Stream[]>): number {
  const { before, after } = mapSides(streams, microsPerSignal);
  return Math.min(LARGEST_SLOWDOWN, Math.max(1 / LARGEST_SLOWDOWN, after / before)) || 1;
}
