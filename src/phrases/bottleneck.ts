// What reports say about the limit of a run, and about the thread pool.
import type { Limit, Verdict } from '../analysis/bottleneck/bottleneck';
import type { PoolAccount, PoolSite } from '../analysis/bottleneck/pool-account';
import type { SourceSite } from '../analysis/shares/source-site';
import { count, duration, percent, plural, span } from '../base/numbers';
import { clip } from '../base/printable';
import type { Section } from '../query/report';
import { LONGEST_NAME } from './kinds';
import { intervalPhrase, locationOf, type Paths } from './sites';

/** A second limit is mentioned from this share of the time. */
const NOTABLE_SHARE = 0.2;
/** A row of the pool's table has at least this share of the running time, the CPU time or the queued time. */
const SMALLEST_ROW = 0.02;
const MOST_ROWS = 6;
/** Jobs are stuck behind others if they are queued this many times as long as they run, and for this long each. */
const STUCK = { timesRunning: 10, eachMs: 1 };
/** Where the pool is the limit and the thread is busy for less than this, the thread's findings are left out. */
const LEAST_BUSY_BESIDE_POOL = 0.2;

const TIME_GOES_ON: Record<Limit, string> = {
  code: 'running its own code',
  collections: 'collecting garbage',
  loading: 'loading modules',
  pool: 'waiting for the thread pool',
  outside: 'waiting on something outside',
  machine: 'waiting for a CPU',
};

const callName = ({ text, function: name }: SourceSite) => clip(text ?? (name || 'the call'), LONGEST_NAME);
const callAt = (site: SourceSite, paths: Paths) => `${callName(site)} at ${locationOf(site, paths)}`;

function waitingPhrase({ shares, blockedFraction, untracedCpuMs }: Verdict): string {
  const idle = shares.outside - blockedFraction;
  if (blockedFraction > idle)
    return `waiting on something outside: it is blocked in calls for ${percent(blockedFraction)} of the time`;
  if (untracedCpuMs === null)
    return `waiting on something outside, such as requests, replies or timers: it is idle for ${percent(idle)} of the time`;
  return (
    `waiting: it is idle for ${percent(idle)} of the time, while threads that were not sampled ` +
    `use ${duration(untracedCpuMs)} of CPU`
  );
}

function limitPhrase(verdict: Verdict, pool: PoolAccount | null): string {
  const share = `${percent(verdict.shares[verdict.kind])} of the time`;
  switch (verdict.kind) {
    case 'code':
      return `its own code, which runs for ${share}`;
    case 'collections':
      return `garbage collection, which takes ${share}`;
    case 'loading':
      return `loading modules, which takes ${share}`;
    case 'machine':
      return `the machine: it is ready to run but has no CPU for ${share}`;
    case 'outside':
      return waitingPhrase(verdict);
    case 'pool':
      return pool && pool.fullFraction > verdict.shares.pool
        ? `the thread pool, which is full for ${percent(pool.fullFraction)} of the time`
        : `the thread pool, which it waits for during ${share}`;
  }
}

/** The one sentence at the top of a report. Empty if too little was recorded to tell. */
export function bottleneckSentences({ bottleneck, pool }: Section, paths: Paths): string[] {
  if (!bottleneck) return [];
  const { kind, shares, site } = bottleneck;
  const [second] = (Object.keys(shares) as Limit[])
    .filter((other) => other !== kind && shares[other] >= NOTABLE_SHARE)
    .sort((a, b) => shares[b] - shares[a]);
  return [
    `The run is limited by ${limitPhrase(bottleneck, pool)}` +
      (site ? `, mostly because of ${callAt(site, paths)}` : '') +
      (second ? `; ${percent(shares[second])} goes on ${TIME_GOES_ON[second]}.` : '.'),
  ];
}

export interface Bottleneck extends Verdict {
  message: string;
}

export function bottleneckIn(section: Section): Bottleneck | null {
  const [message] = bottleneckSentences(section, { path: (file) => file });
  return section.bottleneck && { ...section.bottleneck, message };
}

/** Whether the findings are shares of so little time that they are not why the run takes as long as it does. */
export function areFindingsMinor({ bottleneck, overview }: Section): boolean {
  const isAllBusyTime = overview.clock === 'wall' && overview.filteredOut === null;
  return isAllBusyTime && bottleneck !== null && bottleneck.busyFraction < 0.5;
}

