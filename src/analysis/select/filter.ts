// Applies the filters of docs/reference/reports.md. Each step takes a profile and returns a narrower one.
import { ProfilerError } from '../../base/errors';
import { count, duration } from '../../base/numbers';
import { PairTable } from '../../base/pair-table';
import type { MetricName } from '../../profile/memory';
import { countsBytes } from '../../profile/metric';
import {
  type Clock,
  NONE,
  type Notice,
  type ProfileData,
  type SampleTable,
  type Stream,
} from '../../profile/model';
import { FunctionKind, isWork, SampleKind, ThreadState } from '../../profile/records';
import { defaultMetric } from '../../profile/stream-metrics';
import { chosenStretch, coverageOf, stretchPhrase, type TimeRange } from '../../profile/stretch';
import { threadKey } from '../../profile/threads';
import { lacks } from '../../profile/unknowns';
import {
  type CallFilter,
  callTest,
  carriedCallNotices,
  checkTracked,
  choosesCalls,
  isConditional,
  shortCutOff,
  unmatchedNames,
  wantedCallOfSample,
} from './call-filter';
import { onClock } from './clock';
import { labelTest, UNLABELLED_CALLS } from './label-filter';
import { measuring } from './measured';
import { hasAllocations, onMetric } from './on-metric';
import { matchingFrames, type Pattern } from './pattern';
import { type SpanFilter, spanNotices, spansPassing } from './span-filter';
import { stacksHolding } from './stacks-holding';
import { clippedTo } from './time-window';

const FILTER_STATES = ['kernel', 'blocked', 'waitingForCpu'] as const;
export const FILTER_KINDS = [
  'javascript',
  'builtin',
  'native',
  'regexp',
  'wasm',
  'gc',
  'compile',
  'pool',
  ...FILTER_STATES,
] as const;
export type FilterKind = (typeof FILTER_KINDS)[number];

/** A sample must pass every key that is given, and any one item of a list. */
export interface Filter extends CallFilter, SpanFilter, TimeRange {
  /** Thread ids; 0 is the main thread. */
  readonly thread?: readonly number[];
  readonly pid?: readonly number[];
  /** What was running, or what the operating system was doing with the thread. */
  readonly kind?: readonly FilterKind[];
  /** `'key=value'`, `'key='` for samples without the key, or `'key'` for those with it. Every key must pass. */
  readonly label?: readonly string[];
  /** Keeps the samples that have a matching frame. */
  readonly focus?: readonly Pattern[];
  /** Takes matching frames off every stack, so that their time goes to their callers. */
  readonly hide?: readonly Pattern[];
}

/** The filters by what the program has said about its work: its labels and its spans. */
export const TAG_FILTERS = ['label', 'trace', 'span'] as const;
export type TagFilter = Pick<Filter, (typeof TAG_FILTERS)[number]>;

export const tagFiltersIn = ({ label, trace, span }: TagFilter): TagFilter => ({ label, trace, span });
export const picksTags = (filter: Partial<Record<keyof TagFilter, unknown>>) =>
  TAG_FILTERS.some((name) => filter[name] !== undefined);

/** Whether the filter leaves samples out, which makes shares and speedups those of the rest. */
export function narrows(filter: Filter): boolean {
  const { from, to, thread, pid, kind, focus, call, duration } = filter;
  return (
    picksTags(filter) ||
    [from, to, thread, pid, kind, focus, call, duration].some((value) => value !== undefined)
  );
}

function noMatch(what: string): Notice {
  return { code: 'no-match', message: `Nothing in the profile matches ${what}.` };
}

/** A notice if some of these streams have no allocations, since a metric of memory leaves those out. */
function unsampledMemoryNotices(streams: readonly Stream[]): Notice[] {
  const without = streams.filter((stream) => !hasAllocations(stream)).length;
  if (without === 0) return [];
  const message =
    without === streams.length
      ? 'That thread or process was recorded without --memory.'
      : `${count(without)} of ${count(streams.length)} recordings ${without > 1 ? 'were' : 'was'} made without --memory, so the bytes are only those of the rest.`;
  return [{ code: 'no-allocations', message }];
}

