/* eslint-disable @typescript-eslint/no-require-imports -- Importing this package loads nothing until it is used. */
import type { AnyDiff, AnyDiffOptions, Diff, DiffOptions, MemoryDiff, MemoryDiffOptions } from './api/diff';
import type { DiffInput, Profile } from './api/types';
import type { BenchmarkOptions, BenchmarkProfile } from './bench/benchmark';
import type { ThreadLabels } from './labels/thread-labels';
import type { ContinuousOptions, ContinuousSampler } from './modes/continuous/api';
import type { TimeRange } from './profile/stretch';
import type { SamplingOptions } from './sampling/options';

export type {
  CallComparison,
  Calls,
  CallSite,
  CallSiteOptions,
  ExportOptions,
  Profile,
  SaveOptions,
  HtmlOptions,
} from './api/types';
export type {
  BenchmarkOptions,
  BenchmarkProfile,
  ContinuousOptions,
  ContinuousSampler,
  Diff,
  DiffOptions,
  MemoryDiff,
  MemoryDiffOptions,
  SamplingOptions,
};
export type { TimeRange };
export type { CauseRow } from './analysis/views/causes';
export type { LabelRow } from './analysis/views/labels';
export type { SpanRow, TraceRow } from './analysis/views/spans';
export type { Leak } from './analysis/memory/leaks';
export type { MemoryAccount, MemoryOptions } from './analysis/memory/memory-account';
export type { Stall, StallOptions, Stalls } from './analysis/stalls/stalls';
export type { PushOptions } from './modes/pushing/settings';
export type { StartUp } from './analysis/views/startup';
export type { Finding, Findings } from './analysis/findings/findings';
export type { Neighbours } from './analysis/views/neighbours';
export type { RawSample } from './analysis/views/random-samples';
export type { Tests, TimedFile, TimedTest } from './analysis/views/tests';
export type { TreeRow } from './analysis/views/trees';
export type { TypeRow } from './analysis/views/types';
export type { ViewRow } from './analysis/views/views';
export type { BriefDoctorJson, DoctorJson } from './doctor/json';
export type {
  BriefCallsJson,
  BriefDiffJson,
  BriefMemoryDiffJson,
  BriefReportJson,
  BriefSamplesJson,
  BriefStallsJson,
} from './json/brief-types';
export type { CallsJson, DiffJson, MemoryDiffJson, ReportJson, SamplesJson, StallsJson } from './json/types';

/** Samples the thread that started it. */
export interface Sampler {
  /** Ends sampling and returns the profile. Later calls return the same profile. */
  stop(): Profile;
  /** The profile so far. Sampling goes on. */
  snapshot(): Profile;
  /** Gives the profile once sampling ends, by `stop`, after the time of `for`, or because `until` has captured its calls. */
  readonly done: Promise<Profile>;
}

/**
 * Runs code that loads modules. Bundled as an ES module, this package's `require` of Node's own modules is left
 * to a global of that name, so one is lent for the duration.
 */
function withRequire<Result>(work: () => Result): Result {
  if (typeof __filename === 'string' || 'require' in globalThis) return work();
  // eslint-disable-next-line no-restricted-properties -- Nothing else loads a module with no `require` at hand.
  const load = process.getBuiltinModule?.bind(process);
  if (!load)
    throw new Error(
      'Mark "profiler" as external in the bundler. Inlined in an ES module, it needs Node 22.3.',
    );
  Reflect.set(globalThis, 'require', load);
  try {
    // A profile's methods would load these later, when nothing is lent.
    require('./api/reading');
    require('./api/export');
    require('./api/html');
    require('./formats/append');
    require('./formats/without-sources');
    return work();
  } finally {
    Reflect.deleteProperty(globalThis, 'require');
  }
}

const sampling = () => require('./modes/sampler') as typeof import('./modes/sampler');
const profiles = () => require('./api/profile') as typeof import('./api/profile');
const asOwnWork = <Result>(work: () => Result) => withRequire(() => sampling().asOwnTime(work));

