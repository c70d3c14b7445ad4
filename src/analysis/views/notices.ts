import { count, duration, percent, plural } from '../../base/numbers';
import { Kept } from '../../profile/calls';
import { timeAt } from '../../profile/metric';
import type { Notice, Stream } from '../../profile/model';
import { isImported } from '../../profile/unknowns';
import { samplesForHalfWidth } from '../../stats/share';
import { isConditional } from '../select/call-filter';
import { ownerOf } from '../select/code-owner';
import { isOfTraces, whyNoSpans } from '../select/span-filter';
import { isApproximate } from '../select/tally';
import { importCaveats } from '../shares/imported';
import type { Selection } from '../shares/selection';
import { StackFlag } from '../shares/stack-facts';
import { absenceNotices } from './absences';
import { countNotices } from './counts';
import { wasCutOffAtRest } from './cut-off';
import { overflowNotices } from './labels';
import { fewAllocations, oldCollection, uncheckedObjects, unplacedBytes } from './memory-notices';
import type { Overview } from './overview';
import { sourceNotices } from './source-faults';
import { timingNotices } from './timing';

/** With fewer samples than give intervals this tight, the report says to run for longer. */
const USABLE_HALF_WIDTH = 0.05;
const ADVISED_HALF_WIDTH = 0.02;
/** Missed, unplaced or unknown instants get a notice above this share. The numbers assume that they are rare. */
const RARE_FRACTION = 0.01;
const CROWDED_FRACTION = 0.2;
/** Unplaced samples matter if they could hide a site of this share. */
const HIDDEN_SITE_FRACTION = 0.05;

type Check = (overview: Overview, selection: Selection) => string[];

const fewSamples: Check = (overview, { data, streams }) => {
  const { samples, filteredOut, threads, rate, kinds } = overview;
  if (samples >= samplesForHalfWidth(USABLE_HALF_WIDTH)) return [];
  if (overview.metric) return fewAllocations(overview);
  if (samples === 0 && filteredOut !== null) return ['No busy sample passes the filter.'];
  // A longer run adds nothing to a trace.
  if (isOfTraces(data))
    return ['Too few samples to rank sites closely. Add up similar requests with --span, or raise the rate.'];
  if (streams.some(isConditional))
    return ['Too few samples to rank sites closely. Capture more calls (--captures), or raise the rate.'];
  if (samples === 0) return ['No busy sample was taken. Record while the program is working.'];
  if (rate === null) return ['Too few samples to rank sites closely. Record for longer.'];
  const wanted = samplesForHalfWidth(ADVISED_HALF_WIDTH);
  const ranMs = threads.reduce((longest, thread) => Math.max(longest, thread.durationMs), 0);
  const poolThreads =
    kinds.pool > 0 ? streams.reduce((most, { pool }) => Math.max(most, pool?.threads ?? 0), 0) : 0;
  const msIfAllBusy = timeAt(rate, 'ms').amountOf(wanted) / (threads.length + poolThreads);
  const neededMs = Math.max((ranMs * wanted) / samples, msIfAllBusy);
  // Beside leaks, it must be plain that this is not about them.
  const ofWhat = streams.some(({ allocations }) => allocations) ? ' of time' : '';
  const isFromFolder = streams.every(({ series }) => series !== undefined);
  const remedy = isFromFolder ? 'read a range of' : 'run this load for';
  return [
    `Too few samples${ofWhat} to rank sites closely. For shares within ${100 * ADVISED_HALF_WIDTH} points, ` +
      `${remedy} about ${duration(neededMs)}, or raise the rate.`,
  ];
};

const approximateEngine: Check = ({ clock, metric }, { streams }) =>
  streams
    .filter((stream) => isApproximate(stream) && !isImported(stream))
    .map(({ engine, engineReason }) => {
      const why = engineReason ? ` (${engineReason.replace(/\.$/, '')})` : '';
      const cpu = clock === 'cpu' ? ' It cannot tell CPU time from blocked time, so both are counted.' : '';
      return (
        `Approximate: the ${engine} engine ran instead of the native one${why}. ` +
        `It ${metric ? '' : 'samples at a fixed period and '}does not place calls exactly, so no interval is guaranteed.${cpu}`
      );
    });

const cutOff: Check = ({ threads }, { data, streams }) => {
  if (
    threads.length === 0 &&
    data.notices.some(({ code }) => code === 'no-match' || code === 'no-allocations')
  )
    return [];
  if (threads.length === 0) return ['The recording was cut off before anything was written.'];
  const cut = threads.filter((thread) => thread.cutOff).length;
  const which = threads.length > 1 ? ` in ${cut} of ${threads.length} threads` : '';
  // A test runner kills a worker that has done its files, and by then they have all been written.
  const isDone = ({ ended, tests }: Stream) => ended || tests?.every(({ outcome }) => outcome !== null);
  if (cut === 0 || streams.every(isDone)) return [];
  return [
    `The recording is cut off${which}: it was killed or still running. The last moments may be missing.`,
  ];
};

const mixedRates: Check = ({ rate }, { streams }) =>
  rate !== null && streams.some((stream) => stream.rate > rate)
    ? [`Rates differ, so all samples are counted as if taken at the slowest, ${count(rate)} a second.`]
    : [];

const dropped: Check = ({ instants }) =>
  instants.dropped > 0
    ? [`Dropped ${plural(instants.dropped, 'sample')}. Intervals are widened to allow for it.`]
    : [];

