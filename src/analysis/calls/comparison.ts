// Sets the calls that a filter chose beside the typical calls of the same names.
import { type DurationRange, formatRange, isInRange } from '../../profile/duration-range';
import { NONE, type Notice, type ProfileData, type Stream } from '../../profile/model';
import { ALL_TIME, chosenStretch } from '../../profile/stretch';
import { functionsBelow, type Step } from '../findings/finding-context';
import {
  type CallTest,
  callTest,
  checkTracked,
  choosesCalls,
  isConditional,
  rangeOf,
  wantedCallOfSample,
} from '../select/call-filter';
import { inWindow, picksTags, tagFiltersIn, withoutSamplesWhere, withStacksOf } from '../select/filter';
import { isCounted } from '../select/tally';
import { SiteTable } from '../shares/call-sites';
import { type SourceSite, sourceSiteOf } from '../shares/source-site';
import { type SampleChoice, select, Selection } from '../shares/selection';
import type { Share } from '../shares/share';
import { samplesToBlame } from './blame';
import { Distribution } from './distribution';
import { leadingSites } from './leading-sites';
import { type Waiting, waitingOf } from './waiting';

/** The calls on one side of the comparison. */
export interface CallGroup {
  /** The range of their durations. Null for any. */
  duration: string | null;
  /** How many ended. Null under a range of time, as the count is of the whole recording. */
  calls: number | null;
  meanMs: number | null;
  /** The calls that have a sample. Long calls have more, so a share is of time and not of calls. */
  sampledCalls: number;
  /** The denominator of the group's shares. */
  samples: number;
  /** Null if no call's waits were clocked. */
  waiting: Waiting | null;
}

export interface ShareOfCalls extends Share {
  /** Null if the number of calls is unknown. */
  msPerCall: number | null;
}

export interface ComparedSite extends SourceSite {
  chosen: ShareOfCalls;
  /** Null if typical calls have no sample. */
  typical: ShareOfCalls | null;
  /** Whether the two intervals are apart. */
  differs: boolean;
  /** The functions in which its samples in the chosen calls end. */
  below: Step[];
}

/** The calls that a filter chose, set beside the typical calls of the same names. */
export interface CallComparison {
  /** The names that have a chosen call. */
  names: string[];
  /** The conditions of conditional captures. */
  until: string[];
  chosen: CallGroup;
  /** The calls of those names on the side of the range where most are. Null without a range, or such calls. */
  typical: CallGroup | null;
  /**
   * Whether the chosen calls ran too little for their code to explain their time. If so, `sites` come only from the few
   * calls that ran long.
   */
  mostlyWaited: boolean;
  /** Whether they mostly waited, and `sites` is empty as well. */
  onlyWaited: boolean;
  /** Up to five, in order of the time that each adds to a call. Empty if the calls only waited. */
  sites: ComparedSite[];
  /** Notices about the filter: `no-match` and `short-cut-off`. */
  notices: Notice[];
}

/** A group of calls, and how its samples are found. */
interface Side {
  readonly range: DurationRange | undefined;
  readonly isWanted: CallTest;
  readonly selection: Selection;
}

const ANY_DURATION: DurationRange = { lowMicros: 0, highMicros: Infinity };
const MOST_SITES = 5;

/** The name and duration of each wanted call that a conditional capture caught. */
function capturedCalls(streams: readonly Stream[], isWanted: CallTest): { name: string; micros: number }[] {
  return streams.filter(isConditional).flatMap((stream) => {
    const { tracked } = stream;
    if (!tracked) return [];
    const { name, durationMicros } = tracked.calls;
    return [...name.keys()]
      .filter((call) => !Number.isNaN(durationMicros[call]) && isWanted(stream, tracked, call))
      .map((call) => ({ name: tracked.durations[name[call]].name, micros: durationMicros[call] }));
  });
}

/** The streams that kept every sample. */
const unconditional = (streams: readonly Stream[]) => streams.filter((stream) => !isConditional(stream));

function chosenNames(streams: readonly Stream[], choice: SampleChoice): string[] {
  const range = rangeOf(choice) ?? ANY_DURATION;
  const timed = unconditional(streams)
    .flatMap(({ tracked }) => tracked?.durations ?? [])
    .filter(
      (part) => (choice.call?.includes(part.name) ?? true) && new Distribution([part]).countIn(range) > 0,
    );
  return [...new Set([...timed, ...capturedCalls(streams, callTest(choice))].map(({ name }) => name))];
}