/** The threads and the stretch of time that the filter asks for, with the samples of its metric and clock. */
export function inWindow(
  data: ProfileData,
  filter: Filter & { readonly clock?: Clock; readonly metric?: MetricName },
): ProfileData {
  const { thread, pid, clock, metric = defaultMetric(data.streams) } = filter;
  const chosen = data.streams.filter(
    (one) => (thread?.includes(one.threadId) ?? true) && (pid?.includes(one.pid) ?? true),
  );
  const stretch = chosenStretch(data, filter);
  let streams =
    metric === 'time' ? onClock(measuring(chosen, metric), clock) : onMetric(data, chosen, metric, stretch);
  const notices = [...data.notices, ...(metric === 'time' ? [] : unsampledMemoryNotices(chosen))];
  if (chosen.length === 0 && data.streams.length > 0) notices.push(noMatch('that thread or process'));
  const covers = coverageOf(data);
  if (stretch) {
    if (lacks(streams, 'times')) {
      throw new ProfilerError(
        'ERR_PROFILER_INVALID_OPTION',
        'The imported file does not say when its samples were taken, so a range of time cannot be chosen.',
      );
    }
    streams = clippedTo(streams, stretch);
    if (streams.length > 0 && streams.every((one) => one.durationMicros === 0)) {
      const { code, message } = noMatch('that range of time');
      const length = duration(covers.to - covers.from);
      notices.push({ code, message: `${message} It covers ${length}, from ${stretchPhrase(covers)}.` });
    }
  }
  return { ...data, streams, notices, covers };
}

/** Keeps only the threads that `streams` belong to. Unlike a filter by pid, this tells machines apart. */
export function ofThreads(data: ProfileData, streams: readonly Stream[]): ProfileData {
  const threads = new Set(streams.map(threadKey));
  const theirs = data.streams.filter((stream) => threads.has(threadKey(stream)));
  return { ...data, streams: theirs, covers: coverageOf(data) };
}

/** Leaves out busy samples by giving them a weight of 0. `testFor` gives each stream's test of which rows to drop. */
export function withoutSamplesWhere(
  data: ProfileData,
  testFor: (stream: Stream) => (row: number) => boolean,
): ProfileData {
  const streams = data.streams.map((stream) => {
    const { samples } = stream;
    const isLeftOut = testFor(stream);
    const weight = new Float64Array(samples.weight).map((instants, row) =>
      isWork(samples.kind[row]) && isLeftOut(row) ? 0 : instants,
    );
    return { ...stream, samples: { ...samples, weight } };
  });
  return { ...data, streams };
}

function keepBusy(data: ProfileData, keeps: (samples: SampleTable, row: number) => boolean): ProfileData {
  return withoutSamplesWhere(
    data,
    ({ samples }) =>
      (row) =>
        !keeps(samples, row),
  );
}

/** Drops conditional captures. Merged with whole captures, they would add only slow calls and bias every share. */
function withoutConditional(data: ProfileData): ProfileData {
  if (!data.streams.some(isConditional)) return data;
  const message =
    'The conditional captures are left out, as they hold only some calls. --duration includes them.';
  return {
    ...data,
    streams: data.streams.filter((stream) => !isConditional(stream)),
    notices: [...data.notices, { code: 'conditional-left-out', message }],
  };
}

/** Keeps the samples in the tracked calls that the filter asks for. `whole` is `data` before `inWindow` cut it. */
export function inCalls(data: ProfileData, filter: CallFilter & TagFilter, whole = data): ProfileData {
  if (data.streams.length === 0) return data;
  if (!choosesCalls(data.streams, filter)) return withoutConditional(data);
  checkTracked(whole);
  const notices = [
    ...data.notices,
    ...unmatchedNames(data.streams, filter),
    ...shortCutOff(whole.streams, filter),
    ...(picksTags(filter) && !countsBytes(data.streams) ? [UNLABELLED_CALLS] : []),
    ...carriedCallNotices(data.streams),
  ];
  return withoutSamplesWhere({ ...data, notices }, (stream) => {
    const calls = wantedCallOfSample(stream, callTest(filter));
    return (row) => calls[row] === NONE;
  });
}

function ofKinds(data: ProfileData, names: readonly FilterKind[]): ProfileData {
  const valuesIn = (table: Record<string, number>) => names.map((name) => table[name]);
  const [kinds, states] = [valuesIn(SampleKind), valuesIn(ThreadState)];
  return keepBusy(data, ({ kind, state }, row) => kinds.includes(kind[row]) || states.includes(state[row]));
}

function ofLabels(data: ProfileData, items: readonly string[]): ProfileData {
  const { isKept, notices } = labelTest(data, items);
  return keepBusy(
    { ...data, notices: [...data.notices, ...notices] },
    ({ labelSet }, row) => isKept[labelSet?.[row] ?? 0],
  );
}

