import { count } from '../../base/numbers';
import { PairTable } from '../../base/pair-table';
import { inPart } from '../../base/progress';
import { EXACT_CALLS } from '../../profile/calls';
import { notSampled } from '../../profile/memory';
import { NONE, type Notice, type ProfileData, type Stream } from '../../profile/model';
import type { TimeRange } from '../../profile/stretch';
import { hasCoarseClock } from '../../profile/timing';
import { usageLogOf } from '../../profile/usage-log';
import { checkMergedCount } from '../refusals';
import type { ChunkedFile, ChunkedStream } from './chunks';
import { sortSamples, unmetConditions } from './conditional';
import { TimeCoverage } from './coverage';
import { parseDescription } from './description';
import { FramePool } from './frame-pool';
import { type StreamStacks, withImportChains } from './import-chains';
import { type BoundaryCalls, joinCalls, noBoundaryCalls } from './joined-calls';
import { joinWaits, type PartAwaits } from './joined-waits';
import { toSamples, withCpuColumns } from './imported-columns';
import { withCauses } from './judged-causes';
import { LabelSetPool } from './label-sets';
import { withLastSpanNames } from './spans';
import { LeftOutScripts } from './left-out';
import { removeOwnFrames } from './own-frames';
import { mayBeInProgress, type Outline } from './rotated-file';
import { SampleStore } from './sample-store';
import type { ScriptOptions } from './script-pool';
import { SideStreams } from './side-streams';
import { DecodedStream } from './stream-decoder';
import { testRunsOf } from './test-runs';
import { awaitsOfPart, trackedCallsOf } from './tracked-calls';

export interface MergeOptions extends TimeRange, ScriptOptions {
  /** Whether a part's single calls and their waits are needed, beside their durations. By default, they are. */
  readonly needsCalls?: (part: Stream) => boolean;
}

/**
 * Once the profile has this many duration bins, further parts get rounded durations however few calls they have. This
 * bounds memory.
 */
const MOST_EXACT_BINS = 200_000;

function durationOf({ endMicros, usages, samples }: DecodedStream): number {
  if (endMicros !== null) return endMicros;
  return samples.timeMicros.reduce(
    (latest, time, row) => Math.max(latest, time + samples.spanMicros[row]),
    usages.at(-1)?.timeMicros ?? 0,
  );
}

function renumber(stacks: Int32Array, newRows: Int32Array): void {
  for (let row = 0; row < stacks.length; row++) if (stacks[row] !== NONE) stacks[row] = newRows[stacks[row]];
}

const sampleRowsOf = (stream?: Stream) =>
  (stream?.samples.kind.length ?? 0) + (stream?.pool?.rows.stack.length ?? 0);
const allocationsOf = (stream?: Stream) => stream?.allocations?.rows.bytes.length ?? 0;
const callRowsOf = (stream?: Stream) => stream?.tracked?.calls.name.length ?? 0;

/** Of two copies of a stream, such as a snapshot and the finished run, whether the first says more. */
function isFuller(copy: Stream, other: Stream): boolean {
  const lead =
    copy.samples.kind.length - other.samples.kind.length ||
    Number(copy.ended) - Number(other.ended) ||
    copy.durationMicros - other.durationMicros ||
    Number(copy.sources) - Number(other.sources);
  return lead > 0;
}

/** Builds the model from files, one at a time, so that only one file's bytes need be in memory. */
export class Merger {
  readonly #frames: FramePool;
  readonly #side: SideStreams;
  readonly #store = new SampleStore();
  readonly #labelSets = new LabelSetPool();
  readonly #leftOut = new LeftOutScripts();
  /** The merged stacks, as pairs of parent and frame. */
  readonly #stacks = new PairTable();
  readonly #streams = new Map<string, Stream>();
  readonly #notices: Notice[] = [];
  readonly #trackedFrames = new Set<number>();
  readonly #boundaryCalls = new Map<Stream, BoundaryCalls>();
  readonly #awaits = new Map<Stream, PartAwaits>();
  readonly #coverage: TimeCoverage;
  #samples = 0;
  #allocations = 0;
  #calls = 0;
  #renames = 0;
  #bins = 0;

  constructor(private readonly options: MergeOptions = {}) {
    this.#frames = new FramePool(options);
    this.#side = new SideStreams(this.#frames);
    this.#coverage = new TimeCoverage(options);
  }

