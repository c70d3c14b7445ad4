// What reports say about the thread pool.
import type { PoolAccount, PoolSite } from '../analysis/bottleneck/pool-account';
import { count, duration, percent, plural, roughCount, span } from '../base/numbers';
import { clip } from '../base/printable';
import type { Section } from '../query/report';
import { LONGEST_NAME } from './kinds';
import { callName, intervalPhrase } from './sites';

/** The pool's work, its being full, and a call's part in that are each mentioned from this share. */
const NOTABLE_SHARE = 0.2;
/** A row of the pool's table has at least this share of the running time, the CPU time or the queued time. */
const SMALLEST_ROW = 0.02;
const MOST_ROWS = 6;
/** Jobs are stuck behind others if they are queued this many times as long as they run, and this long each and in all. */
const STUCK = { timesRunning: 10, eachMs: 1, inAllMs: 50 };

/** Whether the pool's table takes the place of the findings. */
export function doesPoolReplaceFindings({ worthShowing, comparison }: Section): boolean {
  return worthShowing === 0 && !comparison;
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
    site.queuedMs > SMALLEST_ROW * Math.max(pool.queuedMs, pool.runningMs) ||
    isStuck(site);
  return matters ? pool.sites.filter(isLarge).slice(0, MOST_ROWS) : [];
}

function isStuck({ jobs, queuedMs, runningMs, queueFraction }: PoolSite): boolean {
  const waitsLong = queuedMs >= Math.max(STUCK.timesRunning * runningMs, STUCK.eachMs * jobs, STUCK.inAllMs);
  return jobs > 0 && waitsLong && queueFraction < NOTABLE_SHARE;
}

export function poolSummary({ jobs, skippedJobs, threads, runningMs, cpuMs, queuedMs }: PoolAccount): string {
  return (
    `${skippedJobs > 0 ? `About ${roughCount(jobs)} jobs` : plural(jobs, 'job')} ran for ${duration(runningMs)} in all on ${plural(threads, 'thread')}, ` +
    `used about ${duration(cpuMs)} of CPU, and were queued for ${duration(queuedMs)} in all. ` +
    'Each counts for the call that queued it.'
  );
}

export const POOL_HEADERS = ['running', 'of its CPU', 'jobs', 'each runs', 'each queued'];

export function poolCells({
  jobs,
  skippedJobs,
  runningMs,
  queuedMs,
  cpuFraction,
  cpuInterval,
}: PoolSite): string[] {
  const each = (ms: number) => (jobs > 0 ? span(ms / jobs, 2) : '');
  return [
    duration(runningMs),
    `${percent(cpuFraction)} ${intervalPhrase({ interval: cpuInterval })}`,
    skippedJobs > 0 ? `~${roughCount(jobs)}` : count(jobs),
    each(runningMs),
    each(queuedMs),
  ];
}

export function poolSiteName({ site }: PoolSite): string {
  return site ? callName(site) : '(unknown caller)';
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
      (fillers.length > 0 && shown.length > 1
        ? ` The threads are then held by ${names(fillers, ({ queueFraction }) => ` (${percent(queueFraction)})`)}.`
        : ''),
    ...(stuck.length > 0
      ? [`${names(stuck)} only ${stuck.length > 1 ? 'wait' : 'waits'} behind that work.`]
      : []),
  ];
}
