// Every question that can be asked about a profile. The API, the commands and the page get their answers here.
import { compareCalls } from '../analysis/calls/comparison';
import { SCALES } from '../analysis/calls/histogram';
import { callsOf, type CallsOptions, callTotalsOf } from '../analysis/calls/summary';
import type { Pattern } from '../analysis/select/pattern';
import { GROUPINGS } from '../analysis/shares/grouping';
import type { SampleChoice } from '../analysis/shares/selection';
import { mayHoldStall, type StallOptions, type Stalls, stallsOf } from '../analysis/stalls/stalls';
import { type CauseOptions, causeRowsOf } from '../analysis/views/causes';
import { type LabelOptions, labelRowsOf } from '../analysis/views/labels';
import { type NeighbourOptions, neighboursOf } from '../analysis/views/neighbours';
import { noticesOf } from '../analysis/views/notices';
import type { Overview } from '../analysis/views/overview';
import { type RandomSampleOptions, randomSamplesOf } from '../analysis/views/random-samples';
import { type SpanOptions, spanRowsOf, traceRowsOf } from '../analysis/views/spans';
import { DIRECTIONS, treeOf, type TreeOptions } from '../analysis/views/trees';
import { type TypeOptions, typeRowsOf } from '../analysis/views/types';
import { SORTS, viewOf, type ViewOptions } from '../analysis/views/views';
import {
  BOOLEAN,
  checkOptions,
  numberFrom,
  oneOf,
  type Rule,
  type Rules,
  textRule,
  wholeNumberFrom,
} from '../base/options';
import { beginStep } from '../base/progress';
import type { Notice, Stream } from '../profile/model';
import type { TimeRange } from '../profile/stretch';
import {
  checkSuitsMetric,
  DURATIONS_LIMIT,
  FILTER_RULES,
  type FilterLimit,
  type FilterName,
  PATTERN,
  STALLS_LIMIT,
  unappliedNotices,
  withDefaultMetric,
} from './filters';
import { judgedFindings } from './findings';
import { askMemory, MEMORY_LIMIT } from './memory';
import type { Reader, Scope } from './reader';
import { allSites, type Report, REPORT_SIZES, reportOf, type ReportOptions } from './report';
import { askTests, TESTS_LIMIT } from './tests';

/** A part of a continuous recording holds a row for each tracked call. Those are slow to read, and seldom needed. */
type NeedsCalls = (part: Stream) => boolean;

interface Question<Own, Answer> {
  /** Of its own options. Every question also takes all of the filters. */
  readonly rules: Rules<Own>;
  /** By default, the rows of calls are needed only under a filter by call. */
  readonly needsCalls?: (options: Own) => NeedsCalls;
  /** The filters that it does not apply. */
  readonly limit?: FilterLimit;
  readonly answer: (scope: Scope, options: Own) => Answer;
}

const question = <Own, Answer>(entry: Question<Own, Answer>) => entry;

/** Makes a question that cannot apply some filters, and says so first among the notices of its answer. */
function limited<Own, Answer extends { notices: Notice[] }>(
  limit: FilterLimit,
  entry: Question<Own, Answer>,
): Question<Own, Answer> {
  return {
    ...entry,
    limit,
    answer(scope, options) {
      const answer = entry.answer(scope, options);
      return { ...answer, notices: [...unappliedNotices(scope.filters, limit), ...answer.notices] };
    },
  };
}

export interface Status {
  readonly overview: Overview;
  /** What to know before trusting the numbers. */
  readonly notices: Notice[];
}

type OwnOptions<Options> = Omit<Options, FilterName>;
type NeighbourQuery = NeighbourOptions & { readonly pattern: Pattern };

const [by, top, nodeFrames] = [oneOf(GROUPINGS), wholeNumberFrom(1), BOOLEAN];
const [sort, parents, direction, minFraction] = [
  oneOf(SORTS),
  wholeNumberFrom(1),
  oneOf(DIRECTIONS),
  numberFrom(0, 1),
];

const neighbours = (side: 'callers' | 'callees') =>
  question({
    rules: { pattern: PATTERN, by, top },
    answer: ({ selection }, options: NeighbourQuery) =>
      neighboursOf(selection, side, options.pattern, options),
  });

const COMPARISON_LIMIT: FilterLimit = {
  filters: ['metric'],
  reason: 'calls are compared by where their time went',
};

