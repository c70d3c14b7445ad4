// The part of a recording in which leaks are looked for.
import { ActiveClock } from './active-clock';
import type { Lives } from './lives';

/** Growth is measured from after the warm-up, and must go on in the late stretch. Both are shares of the time. */
const WARM_UP = 1 / 4;
const LATE = 2 / 3;
/** A stretch begins at a full collection if one is within this share of the time, since old garbage is gone then. */
const NEAR = 0.12;
const SHORTEST_MS = 500;

/** The stretch of a recording that can be judged. It ends where the last full collection began. */
export interface JudgedStretch {
  readonly recording: Lives;
  readonly clock: ActiveClock;
  /** Where the warm-up ends. */
  readonly start: number;
  /** Where the last third begins. */
  readonly late: number;
  readonly end: number;
}

/** Null if the recording is too short, or no full collection came in its second half. */
export function judgedStretchOf(recording: Lives): JudgedStretch | null {
  const { fullCollections, collectionTimes } = recording;
  const clock = new ActiveClock(recording);
  const end = fullCollections.at(-1)?.began ?? -Infinity;
  const length = clock.at(end);
  if (length < SHORTEST_MS || length < clock.length / 2) return null;
  const collectionNear = (share: number) => {
    const distance = (time: number) => Math.abs(clock.at(time) / length - share);
    const nearest = (times: Iterable<number>) =>
      [...times]
        .filter((time) => distance(time) < NEAR)
        .sort((a, b) => distance(a) - distance(b))
        .at(0);
    return (
      nearest(fullCollections.map(({ ended }) => ended)) ??
      nearest(collectionTimes) ??
      clock.timeOf(share * length)
    );
  };
  return { recording, clock, start: collectionNear(WARM_UP), late: collectionNear(LATE), end };
}
