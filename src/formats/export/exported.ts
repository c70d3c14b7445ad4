// What every exporter reads: the samples that count, and a name for each frame.
import { PairTable } from '../../base/pair-table';
import { type Tag, tagged } from '../../profile/frame-labels';
import { timeAt } from '../../profile/metric';
import { type Clock, NONE, type ProfileData, type Stream, type Unknown } from '../../profile/model';
import { FunctionKind, SampleKind } from '../../profile/records';
import { lacks } from '../../profile/unknowns';
import type { FilePosition } from '../site-labels';
import { SampleTags } from './sample-tags';

/** A frame as exports name it. Its own position is the call site, with line 0 if that is unknown. */
export interface ExportedFrame extends FilePosition {
  /** Empty for an anonymous function. Tagged with its kind unless `isJavaScript`. */
  readonly name: string;
  readonly isJavaScript: boolean;
  /** Where its function starts. */
  readonly start: FilePosition;
}

interface StackTotal {
  readonly stack: number;
  /** A number from `Exported.tags`. 0 unless the totals were asked for by tags. */
  readonly tags: number;
  /**
   * The count that reports give, at the slowest rate, but as a whole number. Rounding carries over, so the sum stays
   * right.
   */
  readonly samples: number;
  readonly micros: number;
}

const FUNCTION_TAGS = Object.keys(FunctionKind) as Tag[];
export const SAMPLE_TAGS = Object.keys(SampleKind) as Tag[];

function describeFrame({ frames, functions, sites }: ProfileData, frame: number): ExportedFrame {
  const { kind, name, file, line, column, library } = functions[frames.function[frame]];
  const site = frames.site[frame] === NONE ? undefined : sites[frames.site[frame]];
  const isJavaScript = kind === FunctionKind.javascript;
  const start = { file: file ?? library ?? '', line: line ?? 0, column: column ?? 0 };
  return {
    name: isJavaScript ? name : tagged(FUNCTION_TAGS[kind], name),
    isJavaScript,
    start,
    file: site?.file ?? start.file,
    line: site?.line ?? 0,
    column: site?.column ?? 0,
  };
}

/** The lengths keep the texts apart. No label starts with a digit, so none has such a key. */
function keyOf({ name, isJavaScript, start, file, line, column }: ExportedFrame): string {
  const positions = `${line}:${column} ${start.line}:${start.column} ${isJavaScript}`;
  return `${name.length} ${file.length} ${positions} ${name}${file}${start.file === file ? '' : ` ${start.file}`}`;
}

export class Exported {
  /**
   * The distinct frames. Frames that differ only in what other formats cannot hold, such as their precision, are
   * merged.
   */
  readonly frames: ExportedFrame[] = [];
  /**
   * The distinct stacks, as pairs of parent and frame, with parents first. This and `frames` grow as `stackOf` is
   * called.
   */
  readonly stacks = new PairTable();
  /** The sampling period of the stream with the lowest rate. */
  readonly periodMicros: number;
  readonly tags: SampleTags;
  readonly #frameIndexes = new Map<string, number>();
  readonly #frameOfFrame: Int32Array;
  readonly #stackOfStack: Int32Array;

  /** `counts` says whether a sample is exported. It should pass the samples that a report takes as its 100%. */
  constructor(
    readonly data: ProfileData,
    readonly clock: Clock,
    readonly counts: (stream: Stream, row: number) => boolean,
  ) {
    const sampled = data.streams.filter((stream) => stream.samples.kind.length > 0);
    this.tags = new SampleTags(data);
    this.periodMicros = sampled.reduce(
      (longest, { rate }) => Math.max(longest, timeAt(rate, 'µs').amountOf(1)),
      1,
    );
    this.#frameOfFrame = new Int32Array(data.frames.function.length).fill(NONE);
    this.#stackOfStack = new Int32Array(data.stacks.frame.length).fill(NONE);
  }

  lacks(what: Unknown): boolean {
    return lacks(this.data.streams, what);
  }