  /**
   * Declares that only files with these outlines remain. Returns a test of whether the range of time needs one of
   * them.
   */
  expect(outlines: readonly Outline[]): (outline: Outline) => boolean {
    this.#coverage.expect(outlines);
    return (outline) => this.#coverage.wants(outline);
  }

  /** Whether the merger still refers to the bytes of an added file. If so, their buffer must not be reused. */
  get holdsBytes(): boolean {
    return this.#side.hasCounts;
  }

  /** Notes a file that is not read. */
  skip(outline: Outline): void {
    this.#coverage.see(outline);
  }

  /** Merges a file's streams into the model. Returns those that are in the range of time. */
  add({ input, streams, tornBytes }: ChunkedFile): ChunkedStream[] {
    const taken = streams.filter((stream, index) =>
      inPart(index, streams.length, () => this.#addStream(new DecodedStream(stream, input, this.#store))),
    );
    // A torn chunk needs no notice if the file's only stream is out of range, or is still being written.
    const isTearHarmless =
      streams.length === 1 && (taken.length === 0 || this.#streams.get(taken[0].id)?.inProgress);
    if (tornBytes > 0 && !isTearHarmless) {
      this.#notices.push({
        code: 'torn',
        message: `${input} was cut off in the middle of a write. All but ${count(tornBytes)} of its bytes were read.`,
      });
    }
    return taken;
  }