/** Whether the pool's table takes the place of the findings. */
export function doesPoolReplaceFindings(section: Section): boolean {
  const { bottleneck, pool } = section;
  return (
    areFindingsMinor(section) &&
    pool !== null &&
    bottleneck?.kind === 'pool' &&
    bottleneck.busyFraction < LEAST_BUSY_BESIDE_POOL
  );
}

/** What to say before minor findings. */
export function minorFindingsSentence(section: Section): string {
  return `${busyPhrase(section)}, so these findings save CPU, but are not what holds the run up.`;
}

export function replacedFindingsSentence(section: Section): string {
  return `${busyPhrase(section)}, so its own costs are left out. --clock cpu ranks them with the pool's.`;
}

function busyPhrase({ bottleneck }: Section): string {
  return `The thread is busy for only ${percent(bottleneck!.busyFraction)} of the time`;
}

/** Under the CPU clock the findings include the pool's work, so they stay first. */
export function isPoolFirst({ bottleneck, overview }: Section): boolean {
  return bottleneck?.kind === 'pool' && overview.clock === 'wall';
}

/** The pool's rows that are worth a look. Empty if its work is too little to matter. */
export function notablePoolSites({ pool, bottleneck, overview }: Section): PoolSite[] {
  if (!pool) return [];
  const periodMs = overview.period ? overview.period.to - overview.period.from : 0;
  const matters = bottleneck?.kind === 'pool' || pool.runningMs >= NOTABLE_SHARE * periodMs;
  const isLarge = (site: PoolSite) =>
    site.runningMs >= SMALLEST_ROW * pool.runningMs ||
    site.cpuFraction >= SMALLEST_ROW ||
    site.queuedMs > SMALLEST_ROW * pool.queuedMs ||
    isStuck(site);
  return matters ? pool.sites.filter(isLarge).slice(0, MOST_ROWS) : [];
}

function isStuck({ jobs, queuedMs, runningMs, queueFraction }: PoolSite): boolean {
  const waitsLong = queuedMs >= STUCK.timesRunning * runningMs && queuedMs >= STUCK.eachMs * jobs;
  return jobs > 0 && waitsLong && queueFraction < NOTABLE_SHARE;
}

export function poolSummary({ jobs, threads, runningMs, cpuMs, queuedMs }: PoolAccount): string {
  return (
    `${plural(jobs, 'job')} ran for ${duration(runningMs)} in all on ${plural(threads, 'thread')}, ` +
    `used about ${duration(cpuMs)} of CPU, and were queued for ${duration(queuedMs)} in all. ` +
    'Each counts for the call that queued it.'
  );
}

export const POOL_HEADERS = ['running', 'of its CPU', 'jobs', 'each runs', 'each queued'];

export function poolCells({ jobs, runningMs, queuedMs, cpuFraction, cpuInterval }: PoolSite): string[] {
  const each = (ms: number) => (jobs > 0 ? span(ms / jobs, 2) : '');
  return [
    duration(runningMs),
    `${percent(cpuFraction)} ${intervalPhrase({ interval: cpuInterval })}`,
    count(jobs),
    each(runningMs),
    each(queuedMs),
  ];
}

export function poolSiteName({ site }: PoolSite): string {
  return site ? (site.text ?? (site.function || '(anonymous)')) : '(unknown caller)';
}

/** Who fills the queue, and who only waits in it. */
export function queueSentences(pool: PoolAccount, shown: readonly PoolSite[]): string[] {
  const names = (sites: PoolSite[], suffix: (site: PoolSite) => string = () => '') =>
    sites.map((site) => clip(poolSiteName(site), LONGEST_NAME) + suffix(site)).join(' and ');
  const stuck = shown.filter(isStuck);
  if (stuck.length === 0 && pool.fullFraction < NOTABLE_SHARE) return [];
  const fillers = shown.filter(({ queueFraction }) => queueFraction >= NOTABLE_SHARE);
  return [
    `Every thread is taken and jobs are queued for ${percent(pool.fullFraction)} of the time.` +
      (fillers.length > 0
        ? ` The threads are then held by ${names(fillers, ({ queueFraction }) => ` (${percent(queueFraction)})`)}.`
        : ''),
    ...(stuck.length > 0
      ? [`${names(stuck)} only ${stuck.length > 1 ? 'wait' : 'waits'} behind that work.`]
      : []),
  ];
}
