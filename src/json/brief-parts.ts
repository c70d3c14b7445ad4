// What the brief report and the other brief answers share.
import type { Waiting } from '../analysis/calls/waiting';
import type { StallSummary } from '../analysis/stalls/stalls';
import { firstRows } from '../base/cut-lists';
import type { BriefStallSummary, BriefWaiting } from './brief-types';

export const PLACE = ['file', 'line', 'column', 'function', 'text'] as const;

/** The most entries of a list that only supports the conclusion. */
export const SUPPORTING_ENTRIES = 2;

export function pick<Whole, Key extends keyof Whole>(whole: Whole, ...keys: Key[]): Pick<Whole, Key> {
  return Object.fromEntries(keys.map((key) => [key, whole[key]])) as Pick<Whole, Key>;
}

export function briefWaiting(waiting: Waiting): BriefWaiting {
  const { awaits, heldUp } = waiting;
  return {
    ...pick(waiting, 'totalMs', 'runningMs', 'waitingMs'),
    awaits: firstRows(awaits, SUPPORTING_ENTRIES, (one) => pick(one, 'site', 'fraction', 'times')),
    heldUp: heldUp && {
      ...pick(heldUp, 'fraction', 'interval'),
      sites: firstRows(heldUp.sites, 1, (site) => pick(site, ...PLACE, 'fraction')),
    },
  };
}

export function briefStallSummary(stalls: StallSummary): BriefStallSummary {
  return {
    ...pick(stalls, 'overMs', 'count', 'totalMs', 'longestMs', 'samples', 'states'),
    causes: stalls.causes.map((cause) =>
      pick(cause, ...PLACE, 'fraction', 'interval', 'stalls', 'longestMs'),
    ),
  };
}