  finish(moreNotices: readonly Notice[] = []): ProfileData {
    const coverage = this.#coverage.finish(this.#streams.size);
    const side = this.#side.finish([...this.#streams.values()]);
    const named = this.#frames.finish();
    const stacks = { parent: this.#stacks.firsts, frame: this.#stacks.seconds };
    joinWaits(this.#awaits, stacks);
    const boundaryOf = (stream: Stream) => this.#boundaryCalls.get(stream) ?? noBoundaryCalls();
    const streams = joinCalls(
      withCpuColumns(withLastSpanNames([...this.#streams.values()])),
      boundaryOf,
    ).sort((a, b) => a.startedAt - b.startedAt);
    const tracked = new Set([...this.#trackedFrames].map((frame) => named.frames.function[frame]));
    return {
      ...coverage,
      ...named,
      ...(tracked.size > 0 && { trackedFunctions: [...tracked] }),
      ...side,
      ...this.#labelSets.finish(),
      streams: withCauses(streams, { ...named, stacks }),
      stacks,
      notices: [
        ...moreNotices,
        ...coverage.notices,
        ...unmetConditions(streams),
        ...side.notices,
        ...this.#notices,
        ...this.#leftOut.notices(),
      ],
    };
  }

  /** Returns false if the stream lies outside the range of time. */
  #addStream(decoded: DecodedStream): boolean {
    if (this.#side.take(decoded)) return true;
    const { id, input, samples, pool, timing } = decoded;
    // A coarse clock also counts time in which a thread had no CPU, so its totals are not CPU time.
    const usages = hasCoarseClock(decoded) ? [] : decoded.usages;
    const description = parseDescription(decoded.description, input);
    const durationMicros = durationOf(decoded);
    const outline = { ...description, endedAt: description.startedAt + durationMicros / 1000 };
    this.#coverage.see(outline);
    if (!this.#coverage.wants(outline)) return false;
    const ended = decoded.endMicros !== null;
    const isConditional = description.until !== undefined;
    if (isConditional) sortSamples(samples);
    toSamples(samples, description);
    const allocations = decoded.memory.allocationsAt(description.memoryGap);
    const spans = decoded.spans.finish([samples, allocations?.rows, pool?.rows]);
    const { collections } = decoded.memory;
    const { memoryReason } = description;
    const notices = memoryReason ? [notSampled(memoryReason), ...decoded.notices] : decoded.notices;
    const sampled: Stream = {
      ...description,
      // A conditional capture drops samples, and with them the marks of the event loop's turns.
      ...(isConditional && description.turns && { turns: false }),
      id,
      samples,
      durationMicros,
      ended,
      ...(!ended && mayBeInProgress(description, durationMicros) && { inProgress: true }),
      usage: usages.at(-1) ?? null,
      ...(usages.length > 0 && { usageLog: usageLogOf(usages) }),
      ...(timing && { timing }),
      notices,
      ...spans,
      ...(pool && { pool }),
      ...(allocations && { allocations }),
      ...(collections.length > 0 && { collections }),
      ...(decoded.tests.runs.length > 0 &&
        testRunsOf(decoded, { ...description, durationMicros }, allocations?.rows)),
    };
    const isPart = description.series !== undefined;
    if (!isPart || (this.options.needsCalls?.(sampled) ?? true)) decoded.calls.readSingleCalls();
    const trackedFrames = removeOwnFrames(decoded, allocations?.rows);
    const boundaryCalls = noBoundaryCalls();
    const awaits = isPart ? awaitsOfPart(decoded) : undefined;
    const exactCalls = isPart && this.#bins > MOST_EXACT_BINS ? 0 : EXACT_CALLS;
    const tracked = trackedCallsOf(decoded, sampled, exactCalls, boundaryCalls, awaits?.unplaced);
    for (const { bins } of tracked?.durations ?? []) this.#bins += bins.count.length;
    const stream = tracked ? { ...sampled, tracked } : sampled;
    const earlier = this.#streams.get(id);
    if (earlier && !isFuller(stream, earlier)) return true;
    if (earlier) this.#awaits.delete(earlier);
    if (awaits) this.#awaits.set(stream, awaits);
    this.#boundaryCalls.set(stream, boundaryCalls);
    this.#streams.set(id, stream);
    this.#samples += sampleRowsOf(stream) - sampleRowsOf(earlier);
    checkMergedCount(input, 'streams', this.#streams.size);
    checkMergedCount(input, 'samples', this.#samples);
    checkMergedCount(
      input,
      'allocations',
      (this.#allocations += allocationsOf(stream) - allocationsOf(earlier)),
    );
    checkMergedCount(input, 'calls', (this.#calls += callRowsOf(stream) - callRowsOf(earlier)));
    checkMergedCount(input, 'renamedSpans', (this.#renames += stream.renames?.name.length ?? 0));

    this.#labelSets.add(decoded, [stream.samples.labelSet, allocations?.rows.labelSet, pool?.rows.labelSet]);
    this.#leftOut.add(decoded, description);
    const frames = this.#frames.add(decoded, stream);
    tracked?.resumptions?.frame.forEach((frame, row, column) => {
      if (frame >= 0) column[row] = frames[frame];
    });
    for (const frame of trackedFrames) this.#trackedFrames.add(frames[frame - 1]);
    const stacks = withImportChains(decoded);
    // A writer defines each stack once. So the first stream's stacks are already distinct, unless some of its frames
    // were merged.
    if (this.#stacks.size === 0 && !stacks.newIds && new Set(frames).size === frames.length)
      this.#adoptStacks(decoded, frames);
    else
      this.#mergeStacks(stacks, frames, [
        samples.stack,
        allocations?.rows.stack,
        pool?.rows.stack,
        tracked?.waits.stack,
        tracked?.resumptions?.stack,
        awaits?.stack,
        awaits?.chargedStack,
      ]);
    checkMergedCount(input, 'stacks', this.#stacks.size);
    return true;
  }

  #adoptStacks({ stackParents, stackFrames }: DecodedStream, frames: ArrayLike<number>): void {
    const [parents, merged] = [new Int32Array(stackFrames.length), new Int32Array(stackFrames.length)];
    for (let row = 0; row < merged.length; row++) {
      parents[row] = stackParents[row] === 0 ? NONE : stackParents[row] - 1;
      merged[row] = frames[stackFrames[row] - 1];
    }
    this.#stacks.adopt(parents, merged);
  }

  /** Adds a stream's stacks to the merged table, and rewrites the stacks in `columns` to their merged rows. */
  #mergeStacks(
    { stackParents, stackFrames, newIds }: StreamStacks,
    frames: ArrayLike<number>,
    columns: (Int32Array | undefined)[],
  ): void {
    const stacks = new Int32Array(stackFrames.length);
    this.#stacks.reserve(stacks.length);
    for (let row = 0; row < stacks.length; row++) {
      const parent = stackParents[row];
      stacks[row] = this.#stacks.internChild(
        parent === 0 ? NONE : stacks[parent - 1],
        frames[stackFrames[row] - 1],
      );
    }
    const merged = newIds?.subarray(1).map((id) => (id === 0 ? NONE : stacks[id - 1])) ?? stacks;
    for (const column of columns) if (column) renumber(column, merged);
  }
}

export function profileDataOf(file: ChunkedFile, options?: MergeOptions): ProfileData {
  const merger = new Merger(options);
  merger.add(file);
  return merger.finish();
}