function ofSpans(data: ProfileData, filter: SpanFilter): ProfileData {
  return withoutSamplesWhere(
    { ...data, notices: [...data.notices, ...spanNotices(data, filter)] },
    (stream) => {
      const [passing, { span }] = [spansPassing(stream, filter), stream.samples];
      return (row) => passing[span?.[row] ?? 0] === 0;
    },
  );
}

function focusedOn(data: ProfileData, isMatch: Uint8Array): ProfileData {
  const holds = stacksHolding(data.stacks, isMatch);
  return keepBusy(data, ({ stack }, row) => stack[row] !== NONE && holds[stack[row]] === 1);
}

/**
 * Takes the hidden frames off every stack. A stack that would lose all its JavaScript keeps its outermost JavaScript
 * frame, because its time must belong to something.
 */
function withoutFrames(data: ProfileData, isHidden: Uint8Array): ProfileData {
  const { frame, parent } = data.stacks;
  const kept = new PairTable();
  /** For each old stack, the new stack without the hidden frames. */
  const shortened = new Int32Array(frame.length);
  /** The stack to use instead where `shortened` has lost all its JavaScript. Otherwise NONE. */
  const fallback = new Int32Array(frame.length);
  const keepsJavaScript = new Uint8Array(frame.length);
  const callsHidden = new Uint8Array(isHidden.length);
  for (let stack = 0; stack < frame.length; stack++) {
    const [own, up] = [frame[stack], parent[stack]];
    const { kind } = data.functions[data.frames.function[own]];
    const isJavaScript = kind === FunctionKind.javascript;
    const stays = !isHidden[own] || kind === FunctionKind.unreadable || kind === FunctionKind.omitted;
    const [above, fallbackAbove] = up === NONE ? [NONE, NONE] : [shortened[up], fallback[up]];
    if (!stays && up !== NONE) callsHidden[frame[up]] = 1;
    shortened[stack] = stays ? kept.intern(above, own) : above;
    keepsJavaScript[stack] = Number((stays && isJavaScript) || (up !== NONE && keepsJavaScript[up] === 1));
    if (keepsJavaScript[stack]) fallback[stack] = NONE;
    else if (fallbackAbove === NONE) fallback[stack] = isJavaScript ? kept.intern(above, own) : NONE;
    else fallback[stack] = stays ? kept.intern(fallbackAbove, own) : fallbackAbove;
  }
  const renumber = (stack: number) =>
    stack === NONE ? NONE : fallback[stack] === NONE ? shortened[stack] : fallback[stack];
  const renumbered = <Table extends { stack: Int32Array }>(table: Table) => ({
    ...table,
    stack: table.stack.map(renumber),
  });
  const streams = data.streams.map(({ samples, tracked, ...stream }) => ({
    ...stream,
    samples: renumbered(samples),
    tracked: tracked && {
      ...tracked,
      waits: renumbered(tracked.waits),
      resumptions: tracked.resumptions && renumbered(tracked.resumptions),
    },
  }));
  return { ...data, streams, callsHidden, stacks: { parent: kept.firsts, frame: kept.seconds } };
}

export function unmatchedPatterns(data: ProfileData, patterns: readonly Pattern[] = []): Notice[] {
  return patterns
    .filter((pattern) => !matchingFrames(data, [pattern]).includes(1))
    .map((pattern) => noMatch(`"${String(pattern)}"`));
}

/** The samples of the kinds, labels, spans and frames that the filter asks for. Those left out get a weight of 0. */
export function withStacksOf(
  data: ProfileData,
  { kind, label, trace, span, focus, hide }: Filter,
): ProfileData {
  const unmatched = unmatchedPatterns(data, [...(focus ?? []), ...(hide ?? [])]);
  let result: ProfileData = { ...data, notices: [...data.notices, ...unmatched] };
  if (label) result = ofLabels(result, label);
  if (trace ?? span) result = ofSpans(result, { trace, span });
  if (kind) result = ofKinds(result, kind);
  if (focus) result = focusedOn(result, matchingFrames(data, focus));
  return hide ? withoutFrames(result, matchingFrames(data, hide)) : result;
}

export function filterProfile(data: ProfileData, filter: Filter): ProfileData {
  return withStacksOf(inCalls(inWindow(data, filter), filter, data), filter);
}
