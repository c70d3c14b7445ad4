// Whether some objects keep piling up. docs/memory.md gives the rule in words.
import { countUpTo } from '../../base/search';
import { betaCdf } from '../../stats/beta';
import { signTest } from '../../stats/ties';
import { ActiveClock } from './active-clock';
import { aliveAt, bytesOf, type Life, type Lives } from './lives';

/** Growth is measured from after the warm-up, and must go on in the late stretch. Both are shares of the time. */
const WARM_UP = 1 / 4;
const LATE = 2 / 3;
/** A stretch begins at a full collection if one is within this share of the time, since old garbage is gone then. */
const NEAR = 0.12;
const SHORTEST_MS = 500;
/** Survivors must have been born in at least `least` of these equal slots of time. One batch is no leak. */
const SLOTS = { count: 20, least: 4 };
/** Growth has levelled off if the late stretch surely has less than this share of what it would at the same rate. */
const LEVELLED = 0.5;
/** It has stopped if this share of the time has passed with no new survivor, when so many were due. */
const STOPPED = { share: 0.1, due: 7 };
const SURE = 0.05;

/** The stretch of a recording that can be judged. It ends where the last full collection began. */
export interface JudgedStretch {
  readonly recording: Lives;
  readonly clock: ActiveClock;
  readonly start: number;
  readonly late: number;
  readonly end: number;
}

