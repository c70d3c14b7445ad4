// What reports say about the limit of a run.
import type { Limit, Verdict } from '../analysis/bottleneck/bottleneck';
import type { PoolAccount } from '../analysis/bottleneck/pool-account';
import { BLOCKED_ADVICE, LOADING_ADVICE } from '../analysis/findings/remarks';
import { duration, percent } from '../base/numbers';
import { clip } from '../base/printable';
import type { Notice } from '../profile/model';
import type { Limits } from '../query/bottleneck';
import type { Section } from '../query/report';
import { LONGEST_NAME } from './kinds';
import { callName, locationOf, type Paths } from './sites';

/** A second limit is mentioned from this share of the time. */
const NOTABLE_SHARE = 0.2;
/** A smaller part of a wait is not worth the words that would tell it apart. */
const VISIBLE_SHARE = 0.02;

const TIME_GOES_ON: Record<Limit, string> = {
  code: 'running its own code',
  collections: 'collecting garbage',
  loading: 'loading modules',
  pool: 'waiting for the thread pool',
  outside: 'waiting for something outside',
  machine: 'waiting for a CPU',
};

const isMostlyBlocked = ({ shares, blockedFraction }: Verdict) => blockedFraction > shares.outside / 2;

function secondLimit({ kind, shares }: Verdict): Limit | undefined {
  return (Object.keys(shares) as Limit[])
    .filter((other) => other !== kind && shares[other] >= NOTABLE_SHARE)
    .sort((a, b) => shares[b] - shares[a])
    .at(0);
}

function waitingPhrase(verdict: Verdict): string {
  const { shares, blockedFraction, untracedCpuMs } = verdict;
  const lesserPart = Math.min(blockedFraction, shares.outside - blockedFraction);
  const isBoth = lesserPart >= VISIBLE_SHARE;
  const time = `for ${percent(shares.outside - (isBoth ? 0 : lesserPart))} of the time`;
  if (isMostlyBlocked(verdict))
    return `waiting on something outside: it is blocked in calls${isBoth ? ', or idle,' : ''} ${time}`;
  // The headline's idle share includes waiting for the pool, so the two would seem to disagree.
  const apart = shares.pool >= VISIBLE_SHARE ? ', apart from waiting for the pool,' : '';
  const idle = `it is idle${isBoth ? ' or blocked' : ''}${apart} ${time}`;
  if (verdict.coarse)
    return `waiting, on the thread pool or on something outside, which this profile cannot tell apart: ${idle}`;
  return untracedCpuMs === null
    ? `waiting on something outside, such as requests, replies or timers: ${idle}`
    : `waiting: ${idle}, while threads that were not sampled use ${duration(untracedCpuMs)} of CPU`;
}

function limitPhrase(verdict: Verdict, pool: PoolAccount | null): string {
  const share = `${percent(verdict.shares[verdict.kind])} of the time`;
  switch (verdict.kind) {
    case 'code':
      return `its own code, which runs ${verdict.coarse ? 'or is blocked in calls ' : ''}for ${share}`;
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

function subjectOf({ loadMs, isAfterStartUp, ignoresFilter }: Limits): string {
  const run = ignoresFilter ? 'whole run, before filtering,' : 'run';
  if (loadMs !== undefined) return `In its ${duration(loadMs)} under load, the ${run}`;
  return isAfterStartUp ? `After start-up, the ${run}` : `The ${run}`;
}

/** The one sentence at the top of a report. Empty if too little was recorded to tell. */
export function bottleneckSentences(limits: Limits, paths: Paths): string[] {
  const { bottleneck, pool } = limits;
  if (!bottleneck) return [];
  const { shares, site } = bottleneck;
  const second = secondLimit(bottleneck);
  return [
    `${subjectOf(limits)} is limited by ${limitPhrase(bottleneck, pool)}` +
      (site
        ? `, mostly because of ${clip(callName(site), LONGEST_NAME)} at ${locationOf(site, paths)}`
        : '') +
      (second
        ? `; ${percent(shares[second])} goes on ${second === 'outside' && bottleneck.coarse ? 'waiting' : TIME_GOES_ON[second]}.`
        : '.'),
  ];
}

export interface Bottleneck extends Verdict {
  /** The sentence that a report begins with. */
  message: string;
}

export function bottleneckIn(section: Section): Bottleneck | null {
  const [message] = bottleneckSentences(section, { path: (file) => file });
  return section.bottleneck && { ...section.bottleneck, message };
}

/** The notices or remarks, with only the advice left of each whose figure the bottleneck's sentence has given. */
export function withoutRepeats(notes: readonly Notice[], { bottleneck }: Limits): Notice[] {
  if (!bottleneck) return [...notes];
  const named = [bottleneck.kind, secondLimit(bottleneck)];
  const advice = new Map<string, string | false>([
    [
      'crowded',
      named.includes('machine') &&
        'Shares include the wait for a CPU. The CPU clock (--clock cpu) leaves it out.',
    ],
    ['module-loading', named.includes('loading') && LOADING_ADVICE],
    ['blocked', bottleneck.kind === 'outside' && isMostlyBlocked(bottleneck) && BLOCKED_ADVICE],
  ]);
  return notes.map((note) => ({ ...note, message: advice.get(note.code) || note.message }));
}

/** The remark that the thread is mostly idle goes `before` the findings, and the others `after` them. */
export function remarksAround(section: Section): { before: string[]; after: string[] } {
  const remarks = withoutRepeats(section.remarks, section);
  const messages = (isBefore: boolean) =>
    remarks.filter(({ code }) => (code === 'mostly-idle') === isBefore).map(({ message }) => message);
  return { before: messages(true), after: messages(false) };
}
