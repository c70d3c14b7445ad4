// `--top N` for JSON: cuts every list at any depth, and says how many entries each lost.
import { ownerOf } from '../analysis/select/code-owner';
import { markedAsCut, wholeLengthOf } from '../base/cut-lists';
import type { Notice } from '../profile/model';

/** The keys of the lists that can be cut. `quantiles` and the lists of numbers, such as intervals, have a fixed length. */
type ListKey<Holder> = Exclude<
  {
    [Key in keyof Holder]-?: NonNullable<Holder[Key]> extends readonly (object | string)[] ? Key : never;
  }[keyof Holder],
  'quantiles'
>;

interface Omissions<Key extends PropertyKey> {
  /** Only with `--top` or `--brief`: how many entries were left out of each list of this object that lost any. */
  omitted?: { [List in Key]?: number };
}

interface NoticeOmissions {
  /** Only if notices were left out: how many of each code. */
  omittedNotices?: Record<string, number>;
}

/** `Value`, with `omitted` on each object in it that has a list. */
export type Bounded<Value> = Value extends readonly unknown[]
  ? { [Index in keyof Value]: Bounded<Value[Index]> }
  : Value extends object
    ? { [Key in keyof Value]: Bounded<Value[Key]> } & ([ListKey<Value>] extends [never]
        ? unknown
        : Omissions<ListKey<Value>>) &
        ('notices' extends keyof Value ? NoticeOmissions : unknown)
    : Value;

/** The `count` entries that come first by `order`, which has a number for each. They stay in the order of the list. */
export function firstBy<Entry>(list: readonly Entry[], count: number, order: readonly number[]): Entry[] {
  const kept = new Set([...list.keys()].sort((a, b) => order[a] - order[b]).slice(0, count));
  const wholeLength = wholeLengthOf(list);
  return markedAsCut(
    list.filter((_, index) => kept.has(index)),
    () => wholeLength,
  );
}

/** For each key, how many equal keys come before it. */
function repeatsOf(keys: readonly unknown[]): number[] {
  const seen = new Map<unknown, number>();
  return keys.map((key) => seen.set(key, (seen.get(key) ?? -1) + 1).get(key)!);
}

/** A chain of calls is outermost first, so its end is what lies nearest to the site. */
const nearestFirst = (chain: readonly unknown[]) => chain.map((_, index) => -index);

/** As `nearestFirst`, but the program's own nearest call comes second: a chain in a package says little without it. */
function nearestAndOwnFirst(chain: readonly { file: string }[]): number[] {
  const own = chain.findLastIndex(({ file }) => ownerOf(file) === 'program');
  return nearestFirst(chain).map((place, index) => (index === own ? 1.5 - chain.length : place));
}

/** By a list's key: the order in which its entries are kept. Any other list has the most important first. */
const KEEPING_ORDERS: Record<string, ((list: never[]) => number[]) | undefined> = {
  path: nearestAndOwnFirst,
  callers: nearestAndOwnFirst,
  steps: nearestFirst,
  groups: (groups: { samples: number }[]) => groups.map(({ samples }) => -samples),
  // The largest value of each key, and then the second largest of each.
  labels: (rows: { key?: string }[]) => repeatsOf(rows.map(({ key }) => key)),
  // One of each code before a second of any, and minor ones last.
  notices(notices: Notice[]) {
    const repeats = repeatsOf(notices.map(({ code, minor }) => `${code} ${minor}`));
    return notices.map(({ minor }, index) => repeats[index] + (minor ? notices.length : 0));
  },
};

function hasFixedLength(key: string, list: readonly unknown[]): boolean {
  return key === 'quantiles' || list[0] === null || typeof list[0] === 'number';
}

function countsByCode(notices: readonly Notice[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { code } of notices) counts[code] = (counts[code] ?? 0) + 1;
  return counts;
}

type Room = (key: string, list: readonly unknown[]) => number;

function cutLists(value: unknown, roomOf: Room): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((entry) => cutLists(entry, roomOf));
  const omitted: Record<string, number> = {};
  let omittedNotices: Record<string, number> | undefined;
  const entries = Object.entries(value).map(([key, whole]: [string, unknown]) => {
    if (!Array.isArray(whole) || hasFixedLength(key, whole)) return [key, cutLists(whole, roomOf)];
    const order = KEEPING_ORDERS[key]?.(whole as never[]);
    const room = roomOf(key, whole);
    const kept: unknown[] = order ? firstBy(whole, room, order) : whole.slice(0, room);
    const lost = wholeLengthOf(whole) - kept.length;
    if (lost > 0) omitted[key] = lost;
    if (lost > 0 && key === 'notices')
      omittedNotices = countsByCode((whole as Notice[]).filter((notice) => !kept.includes(notice)));
    return [key, cutLists(kept, roomOf)];
  });
  return {
    ...Object.fromEntries(entries),
    ...(Object.keys(omitted).length > 0 && { omitted }),
    ...(omittedNotices && { omittedNotices }),
  };
}

/** A copy in which each list has at most the entries that `roomOf` allows. */
export function cutTo<Document extends object>(document: Document, roomOf: Room): Bounded<Document> {
  return cutLists(document, roomOf) as Bounded<Document>;
}

/** `--split` asks for a report on every group. And no `top` is so small that a kind of warning loses its message. */
export function roomUnder(top: number, key: string, list: readonly unknown[]): number {
  if (key === 'groups') return Infinity;
  if (key !== 'notices') return top;
  const warnings = (list as Notice[]).filter(({ minor }) => !minor);
  return Math.max(top, new Set(warnings.map(({ code }) => code)).size);
}

/** The document as `--top` cuts it. Without `top`, the document itself. */
export function bounded<Document extends object>(
  document: Document,
  top: number | undefined,
): Bounded<Document> {
  if (top === undefined) return document as Bounded<Document>;
  return cutTo(document, (key, list) => roomUnder(top, key, list));
}
