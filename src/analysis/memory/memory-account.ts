// All that is said about memory, apart from the shares of the metrics.
import { duration, plural } from '../../base/numbers';
import type { Notice, ProfileData, Stream } from '../../profile/model';
import { ALL_TIME, chosenStretch, overlaps, stretchOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import { type Filter, picksTags, type TagFilter, tagFiltersIn, withStacksOf } from '../select/filter';
import { hasAllocations, type MemoryStream } from '../select/on-metric';
import { isApproximate } from '../select/tally';
import { FIRST_NODE_THAT_PLACES, isTooOldToPlace } from '../shares/bytes';
import { type Allocators, allocatorsOf, mainAllocatingPackage } from './allocators';
import { Blame } from './blame';
import { noticesOnFreedAtEnd } from './freed-at-end';
import { type JudgedStretch, judgedStretchOf } from './judged-stretch';
import { type Leak, leaksOf } from './leaks';
import { type LiveBytes, liveBytesOf } from './live-bytes';
import { livesOf, type Recorded } from './lives';
import { largestResident, type Resident } from './resident';

/** The leaks, largest allocators and live bytes of a memory profile. */
export interface MemoryAccount extends Allocators {
  leaks: Leak[];
  /** The longest time over which a thread was searched for leaks. If it is 0, an empty `leaks` proves nothing. */
  judgedMs: number;
  live: LiveBytes;
  resident: Resident | null;
  notices: Notice[];
}

export interface MemoryOptions {
  /** How many allocators, and how many sites of `live`. */
  readonly top?: number;
}

export type MemoryFilter = TagFilter & Pick<Filter, 'from' | 'to' | 'thread' | 'pid' | 'focus' | 'hide'>;

const DEFAULT_SITES = 5;
/** What came after the last full collection gets a notice if it is more than this share of the time. */
const NOTABLE_UNJUDGED = 0.2;

/** Whether the stream tells when each allocation was born and died. V8's own sampler and other tools' files do not. */
export function tellsLives(stream: Stream): stream is MemoryStream {
  return hasAllocations(stream) && !isApproximate(stream);
}

/** Runs the filters on a table that has one sample for each allocation, so that rows keep their numbers. */
function withFilteredAllocations(data: ProfileData, parts: readonly MemoryStream[], filter: MemoryFilter) {
  const streams = parts.map((part): Stream => {
    const { bornMicros: timeMicros, stack, bytes: weight, context, labelSet, span } = part.allocations.rows;
    const zeros = new Uint8Array(stack.length);
    const samples = {
      timeMicros,
      stack,
      weight,
      context,
      labelSet,
      span,
      kind: zeros,
      state: zeros,
      spanMicros: timeMicros,
    };
    return { ...part, samples, tracked: undefined };
  });
  const { focus, hide } = filter;
  return withStacksOf({ ...data, streams, notices: [] }, { ...tagFiltersIn(filter), focus, hide });
}

function noticesOn(stretches: readonly (JudgedStretch | null)[]): Notice[] {
  const judged = stretches.filter((stretch) => stretch !== null);
  const unjudged = stretches.length - judged.length;
  if (judged.length === 0) {
    const message =
      'Leaks cannot be judged. That needs half a second of work, with a full collection in its second half. ' +
      'Record for longer, or choose a longer range of time. --metric retained shows what was alive at the end.';
    return [{ code: 'leaks-unjudged', message }];
  }
  const notices: Notice[] = [];
  if (unjudged > 0) {
    const message = `Leaks cannot be judged in ${plural(unjudged, 'thread')}, for lack of time or of a late full collection.`;
    notices.push({ code: 'leaks-unjudged', message, minor: true });
  }
  const unjudgedMs = ({ recording, clock }: JudgedStretch) =>
    clock.length - clock.at(recording.fullCollections.at(-1)!.ended);
  const early = judged.find((stretch) => unjudgedMs(stretch) > NOTABLE_UNJUDGED * stretch.clock.length);
  if (early) {
    const message = `Leaks are judged up to the last full collection. The ${duration(unjudgedMs(early))} of work after it are left out.`;
    notices.push({ code: 'leaks-judged-early', message });
  }
  return notices;
}

function noticesOnHolders(leaks: readonly Leak[], parts: readonly MemoryStream[]): Notice[] {
  if (leaks.every(({ holder }) => holder !== null)) return [];
  const message = parts.some(({ allocations }) => allocations.holders)
    ? 'No holder was found for a leak. Its objects were gone by the end, or only V8 or an addon holds them.'
    : 'To see what holds a leak, record with `profiler run --memory`, PROFILER_HOLDERS=1 or `holders: true`. ' +
      'The search comes at the end, so a process that may be killed or run out of heap needs --for too.';
  return [{ code: 'no-holder', message, minor: true }];
}

function noticesOnUnplaced(leaks: readonly Leak[], parts: readonly MemoryStream[]): Notice[] {
  if (leaks.every(({ site }) => site.line !== null) || !parts.some(isTooOldToPlace)) return [];
  const message =
    'V8 did not tell the line of a leak. It counts for the function that was optimized, but may be in any that this calls. ' +
    `Node ${FIRST_NODE_THAT_PLACES} and later mostly give the line.`;
  return [{ code: 'leak-unplaced', message }];
}

/** The lives of the allocations that pass some filters. */
export interface ChosenLives {
  /** Has the stacks of the allocations. */
  readonly narrowed: ProfileData;
  /** One for each thread that tells the lives of its allocations. */
  readonly recorded: readonly Recorded[];
}

export function chosenLives(data: ProfileData, filter: MemoryFilter): ChosenLives {
  const { thread, pid } = filter;
  const stretch = chosenStretch(data, filter) ?? ALL_TIME;
  const parts = data.streams
    .filter(tellsLives)
    .filter((part) => (thread?.includes(part.threadId) ?? true) && (pid?.includes(part.pid) ?? true))
    .filter((part) => overlaps(stretchOf(part), stretch));
  if (parts.length === 0) return { narrowed: data, recorded: [] };

  const narrowed = withFilteredAllocations(data, parts, filter);
  const samplesOf = new Map(parts.map((part, index) => [part, narrowed.streams[index].samples]));
  const recorded = seriesOf(parts).map((series) => {
    const filtered = series.map((part) => ({ part, ...samplesOf.get(part)! }));
    return { filtered, recording: livesOf(data, filtered, stretch) };
  });
  return { narrowed, recorded };
}

/** Null if none of the chosen threads tells the lives of its allocations. */
export function memoryAccountOf(
  data: ProfileData,
  filter: MemoryFilter,
  { top = DEFAULT_SITES }: MemoryOptions = {},
  { narrowed, recorded } = chosenLives(data, filter),
): MemoryAccount | null {
  if (recorded.length === 0) return null;
  const stretch = chosenStretch(data, filter) ?? ALL_TIME;
  const recordings = recorded.map(({ recording }) => recording);
  const parts = recordings.flatMap((recording) => recording.parts);
  const stretches = recordings.map(judgedStretchOf);
  const judged = stretches.filter((one) => one !== null);
  const blame = new Blame(narrowed);
  const hasAllAllocations = !picksTags(filter) && filter.focus === undefined;
  const leaks = leaksOf(judged, blame);
  const mainPackage = mainAllocatingPackage(
    narrowed,
    recorded.flatMap(({ filtered }) => filtered),
    stretch,
  );
  // A leak stays on the user's own call, which may be what holds it. Its `mostlyAt` names the place in the package.
  const blameForBytes = mainPackage === undefined ? blame : new Blame(narrowed, mainPackage);
  return {
    leaks,
    judgedMs: judged.reduce((most, { recording, end }) => Math.max(most, end - recording.from), 0),
    ...allocatorsOf(data, recorded, blameForBytes, { stretch, top, hasAllAllocations }),
    live: liveBytesOf(recordings, blameForBytes, top),
    resident: hasAllAllocations ? largestResident(recordings) : null,
    notices: [
      ...noticesOn(stretches),
      ...noticesOnFreedAtEnd(judged, blame),
      ...noticesOnUnplaced(leaks, parts),
      ...noticesOnHolders(leaks, parts),
    ],
  };
}