/** Starts sampling the calling thread. Samplers may overlap, each at its own rate. */
export function startSampling(options?: SamplingOptions): Sampler {
  const recording = asOwnWork(() => sampling().recordInMemory(options, () => stop()));
  const startSeconds = process.uptime();
  let chunks: Uint8Array | undefined;
  let profile: Profile | undefined;
  let finish: (profile: Profile) => void;
  const done = new Promise<Profile>((resolve) => (finish = resolve));
  const stop = (): Profile => {
    profile ??= asOwnWork(() => {
      chunks ??= recording.stop();
      return profiles().profileFromChunks(chunks);
    });
    cancelLimit();
    finish(profile);
    return profile;
  };
  const cancelLimit = sampling().atDeadline(sampling().deadlineOf(options?.for), stop);
  const snapshot = () =>
    asOwnWork(() =>
      profiles().profileFromChunks(recording.snapshot(), (process.uptime() - startSeconds) * 1e6),
    );
  return { stop, snapshot: () => (chunks ? stop() : snapshot()), done };
}

/** Samples the calling thread into a new file every so often, until it is stopped or the thread ends. */
export function startContinuous(options: ContinuousOptions): ContinuousSampler {
  return asOwnWork(() =>
    (require('./modes/continuous/api') as typeof import('./modes/continuous/api')).startContinuous(options),
  );
}

/** Values that are undefined, null or empty are left out. */
export type Labels = Readonly<
  Record<string, string | number | boolean | bigint | readonly string[] | null | undefined>
>;

let labelling: ThreadLabels | undefined;
const loadLabels = () =>
  (require('./labels/thread-labels') as typeof import('./labels/thread-labels')).threadLabels();

/** Runs `fn`, and tags the samples of it, and of all the async work that it starts, with `labels`. */
export const withLabels = {
  // Readers leave a frame of this name out of stacks. As a key, it outlasts a minifier.
  'profiler:withLabels'<Result>(this: void, labels: Labels, fn: () => Result): Result {
    const outer = (labelling ??= withRequire(loadLabels)).enter(labels, fn);
    try {
      // Unlike a plain call, this keeps V8 from inlining `fn` here, where its samples could pass for ours.
      return Reflect.apply<undefined, [], Result>(fn, undefined, []);
    } finally {
      labelling.leave(outer);
    }
  },
}['profiler:withLabels'];

let tracking: typeof import('./tracking/track') | undefined;

/** Wraps a sync or async function so that every call is timed, under `name`, into whichever samplers are running. */
export function track<
  Fn extends ((...args: never[]) => unknown) | (abstract new (...args: never[]) => unknown),
>(name: string, fn: Fn): Fn {
  tracking ??= asOwnWork(() => require('./tracking/track') as typeof import('./tracking/track'));
  return tracking.track(name, fn);
}

/** Opens saved profiles, or folders of them, as one. With a `range`, only that stretch of time is read. */
export function loadProfile(path: string | readonly string[], range?: TimeRange): Profile {
  return asOwnWork(() => profiles().loadProfile(path, range));
}

/** Warms `fn` up, then samples it over and over until every share is known to `precision`. */
export async function sampleBenchmark(
  fn: () => unknown,
  options?: BenchmarkOptions,
): Promise<BenchmarkProfile> {
  const bench = asOwnWork(() => require('./bench/benchmark') as typeof import('./bench/benchmark'));
  return bench.sampleBenchmark(fn, options, asOwnWork);
}

/** Compares time per unit of work, site by site. Each side is a profile, a path, or a list of either. */
export function diffProfiles(before: DiffInput, after: DiffInput, options?: DiffOptions): Diff;
/** Compares bytes per unit of work. */
export function diffProfiles(before: DiffInput, after: DiffInput, options: MemoryDiffOptions): MemoryDiff;
export function diffProfiles(before: DiffInput, after: DiffInput, options?: AnyDiffOptions): AnyDiff {
  return asOwnWork(() =>
    (require('./api/diff') as typeof import('./api/diff')).diffProfiles(before, after, options),
  );
}