  /**
   * The exported stack of a sample. Other formats have no sample kinds, so a frame such as `[gc]` is added if the
   * stack is empty or its last frame does not show the kind.
   */
  stackOf({ samples }: Stream, row: number): number {
    // The last frame of the pool's work already says that it is the pool's.
    const kind = samples.kind[row] === SampleKind.pool ? SampleKind.native : samples.kind[row];
    const stack = this.#stack(samples.stack[row]);
    if (kind === SampleKind.javascript)
      return stack === NONE ? this.withLabelFrame(NONE, tagged('unreadable')) : stack;
    const label = tagged(SAMPLE_TAGS[kind]);
    const last = stack === NONE ? undefined : this.frames[this.stacks.seconds[stack]];
    if (last?.isJavaScript === false && last.name.startsWith(label)) return stack;
    // Importing turns that added frame into a nameless native one. Replace it, or each round trip would add a frame.
    return this.withLabelFrame(last?.name === tagged('native') ? this.stacks.firsts[stack] : stack, label);
  }

  /** The stack `parent` with one more frame, which has a name and no position. */
  withLabelFrame(parent: number, name: string): number {
    const start = { file: '', line: 0, column: 0 };
    return this.stacks.intern(parent, this.#intern(name, { name, isJavaScript: false, start, ...start }));
  }

  /** Outermost first. */
  framesOf(stack: number): number[] {
    const { firsts, seconds } = this.stacks;
    const frames: number[] = [];
    for (let at = stack; at !== NONE; at = firsts[at]) frames.push(seconds[at]);
    return frames.reverse();
  }

  /**
   * The total of each distinct stack over all threads. With `byTags`, there is one for each stack, set of
   * labels and span.
   */
  totals(byTags = false): StackTotal[] {
    const keys = new PairTable();
    const totals: number[] = [];
    for (const stream of this.data.streams) {
      const micros = timeAt(stream.rate, 'µs');
      stream.samples.weight.forEach((weight, row) => {
        if (!this.counts(stream, row)) return;
        const key = keys.intern(this.stackOf(stream, row), byTags ? this.tags.of(stream, row) : 0);
        totals[key] = (totals[key] ?? 0) + micros.amountOf(weight);
      });
    }
    const { firsts, seconds } = keys;
    let running = 0;
    return totals.map((micros, key) => {
      const before = Math.round(running);
      running += micros / this.periodMicros;
      return { stack: firsts[key], tags: seconds[key], micros, samples: Math.round(running) - before };
    });
  }

  #intern(key: string, frame: ExportedFrame): number {
    let index = this.#frameIndexes.get(key);
    if (index === undefined) this.#frameIndexes.set(key, (index = this.frames.push(frame) - 1));
    return index;
  }

  #frame(frame: number): number {
    if (this.#frameOfFrame[frame] === NONE) {
      const described = describeFrame(this.data, frame);
      const isLabel = !described.isJavaScript && described.file === '';
      this.#frameOfFrame[frame] = this.#intern(isLabel ? described.name : keyOf(described), described);
    }
    return this.#frameOfFrame[frame];
  }

  #stack(stack: number): number {
    const { parent, frame } = this.data.stacks;
    const fresh: number[] = [];
    let at = stack;
    for (; at !== NONE && this.#stackOfStack[at] === NONE; at = parent[at]) fresh.push(at);
    let exported = at === NONE ? NONE : this.#stackOfStack[at];
    for (const below of fresh.reverse()) {
      exported = this.#stackOfStack[below] = this.stacks.intern(exported, this.#frame(frame[below]));
    }
    return exported;
  }
}

/** The pieces of a JSON array, from its items as JSON. The whole may be longer than a string can be. */
export function* jsonArray(items: Iterable<string | number>): Generator<string> {
  let separator = '';
  yield '[';
  for (const item of items) {
    yield `${separator}${item}`;
    separator = ',';
  }
  yield ']';
}
