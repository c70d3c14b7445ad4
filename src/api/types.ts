import type { PoolAccount } from '../analysis/bottleneck/pool-account';
import type { CallComparison } from '../analysis/calls/comparison';
import type { Calls, CallsOptions } from '../analysis/calls/summary';
import type { DiffOptions } from '../analysis/diff/diff';
import type { FindingOptions, Findings } from '../analysis/findings/findings';
import type { CallFilter } from '../analysis/select/call-filter';
import type { TagFilter } from '../analysis/select/filter';
import type { Pattern } from '../analysis/select/pattern';
import type { MemoryAccount, MemoryOptions } from '../analysis/memory/memory-account';
import type { CallSite } from '../analysis/shares/call-sites';
import type { SampleChoice } from '../analysis/shares/selection';
import type { StallOptions } from '../analysis/stalls/stalls';
import type { CauseOptions, CauseRow } from '../analysis/views/causes';
import type { LabelOptions, LabelRow } from '../analysis/views/labels';
import type { NeighbourOptions, Neighbours } from '../analysis/views/neighbours';
import type { RandomSampleOptions, RawSample } from '../analysis/views/random-samples';
import { type SpanOptions, type SpanRow, type TraceRow } from '../analysis/views/spans';
import type { TestOptions, Tests } from '../analysis/views/tests';
import type { TreeOptions, TreeRow } from '../analysis/views/trees';
import type { TypeOptions, TypeRow } from '../analysis/views/types';
import type { ViewOptions, ViewRow } from '../analysis/views/views';
import type { BriefReportJson } from '../json/brief-types';
import type { CallsJson, StallsJson } from '../json/types';
import type { Bottleneck } from '../phrases/bottleneck';
import type { MemoryMetric, MetricName } from '../profile/memory';
import type { Clock, ExchangeFormat, Notice } from '../profile/model';

// A Profile, and the options of its methods.
export type { CallComparison, Calls, CallSite };

/** Which samples to count. */
export type CallSiteOptions = SampleChoice;

export interface SaveOptions {
  /** False leaves source text out of the file. Positions are kept. */
  readonly sources?: boolean;
  /** True adds this profile to the one in the file, as a further capture. */
  readonly append?: boolean;
}

export interface ExportOptions extends CallFilter, TagFilter {
  readonly format: ExchangeFormat;
  /** As for `callSites`. The format `'heapprofile'` has `'retained'` as its default. */
  readonly metric?: MetricName;
  /** As for `callSites`. */
  readonly clock?: Clock;
  /** True names each regular expression by its pattern. */
  readonly regexpPatterns?: boolean;
}

/** Each profile or file is a run, unless it holds several. A folder stands for its files. */
export type DiffInput = Profile | string | readonly (Profile | string)[];

export interface HtmlOptions {
  /** The profile before a change, which adds the diff. As a side of `diffProfiles`. */
  readonly before?: DiffInput;
  /** As for `diffProfiles`. */
  readonly units?: DiffOptions['units'];
  /** What the page counts when it opens. Its reader can choose another. */
  readonly metric?: MetricName;
  /** False leaves source text out of the page. */
  readonly sources?: boolean;
  /** True puts in all of each sampled file. By default, a page holds only the lines near samples. */
  readonly wholeFiles?: boolean;
}

/** What a sampler recorded. */
export interface Profile {
  /** 'native', or the name of a fallback engine, whose results are approximate. */
  readonly engine: string | null;
  /** The busy samples, by the default clock: the denominator of each site's `fraction`. */
  readonly samples: number;
  /** What to know before trusting the numbers, such as that the file was cut off. */
  readonly notices: Notice[];
  /** The conclusion in at most 4 KB, as `profiler report --json --brief` prints it. */
  brief(options?: FindingOptions & CallSiteOptions): BriefReportJson;
  /** Every call site that was sampled, most hits first. */
  callSites(options?: CallSiteOptions): CallSite[];
  /** What limits the run. Null if too little was recorded to tell. */
  bottleneck(options?: CallSiteOptions): Bottleneck | null;
  /** What the thread pool did, by the call that queued the work. Null if no job was seen. */
  pool(options?: CallSiteOptions): PoolAccount | null;
  /** The few independent sites most worth changing, and remarks on the run as a whole. */
  findings(options?: FindingOptions & CallSiteOptions): Findings;
  /** Self and total shares by site, function, line, file or package. */
  view(options?: ViewOptions & CallSiteOptions): ViewRow[];
  /** The share of each value of each label. */
  labels(options?: LabelOptions & CallSiteOptions): LabelRow[];
  /** The share of each span's name. Empty unless the profile was recorded with `traces`. */
  spans(options?: SpanOptions & CallSiteOptions): SpanRow[];
  /** The traces that have samples, most first. */
  traces(options?: SpanOptions & CallSiteOptions): TraceRow[];
  /** The bytes of each constructor or kind, most first. */
  types(options: TypeOptions & CallSiteOptions & { readonly metric: MemoryMetric }): TypeRow[];
  /** The time of each test and test file, waiting included, slowest first. */
  tests(options?: TestOptions & CallSiteOptions): Tests;
  /** Why V8 is slow: the share of each cause that the samples show, and its largest sites. */
  causes(options?: CauseOptions & CallSiteOptions): CauseRow[];
  /** The calls into the frames that match. */
  callers(pattern: Pattern, options?: NeighbourOptions & CallSiteOptions): Neighbours;
  /** The calls out of the frames that match. */
  callees(pattern: Pattern, options?: NeighbourOptions & CallSiteOptions): Neighbours;
  /** The call tree with recursion folded, as rows in reading order. */
  tree(options?: TreeOptions & CallSiteOptions): TreeRow[];
  /** Whole stacks, picked at random. */
  randomSamples(options?: RandomSampleOptions & CallSiteOptions): RawSample[];
  /** For each tracked name: the count, quantiles, histogram, outliers and waits. Throws if nothing was tracked. */
  calls(options?: CallsOptions & CallSiteOptions): CallsJson;
  /** Why the tracked calls that `duration` and `call` choose took as long as they did, beside typical calls. */
  compareCalls(options?: CallSiteOptions): CallComparison;
  /** Leaks, the largest allocators, and live bytes over time. Throws if the profile has no allocations. */
  memory(options?: MemoryOptions & CallSiteOptions): MemoryAccount;
  /** When the event loop was blocked, and by what. Throws if the profile does not tell the loop's turns. */
  stalls(options?: StallOptions & CallSiteOptions): StallsJson;
  /** Writes the profile to a file. If that fails, a file already there is left as it was. */
  save(path: string, options?: SaveOptions): void;
  /** Writes the interactive report: one HTML file that works offline. */
  saveHtml(path: string, options?: HtmlOptions): void;
  /** Writes the profile in another tool's format, without source text. */
  export(path: string, options: ExportOptions): void;
}