/**
 * The range of typical calls: all that are shorter than `range`, or all that are longer, whichever are more. Undefined
 * if `range` holds every call.
 */
function typicalRange(calls: Distribution, range: DurationRange): DurationRange | undefined {
  const shorter = calls.count - calls.countIn({ ...range, highMicros: Infinity });
  const longer = calls.count - calls.countIn({ ...range, lowMicros: 0 });
  if (shorter + longer === 0) return undefined;
  // A call exactly on the cut-off is a chosen one, so the typical range stops just short of it.
  return shorter >= longer
    ? { lowMicros: 0, highMicros: range.lowMicros * (1 - Number.EPSILON) }
    : { lowMicros: range.highMicros * (1 + Number.EPSILON) + Number.MIN_VALUE, highMicros: Infinity };
}

/**
 * The samples that conditional captures kept from outside their captured calls. They show the usual path through the
 * code, but are not a fair sample of it.
 */
function leadInOf(data: ProfileData, { hide }: SampleChoice): SiteTable | undefined {
  const streams = data.streams.filter(isConditional);
  if (streams.length === 0) return undefined;
  const around = withoutSamplesWhere({ ...data, streams }, (stream) => {
    const captured = wantedCallOfSample(stream, callTest({}));
    return (row) => captured[row] !== NONE;
  });
  return new SiteTable(new Selection(withStacksOf(around, { hide }), { clock: 'cpu' }));
}

function sidesOf(
  data: ProfileData,
  choice: SampleChoice,
): { names: string[]; chosen: Side; typical?: Side; leadIn?: SiteTable } {
  checkTracked(data);
  const range = rangeOf(choice);
  const chosen = { range, isWanted: callTest(choice), selection: select(data, choice) };
  const window = inWindow(data, choice);
  const names = chosenNames(window.streams, choice);
  const isNamed = (name: string) => names.includes(name);
  const usual = range && typicalRange(Distribution.of(unconditional(window.streams), isNamed), range);
  if (!usual) return { names, chosen, leadIn: leadInOf(window, choice) };

  const isWanted: CallTest = (stream, { calls, durations }, call) =>
    !isConditional(stream) &&
    isInRange(calls.durationMicros[call], usual) &&
    isNamed(durations[calls.name[call]].name);
  const inTypicalCalls = withoutSamplesWhere(
    { ...window, streams: unconditional(window.streams) },
    (stream) => {
      const [typical, taken] = [isWanted, chosen.isWanted].map((test) => wantedCallOfSample(stream, test));
      return (row) => typical[row] === NONE || taken[row] !== NONE;
    },
  );
  const { kind, focus, hide } = choice;
  const byStack = { ...tagFiltersIn(choice), kind, focus, hide };
  const selection = new Selection(withStacksOf(inTypicalCalls, byStack), {
    clock: chosen.selection.clock,
    unfiltered: window.streams,
  });
  return { names, chosen, typical: { range: usual, isWanted, selection } };
}

/** The samples of the chosen calls and of the typical ones, for any view to show side by side. */
export function selectCalls(
  data: ProfileData,
  choice: SampleChoice,
): { chosen: Selection; typical: Selection | null } {
  const { chosen, typical } = sidesOf(data, choice);
  return { chosen: chosen.selection, typical: typical?.selection ?? null };
}

function sampledCalls({ selection, isWanted }: Side): number {
  return selection.streams.reduce((sum, stream) => {
    const calls = wantedCallOfSample(stream, isWanted).filter(
      (call, row) => call !== NONE && isCounted(stream, row, selection.clock),
    );
    return sum + new Set(calls).size;
  }, 0);
}

