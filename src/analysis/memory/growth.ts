// Whether some objects keep piling up. docs/internals/memory.md gives the rule in words.
import { countUpTo } from '../../base/search';
import { betaCdf } from '../../stats/beta';
import { signTest } from '../../stats/ties';
import type { JudgedStretch } from './judged-stretch';
import { aliveAt, bytesOf, type Life } from './lives';

/** Survivors must have been born in at least `least` of these equal slots of time. One batch is no leak. */
const SLOTS = { count: 20, least: 4 };
/** Growth has levelled off if the late stretch surely has less than this share of what it would at the same rate. */
const LEVELLED = 0.5;
/** Growth has stopped if the last `share` of the time had no new survivor, though more than `due` were expected. */
const STOPPED = { share: 0.1, due: 7 };
/** A site turns over, as a cache does, if it loses more than this many objects for each that it gains. */
const TURNOVER = 1 / 3;
/** A p-value below this counts as sure. */
const SURE = 0.05;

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

/**
 * The change from `from` to the last full collection. It errs low: only what survived that collection is a gain, and
 * garbage that was not yet collected at `from` is a loss. `chance` is the p-value of the change in its own direction,
 * and `pValue` that of growth.
 */
export function changeSince(lives: readonly Life[], from: number, end: number) {
  const gained = lives.filter(({ born, died }) => born > from && born < end && died === Infinity);
  const lost = aliveAt(lives, from).filter(({ died }) => died < Infinity);
  const [gain, loss, both] = [bytesOf(gained), bytesOf(lost), [...gained, ...lost]];
  // This allows for chance in when objects are made, as well as in which are sampled.
  const variance = both.reduce((sum, { bytes }) => sum + bytes ** 2, 0);
  // The test counts objects of one size. Counting in this size gives the same variance as the real, unequal ones.
  const unit = variance / (gain + loss);
  const chance = gain === loss ? 1 : signTest(gain / unit, loss / unit) / 2;
  return { gained, lost, bytes: gain - loss, unit, variance, chance, pValue: gain > loss ? chance : 1 };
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
  // A cache that filled just after the warm-up has grown for sure, so only this test keeps it from being named.
  const level = recent.lost.length > TURNOVER * recent.gained.length ? SURE / 25 : SURE;
  const goesOn = recent.lost.length === 0 ? recent.gained.length > 0 : recent.pValue < level;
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
 * One table, such as an array of numbers, that is replaced by a larger one again and again. The replacements must span
 * a third of the time, since a table that is filled in one go is no leak.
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
