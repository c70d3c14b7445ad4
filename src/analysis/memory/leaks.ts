// The verdict on leaks: the sites whose surviving bytes keep growing.
import { addTo, groupBy } from '../../base/sums';
import { NONE } from '../../profile/model';
import { coveredMillis } from '../../profile/stretch';
import type { Interval } from '../../stats/share';
import { gammaInterval } from '../../stats/weighted-count';
import type { Blame, BlameKey, MemorySite } from './blame';
import { type Growth, growthOf } from './growth';
import { holderOf } from './holders';
import type { JudgedStretch } from './judged-stretch';
import { bytesOf, type Life, typeOf } from './lives';
import { replacesRenamedObjects, replacesUnseenObjects } from './replacement';

/** A site whose surviving bytes keep growing. */
export interface Leak {
  site: MemorySite;
  /** Its growth. Threads that run at the same time add up. */
  bytesPerSecond: number;
  /** The 95% confidence interval of `bytesPerSecond`. */
  interval: Interval;
  /** The types of what piles up, most bytes first. */
  types: { name: string; fraction: number }[];
  /** Its bytes that the last full collection found alive. */
  retainedBytes: number;
  /** Where most of it is allocated, if that is inside a package that the site calls, or a whole function is named. */
  mostlyAt: MemorySite | null;
  /** The path by which most of its objects are held, if that was searched for and found. */
  holder: string | null;
}

/** The largest p-value at which growth is named. It is divided among the groups that reach it. */
const LEVEL = 0.002;
const SMALLEST_TYPE = 0.02;
/** Compiled code has this type. It must make up `share` of the growth, with under `atOneSite` from any one site. */
const COMPILED = { type: '(V8 internal)', share: 0.8, atOneSite: 0.25 };

interface LeakInThread {
  readonly key: BlameKey;
  readonly growth: Growth;
  readonly lives: readonly Life[];
  readonly stretch: JudgedStretch;
}

/** Whether the growth is only code that V8 compiled. That happens once a function, and so is spread over many sites. */
function isCompiledCode({ survivors }: Growth, blame: Blame): boolean {
  const [[type, share]] = sharesBy(survivors, typeOf);
  const [[, atOneSite]] = sharesBy(survivors, ({ stack }) => blame.innermostKeyOf(stack));
  return type === COMPILED.type && share >= COMPILED.share && atOneSite < COMPILED.atOneSite;
}

function growingGroups(groups: Map<BlameKey, Life[]>, stretch: JudgedStretch, blame: Blame): LeakInThread[] {
  const candidates = [...groups].flatMap(([key, lives]) => {
    const growth = key === NONE ? null : growthOf(lives, stretch);
    return growth ? [{ key, growth, lives, stretch }] : [];
  });
  const tested = candidates.filter(({ growth }) => growth.pValue <= LEVEL);
  return tested.filter(
    (group) =>
      group.growth.pValue * tested.length <= LEVEL &&
      !isCompiledCode(group.growth, blame) &&
      !replacesUnseenObjects(group.growth, stretch) &&
      !replacesRenamedObjects(group, stretch, blame),
  );
}

/**
 * Once V8 has optimized a function, what it allocates may be unplaced, and so count for another key from then on. This
 * puts each function that still gains such objects together with the earlier ones of their types that were made under it.
 */
function withTheirEarlierSites(
  lives: readonly Life[],
  { late }: JudgedStretch,
  blame: Blame,
): Map<BlameKey, Life[]> {
  const recent = lives.filter(
    ({ born, died, stack }) => born > late && died === Infinity && blame.keyOf(stack) < NONE,
  );
  const groups = new Map<BlameKey, Life[]>();
  let left = lives;
  for (const [key, unplaced] of groupBy(recent, ({ stack }) => blame.keyOf(stack))) {
    const types = new Set(unplaced.map(typeOf));
    const runsUnder = blame.sameCodeTest(key, new Set());
    const parts = groupBy(left, (life) => types.has(typeOf(life)) && runsUnder(life.stack));
    groups.set(key, parts.get(true) ?? []);
    left = parts.get(false) ?? [];
  }
  return groups;
}

/** Each way of grouping gets the objects that no earlier one has named. */
function leaksInThread(stretch: JudgedStretch, blame: Blame): LeakInThread[] {
  const groupings = [
    (lives: Life[]) => groupBy(lives, ({ stack }) => blame.keyOf(stack)),
    // A slow leak that is spread over several sites of one function may show only in their sum.
    (lives: Life[]) => groupBy(lives, ({ stack }) => blame.functionKeyOf(stack)),
    (lives: Life[]) => withTheirEarlierSites(lives, stretch, blame),
  ];
  let left = stretch.recording.lives.filter(({ stack }) => !blame.isLoading(stack));
  return groupings.flatMap((grouped) => {
    const leaks = growingGroups(grouped(left), stretch, blame);
    const named = new Set(leaks.flatMap(({ lives }) => lives));
    left = left.filter((life) => !named.has(life));
    return leaks;
  });
}

/** The keys of some objects, with each one's share of their bytes, largest first. */
function sharesBy<Key>(lives: readonly Life[], keyOf: (life: Life) => Key): [Key, number][] {
  const [sums, all] = [new Map<Key, number>(), bytesOf(lives)];
  for (const life of lives) addTo(sums, keyOf(life), life.bytes / all);
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** The rates of threads that run at once add up, and those of runs that follow each other are averaged. */
function rateOf(inThreads: readonly LeakInThread[]): Pick<Leak, 'bytesPerSecond' | 'interval'> {
  const stretches = [...new Set(inThreads.map(({ stretch }) => stretch))];
  const covered = coveredMillis(stretches.map(({ start, end }) => ({ from: start, to: end })));
  let [rate, variance, heaviest] = [0, 0, 0];
  for (const { growth, stretch } of inThreads) {
    const perSecond = ((stretch.end - stretch.start) / covered) * (1000 / growth.activeMs);
    rate += growth.bytes * perSecond;
    variance += growth.variance * perSecond ** 2;
    heaviest = Math.max(heaviest, stretch.recording.gap * perSecond);
  }
  const [low, high] = gammaInterval(rate, variance, heaviest);
  return { bytesPerSecond: Math.round(rate), interval: [Math.floor(low), Math.ceil(high)] };
}

function describeLeak(key: BlameKey, inThreads: readonly LeakInThread[], blame: Blame): Leak {
  const survivors = inThreads.flatMap(({ growth }) => growth.survivors);
  const retained = inThreads.flatMap(({ lives, stretch }) =>
    lives.filter(({ born, died }) => born < stretch.end && died === Infinity),
  );
  const [[mostlyAt]] = sharesBy(survivors, ({ stack }) => blame.innermostKeyOf(stack));
  return {
    site: blame.describe(key),
    ...rateOf(inThreads),
    types: sharesBy(survivors, typeOf).flatMap(([name, fraction]) =>
      name !== null && fraction >= SMALLEST_TYPE ? { name, fraction: Math.min(1, fraction) } : [],
    ),
    retainedBytes: Math.round(bytesOf(retained)),
    mostlyAt: mostlyAt === key || mostlyAt === NONE ? null : blame.describe(mostlyAt),
    holder: holderOf(survivors),
  };
}

/** Worst first. */
export function leaksOf(stretches: readonly JudgedStretch[], blame: Blame): Leak[] {
  const found = stretches.flatMap((stretch) => leaksInThread(stretch, blame));
  return [...groupBy(found, ({ key }) => key)]
    .map(([key, inThreads]) => describeLeak(key, inThreads, blame))
    .sort((a, b) => b.bytesPerSecond - a.bytesPerSecond);
}