function groupOf(data: ProfileData, choice: SampleChoice, names: readonly string[], side: Side): CallGroup {
  const { thread, pid, hide } = choice;
  const stretch = chosenStretch(data, choice);
  const { from, to } = stretch ?? ALL_TIME;
  const { range, isWanted, selection } = side;
  const timed = Distribution.of(unconditional(selection.streams), (name) => names.includes(name));
  const captured = capturedCalls(selection.streams, isWanted);
  const count = timed.countIn(range ?? ANY_DURATION) + captured.length;
  const micros = captured.reduce((sum, call) => sum + call.micros, timed.timeIn(range ?? ANY_DURATION));
  const isWhole = stretch === undefined && !picksTags(choice);
  const beganInWindow: CallTest = (stream, tracked, call) => {
    const began = stream.startedAt + tracked.calls.startMicros[call] / 1000;
    return began >= from && began < to && isWanted(stream, tracked, call);
  };
  return {
    duration: range ? formatRange(range) : null,
    calls: isWhole ? count : null,
    meanMs: isWhole && count > 0 ? micros / count / 1000 : null,
    sampledCalls: sampledCalls(side),
    samples: selection.tally.samples,
    waiting: waitingOf(
      withStacksOf(inWindow({ ...data, range: undefined }, { thread, pid }), { hide }),
      beganInWindow,
    ),
  };
}

function shareOf(table: SiteTable, site: number, { calls }: CallGroup): ShareOfCalls {
  const { hits, fraction, interval } = table.describe(site);
  const { metric } = table.selection;
  return { hits, fraction, interval, msPerCall: calls && metric ? metric.amountOf(hits) / calls : null };
}

function comparedSites(
  sides: ReturnType<typeof sidesOf>,
  chosen: CallGroup,
  typical: CallGroup | null,
  toBlame: Selection | undefined,
) {
  const { selection } = sides.chosen;
  const table = new SiteTable(selection);
  const usual = sides.typical && typical?.samples ? new SiteTable(sides.typical.selection) : undefined;
  const areLonger = sides.typical?.range?.lowMicros === 0;
  const blamedHits = toBlame?.sites.hits(toBlame.totals) ?? table.hits;
  return leadingSites(table, usual ?? sides.leadIn)
    .filter(({ site }) => blamedHits[site] >= table.hits[site] / 2)
    .map(({ site, addedHits }) => {
      const inChosen = shareOf(table, site, chosen);
      const inTypical = usual && typical ? shareOf(usual, site, typical) : null;
      // Sites are ordered by the time that they add to a call, so what a typical call spends there is taken off.
      const usualPart =
        areLonger && inTypical?.msPerCall && inChosen.msPerCall
          ? inTypical.msPerCall / inChosen.msPerCall
          : 0;
      const compared: ComparedSite = {
        ...sourceSiteOf(selection.data, site),
        chosen: inChosen,
        typical: inTypical,
        differs:
          inTypical !== null &&
          (inChosen.interval[0] > inTypical.interval[1] || inTypical.interval[0] > inChosen.interval[1]),
        below: functionsBelow(selection, site),
      };
      return { compared, extraHits: addedHits * (1 - usualPart) };
    })
    .sort((a, b) => b.extraHits - a.extraHits)
    .slice(0, MOST_SITES)
    .map(({ compared }) => compared);
}

/** Why the calls that `duration` and `call` choose, or that were captured, took as long as they did. */
export function compareCalls(data: ProfileData, choice: SampleChoice): CallComparison {
  const sides = sidesOf(data, choice);
  const { names } = sides;
  const chosen = groupOf(data, choice, names, sides.chosen);
  const typical = sides.typical ? groupOf(data, choice, names, sides.typical) : null;
  const { selection, isWanted } = sides.chosen;
  const toBlame = samplesToBlame(selection, inWindow(data, choice).streams, isWanted, chosen.waiting);
  const sites = chosen.samples > 0 ? comparedSites(sides, chosen, typical, toBlame) : [];
  return {
    names,
    until: [...new Set(sides.chosen.selection.streams.flatMap(({ until }) => until ?? []))],
    chosen,
    typical,
    mostlyWaited: toBlame !== undefined,
    onlyWaited: toBlame !== undefined && sites.length === 0,
    sites,
    notices: sides.chosen.selection.data.notices.slice(data.notices.length),
  };
}

/** Undefined if the filter does not choose tracked calls. */
export function comparisonFor(data: ProfileData, choice: SampleChoice): CallComparison | undefined {
  const { streams } = inWindow({ ...data, range: undefined }, { thread: choice.thread, pid: choice.pid });
  return streams.length > 0 && choosesCalls(streams, choice) ? compareCalls(data, choice) : undefined;
}