const missed: Check = ({ samples, filteredOut, instants }, { streams }) => {
  const fraction = instants.missed / (samples + (filteredOut ?? 0) + instants.missed);
  // An importer gives its own notice about gaps.
  if (!(fraction > RARE_FRACTION) || streams.every(isImported)) return [];
  const cause = streams.every(isApproximate) ? "V8's sampler was late" : 'the signal came late';
  return [
    `${percent(fraction)} of busy instants were missed because ${cause}. ` +
      'Shares may be biased by more than their intervals show.',
  ];
};

const crowded: Check = ({ samples, states }) =>
  states.waitingForCpu > CROWDED_FRACTION * samples
    ? [
        `${percent(states.waitingForCpu / samples)} of busy time went on waiting for a CPU. The CPU clock (--clock cpu) leaves it out.`,
      ]
    : [];

const unknownState: Check = ({ samples, instants }) =>
  instants.maybeOnCpu > RARE_FRACTION * samples
    ? [
        `For ${plural(instants.maybeOnCpu, 'sample')}, whether the thread was on a CPU is unknown. Intervals are widened to allow for it.`,
      ]
    : [];

const unplaced: Check = (overview, selection) => {
  const { samples, instants, unplacedFunctions } = overview;
  if (instants.unplaced <= RARE_FRACTION * samples) return [];
  if (overview.metric) return unplacedBytes(overview, selection);
  const top = unplacedFunctions.at(0);
  const where = top?.file ? ` (${top.file}${top.line === null ? '' : `:${top.line}`})` : '';
  const most = top
    ? `, ${percent(top.hits / samples)} in ${top.function || 'an anonymous function'}${where}`
    : '';
  return [
    `${percent(instants.unplaced / samples)} of samples have a frame at an unknown position${most}. ` +
      'Intervals of the sites that they could belong to are widened.',
  ];
};

const deepStacks: Check = (_, selection) => {
  const cut = selection.weightFlagged(StackFlag.cut);
  if (cut === 0) return [];
  return [
    `The stack was past the depth limit in ${plural(cut, 'sample')}. Sites in the middle of it are undercounted.`,
  ];
};

const firstCall: Check = (_, { streams }) =>
  streams.some(({ tracked }) =>
    tracked?.calls.kept.some(
      (kept, call) => kept & Kept.captured && tracked.durations[tracked.calls.name[call]].count === 1,
    ),
  )
    ? [
        'A captured call was the first of its name, and a first call compiles its code. To get later ones too, add --captures 5.',
      ]
    : [];

/** By code, in the order that they matter. */
const CHECKS: Record<string, Check> = {
  'few-samples': fewSamples,
  approximate: (overview, selection) => [
    ...importCaveats(selection),
    ...approximateEngine(overview, selection),
  ],
  timing: timingNotices,
  'first-call': firstCall,
  'cut-off': cutOff,
  'unchecked-objects': uncheckedObjects,
  'old-collection': oldCollection,
  recording: (_, { streams }) => streams.flatMap((stream) => stream.notices),
  dropped,
  missed,
  crowded,
  'unknown-state': unknownState,
  unplaced,
  'deep-stacks': deepStacks,
  'label-overflow': (_, selection) => overflowNotices(selection),
  'no-spans': (_, { streams }) =>
    streams.some(({ traces }) => traces) && !streams.some(({ spans }) => spans) ? [whyNoSpans(streams)] : [],
  'mixed-rates': mixedRates,
  absent: (_, { streams }) =>
    absenceNotices(
      streams,
      'That time is in no share, but is in the duration of any call that was open.',
    ).map(({ message }) => message),
};

/** Whether so few instants could move a share by no more than chance does, or than a point. */
function areFew(instants: number, { samples }: Overview): boolean {
  const share = instants / (samples + instants);
  return share <= RARE_FRACTION || (share <= USABLE_HALF_WIDTH && samples <= samplesForHalfWidth(share));
}

/** A site can have missed only the unplaced samples of its own function. Node's own functions get no findings. */
function cannotHideASite({ samples, unplacedFunctions }: Overview, selection: Selection): boolean {
  const largest = unplacedFunctions.find(({ file }) => ownerOf(file ?? '') !== 'node')?.hits ?? 0;
  return largest + selection.weightFlagged(StackFlag.unreadable) < HIDDEN_SITE_FRACTION * samples;
}

/** By code: whether a notice could not change what the reader concludes. The other codes always could. */
const IS_MINOR: Record<string, ((overview: Overview, selection: Selection) => boolean) | undefined> = {
  'cut-off': (_, { streams }) => streams.length > 0 && wasCutOffAtRest(streams),
  dropped: (overview) => areFew(overview.instants.dropped, overview),
  missed: (overview) => areFew(overview.instants.missed, overview),
  'unknown-state': (overview) => areFew(overview.instants.maybeOnCpu, overview),
  unplaced: cannotHideASite,
  'deep-stacks': (overview, selection) => areFew(selection.weightFlagged(StackFlag.cut), overview),
  'mixed-rates': () => true,
  // Shares are right without that time, but the durations of calls include it.
  absent: (_, { streams }) => !streams.some(({ tracked }) => tracked),
};

/** What to know before trusting a selection's numbers. */
export function noticesOf(overview: Overview, selection: Selection): Notice[] {
  const checked = Object.entries(CHECKS).flatMap(([code, check]) =>
    [...new Set(check(overview, selection))].map((message): Notice => ({
      code,
      message,
      ...(IS_MINOR[code]?.(overview, selection) && { minor: true }),
    })),
  );
  return [...countNotices(selection), ...checked, ...sourceNotices(selection)];
}