export interface Growth {
  /** The bytes gained in `activeMs`, and their variance. */
  readonly bytes: number;
  readonly variance: number;
  readonly activeMs: number;
  /** The chance of so much growth from objects that only come and go. */
  readonly pValue: number;
  /** The objects that were gained. */
  readonly survivors: readonly Life[];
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

/**
 * The change from `from` to the last full collection. It errs low: only what survived that collection is a gain, and
 * garbage that was not yet collected at `from` is a loss.
 */
function changeSince(lives: readonly Life[], from: number, end: number) {
  const gained = lives.filter(({ born, died }) => born > from && born < end && died === Infinity);
  const lost = aliveAt(lives, from).filter(({ died }) => died < Infinity);
  const [gain, loss, both] = [bytesOf(gained), bytesOf(lost), [...gained, ...lost]];
  // This allows for chance in when objects are made, as well as in which are sampled.
  const variance = both.reduce((sum, { bytes }) => sum + bytes ** 2, 0);
  // Objects of unequal size are worth fewer equal ones, of this size.
  const unit = variance / (gain + loss);
  const pValue = gain > loss ? signTest(gain / unit, loss / unit) / 2 : 1;
  return { gained, lost, bytes: gain - loss, unit, variance, pValue };
}

/** The share of the whole stretch that the late one makes up, by time or by bytes allocated, whichever is less. */
function lateShare({ recording: { births }, clock, start, late, end }: JudgedStretch): number {
  const shareBy = (measure: (time: number) => number) =>
    (measure(end) - measure(late)) / (measure(end) - measure(start));
  // A process that is running out of memory spends its time collecting, and leaks more slowly.
  return Math.min(
    shareBy((time) => clock.at(time)),
    shareBy((time) => countUpTo(births, time)),
  );
}

/** Objects that pile up one by one. */
function pilingUp(lives: readonly Life[], stretch: JudgedStretch): Growth | null {
  const { clock, start, late, end } = stretch;
  const whole = changeSince(lives, start, end);
  const slots = new Set(
    whole.gained.map(({ born }) => Math.floor((SLOTS.count * clock.at(born)) / clock.at(end))),
  );
  if (whole.bytes <= 0 || slots.size < SLOTS.least) return null;

  const recent = changeSince(lives, late, end);
  const goesOn = recent.lost.length === 0 ? recent.gained.length > 0 : recent.pValue < SURE;
  const [count, lateCount, share] = [whole.bytes / whole.unit, recent.bytes / whole.unit, lateShare(stretch)];
  if (!goesOn || lateCount >= count) return null;
  const hasLevelled =
    lateCount < LEVELLED * share * count && betaCdf(1 - share, count - lateCount, lateCount + 1) < SURE / 10;

  const activeMs = clock.at(end) - clock.at(start);
  const quietMs = clock.length - clock.at(lives.findLast(({ died }) => died === Infinity)!.born);
  const hasStopped =
    quietMs > STOPPED.share * clock.length &&
    (whole.gained.length * quietMs) / activeMs > STOPPED.due &&
    isBusyFor(quietMs, stretch);
  if (hasLevelled || hasStopped) return null;
  return {
    bytes: whole.bytes,
    variance: whole.variance,
    activeMs,
    pValue: whole.pValue,
    survivors: whole.gained,
  };
}

/** False if the last `ms` went mostly on full collections, as they do before a heap runs out. */
function isBusyFor(ms: number, { recording: { fullCollections, to } }: JudgedStretch): boolean {
  const collecting = fullCollections.reduce(
    (sum, { began, ended }) => sum + Math.max(0, ended - Math.max(began, to - ms)),
    0,
  );
  return collecting < ms / 2;
}

/** V8 makes a full table at least this much larger. */
const REGROWTH = 1.3;
const REGROWTHS = 4;

/**
 * One table, such as an array of numbers, that is replaced by a larger one again and again. Each replacement must take
 * longer than the last, as it does when entries come at a steady rate.
 */
function regrowing(large: readonly Life[], { clock, late, end }: JudgedStretch): Growth | null {
  const tables = large.filter(({ born }) => born < end).slice(-REGROWTHS);
  const [first, last] = [tables[0], tables[REGROWTHS - 1]];
  const replaces = (table: Life, index: number) =>
    index === 0 || (table.bytes >= REGROWTH * tables[index - 1].bytes && tables[index - 1].died < Infinity);
  if (tables.length < REGROWTHS || !tables.every(replaces) || last.died < Infinity || last.born < late)
    return null;
  const activeMs = clock.at(last.born) - clock.at(first.born);
  if (activeMs < clock.at(end) / 3) return null;
  // A table is replaced when it is full, so these are the sizes that had been filled at those two times.
  const bytes = tables[REGROWTHS - 2].bytes - (first.bytes * tables[REGROWTHS - 2].bytes) / last.bytes;
  return { bytes, variance: (bytes / REGROWTHS) ** 2, activeMs, pValue: 0, survivors: [last] };
}

function sumOf(first: Growth, second: Growth): Growth {
  const scale = first.activeMs / second.activeMs;
  return {
    bytes: first.bytes + scale * second.bytes,
    variance: first.variance + scale ** 2 * second.variance,
    activeMs: first.activeMs,
    pValue: Math.min(first.pValue, second.pValue),
    survivors: [...first.survivors, ...second.survivors],
  };
}

/** Null unless the objects, which are in order of birth, keep growing to the end of the stretch. */
export function growthOf(lives: readonly Life[], stretch: JudgedStretch): Growth | null {
  // One site often makes both the entries and the table that holds them, and the table's steps would drown the entries.
  const isLarge = ({ bytes }: Life) => bytes >= 2 * stretch.recording.gap;
  const table = regrowing(lives.filter(isLarge), stretch);
  const entries = pilingUp(
    lives.filter((life) => !isLarge(life)),
    stretch,
  );
  if (table) return entries && entries.pValue < SURE ? sumOf(entries, table) : table;
  const all = lives.some(isLarge) ? pilingUp(lives, stretch) : entries;
  return all && (!entries || all.pValue <= Math.max(entries.pValue, SURE / 100)) ? all : entries;
}

/** Twice what a fresh Node holds. A heap with more that was never sampled was in use before the recording began. */
const HEAP_OF_A_FRESH_NODE = 8e6;

/**
 * Whether the growth only replaces objects from before the recording, whose deaths cannot be seen. That is so if the
 * memory which no sample explains has shrunk by about as much.
 */
export function replacesUnseenObjects({ survivors }: Growth, { recording, late }: JudgedStretch): boolean {
  const { fullCollections, lives, gap } = recording;
  const [first, last] = [fullCollections[0], fullCollections[fullCollections.length - 1]];
  const { isOffHeap } = survivors[0];
  const [before, after] = [first, last].map(({ ended, heapBytes, externalBytes }) => {
    const sampled = bytesOf(aliveAt(lives, ended).filter((life) => life.isOffHeap === isOffHeap));
    return { unseen: (isOffHeap ? externalBytes : heapBytes) - sampled, noise: 3 * Math.sqrt(sampled * gap) };
  });
  const gained = bytesOf(survivors.filter(({ born }) => born > first.ended));
  return (
    first.ended <= late &&
    before.unseen > HEAP_OF_A_FRESH_NODE + before.noise &&
    before.unseen - after.unseen > gained / 2
  );
}