const QUESTIONS = {
  /** How many samples there are, and how far to trust them. */
  status: question({
    rules: {},
    answer: ({ overview, selection }): Status => ({
      overview,
      notices: [...noticesOf(overview, selection), ...selection.data.notices],
    }),
  }),
  report: question<OwnOptions<ReportOptions>, Report>({
    rules: {
      size: oneOf(REPORT_SIZES),
      split: oneOf(['thread', 'process']),
      top,
      nodeFrames,
      by,
      byLabel: { expected: 'an object', accepts: (value) => typeof value === 'object' },
      bySpan: BOOLEAN,
      byTrace: BOOLEAN,
      byType: BOOLEAN,
      byTest: BOOLEAN,
      byCause: BOOLEAN,
      sort,
      parents,
      callers: PATTERN,
      callees: PATTERN,
      tree: direction,
      min: minFraction,
    },
    answer: reportOf,
  }),
  findings: question({ rules: { top, nodeFrames }, answer: judgedFindings }),
  callSites: question({ rules: {}, answer: (scope) => allSites(scope) }),
  view: question({
    rules: { by, nodeFrames, top, sort, parents },
    answer: ({ selection }, options: ViewOptions) => viewOf(selection, options),
  }),
  labels: question({
    rules: { top, key: textRule("a label's key", /^./s) },
    answer: ({ selection }, options: LabelOptions) => labelRowsOf(selection, options),
  }),
  spans: question({
    rules: { top },
    answer: ({ selection }, options: SpanOptions) => spanRowsOf(selection, options),
  }),
  traces: question({
    rules: { top },
    answer: ({ selection }, options: SpanOptions) => traceRowsOf(selection, options),
  }),
  types: question({
    rules: { top },
    answer: ({ selection }, options: TypeOptions) => typeRowsOf(selection, options),
  }),
  tests: question({ rules: { top }, limit: TESTS_LIMIT, answer: askTests }),
  causes: question({
    rules: { top, nodeFrames },
    answer: ({ selection }, options: CauseOptions) => causeRowsOf(selection, options),
  }),
  callers: neighbours('callers'),
  callees: neighbours('callees'),
  tree: question({
    rules: { by, nodeFrames, direction, minFraction },
    answer: ({ selection }, options: TreeOptions) => treeOf(selection, options),
  }),
  randomSamples: question({
    rules: { count: wholeNumberFrom(1), seed: wholeNumberFrom(0) },
    answer: ({ selection }, options: RandomSampleOptions) => ({
      notices: selection.data.notices,
      samples: randomSamplesOf(selection, options),
    }),
  }),
  calls: limited(DURATIONS_LIMIT, {
    rules: { top, scale: oneOf(SCALES) },
    needsCalls: () => () => true,
    answer: ({ data, filters }, options: OwnOptions<CallsOptions>) =>
      callsOf(data, { ...options, ...filters }),
  }),
  /** Every tracked name in brief. */
  callTotals: limited(DURATIONS_LIMIT, {
    rules: { top },
    answer: ({ data, filters }, options: Pick<CallsOptions, 'top'>) =>
      callTotalsOf(data, { ...options, ...filters }),
  }),
  compareCalls: limited(COMPARISON_LIMIT, {
    rules: {},
    answer: ({ data, filters }) => compareCalls(data, { ...filters, metric: undefined }),
  }),
  memory: limited(MEMORY_LIMIT, { rules: { top }, answer: askMemory }),
  stalls: limited<OwnOptions<StallOptions>, Stalls>(STALLS_LIMIT, {
    rules: { over: textRule("a duration such as '50ms'"), top },
    needsCalls: (options) => (part) => mayHoldStall(part, options),
    answer: ({ data, filters }, options) => stallsOf(data, { ...options, ...filters }),
  }),
};

export type QuestionName = keyof typeof QUESTIONS;
export type OptionsOf<Name extends QuestionName> = Parameters<(typeof QUESTIONS)[Name]['answer']>[1] &
  SampleChoice;
export type AnswerTo<Name extends QuestionName> = ReturnType<(typeof QUESTIONS)[Name]['answer']>;

export const QUESTION_NAMES = Object.keys(QUESTIONS) as QuestionName[];

const entryOf = <Name extends QuestionName>(name: Name) =>
  QUESTIONS[name] as unknown as Question<OptionsOf<Name>, AnswerTo<Name>>;

/** A question's own options, and the filters that it applies. */
export function rulesOf(name: QuestionName): Record<string, Rule> {
  const { rules, limit } = entryOf(name);
  const applied = Object.entries(FILTER_RULES).filter(
    ([filter]) => !limit?.filters.includes(filter as FilterName),
  );
  return { ...rules, ...Object.fromEntries(applied) };
}

/** Throws a ProfilerError for options that are not valid, or if the profile lacks what the question is about. */
export function ask<Name extends QuestionName>(
  reader: Reader,
  name: Name,
  options: OptionsOf<Name>,
): AnswerTo<Name> {
  const { rules, limit, answer } = entryOf(name);
  checkOptions(options, { ...rules, ...FILTER_RULES });
  if (!limit?.filters.includes('metric')) checkSuitsMetric(withDefaultMetric(reader.data, options));
  beginStep('analyzing');
  return answer(reader.scope(options), options);
}

/** What must be read of a folder for this question. */
export function loadOptionsFor<Name extends QuestionName>(
  name: Name,
  options: OptionsOf<Name>,
): TimeRange & { needsCalls: NeedsCalls } {
  const { from, to, call, duration }: SampleChoice = options;
  const needsCalls = entryOf(name).needsCalls?.(options) ?? (() => (call ?? duration) !== undefined);
  return { from, to, needsCalls };
}
