// Turns the signs of single samples into causes. A sign counts only where the samples around it rule out its look-alikes.
import { groupBy } from '../../base/sums';
import { Cause } from '../../profile/causes';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream } from '../../profile/model';
import { FunctionKind, SampleKind, Sign, ThreadState } from '../../profile/records';
import { threadKey } from '../../profile/threads';

type Tables = Pick<ProfileData, 'stacks' | 'frames' | 'functions'>;

const SIGN_COUNT = Object.keys(Sign).length;
/** The first formatter of a process loads its data, and a bundle's top level is large. Both take far less CPU time. */
const LONGER_THAN_ONCE_MS = 100;
const FEWEST_VISITS = 5;
const FEWEST_SAMPLES = 3;
/** Most of a lookup shows no sign. One that this part of a site's lookups show explains the others too. */
const PART_OF_LOOKUPS = 0.2;
const PART_OF_MATCHING = 0.1;
/** Node formats `error.stack` in JavaScript, under this function. */
const STACK_FORMATTER = { name: /^prepareStackTrace(Callback)?$/, file: 'node:internal/errors' };

/** What one thread's samples show at one place. Each column is indexed by sign. */
class Evidence {
  readonly samples = new Float64Array(SIGN_COUNT);
  readonly cpuMs = new Float64Array(SIGN_COUNT);
  /** How often the thread came from somewhere else. */
  readonly visits = new Float64Array(SIGN_COUNT);

  constructor(private readonly isOneSite: boolean) {}

  causeOf(sign: number): number {
    switch (sign) {
      case Sign.lookup:
        return this.#causeOfOtherLookups();
      case Sign.manyShapes:
        return Cause['many-shapes'];
      case Sign.manyKeys:
        return this.#explainsLookups(Sign.sparseArray) ? Cause['sparse-array'] : Cause['many-keys'];
      case Sign.dictionary:
        return Cause['dictionary-mode'];
      case Sign.sparseArray:
        return this.samples[sign] >= FEWEST_SAMPLES ? Cause['sparse-array'] : 0;
      case Sign.stackTrace:
        return Cause['stack-traces'];
      case Sign.throwing:
        return Cause.throwing;
      case Sign.buildingFormatter:
        return this.#recurs(sign) ? Cause['formatter-per-call'] : 0;
      case Sign.buildingRegExp:
        return this.#recurs(sign) ? Cause['regexp-per-call'] : 0;
      case Sign.compilingString:
        return this.#recurs(sign) ? Cause['code-from-strings'] : 0;
      case Sign.refusedByOptimizer:
        return this.cpuMs[sign] >= LONGER_THAN_ONCE_MS ? Cause['never-optimized'] : 0;
      case Sign.discardedOften:
        return Cause['deoptimized-often'];
      default:
        return this.#backtracks(sign) ? Cause.backtracking : 0;
    }
  }

  #recurs(sign: number): boolean {
    return this.visits[sign] >= FEWEST_VISITS || this.cpuMs[sign] >= LONGER_THAN_ONCE_MS;
  }

  #explainsLookups(sign: number): boolean {
    const { samples } = this;
    const others = samples[Sign.lookup] + samples[Sign.manyShapes] + samples[Sign.manyKeys];
    const least = Math.max(FEWEST_SAMPLES, PART_OF_LOOKUPS * (others + samples[sign]));
    return this.isOneSite && samples[sign] >= least;
  }

  #causeOfOtherLookups(): number {
    if (this.#explainsLookups(Sign.sparseArray)) return Cause['sparse-array'];
    if (this.#explainsLookups(Sign.dictionary)) return Cause['dictionary-mode'];
    // An inline cache stays megamorphic, so a few samples tell for all.
    if (this.isOneSite && this.samples[Sign.manyShapes] >= FEWEST_SAMPLES) return Cause['many-shapes'];
    return this.isOneSite && this.samples[Sign.manyKeys] >= FEWEST_SAMPLES ? Cause['many-keys'] : 0;
  }

  /** A sample shows backtracking only beside others on the same input, so those that do may speak for the rest. */
  #backtracks(sign: number): boolean {
    const [back, forward] = [this.samples[Sign.backtracking], this.samples[Sign.matchingForward]];
    if (back < FEWEST_SAMPLES) return false;
    const all = back + forward + this.samples[Sign.none];
    return sign === Sign.backtracking || (back >= forward && back >= PART_OF_MATCHING * all);
  }
}

/** For each stack: its innermost JavaScript frame, and whether it is formatting a stack trace, if any is. */
function factsOfStacks({ stacks, frames, functions }: Tables) {
  const isFormatter = functions.map(
    ({ name, file }) => file === STACK_FORMATTER.file && STACK_FORMATTER.name.test(name),
  );
  const isJavaScript = functions.map(({ kind }) => kind === FunctionKind.javascript);
  const innermost = new Int32Array(stacks.frame.length);
  const formatsTrace = new Uint8Array(stacks.frame.length);
  for (let stack = 0; stack < innermost.length; stack++) {
    const parent = stacks.parent[stack];
    const fn = frames.function[stacks.frame[stack]];
    innermost[stack] = isJavaScript[fn] ? stacks.frame[stack] : parent === NONE ? NONE : innermost[parent];
    formatsTrace[stack] = isFormatter[fn] ? 1 : parent === NONE ? 0 : formatsTrace[parent];
  }
  return { innermost, formatsTrace: formatsTrace.includes(1) ? formatsTrace : undefined };
}

/** The first row from `row` on that has a sign or is matching a pattern, or else the number of rows. */
function nextTelling(kind: Uint8Array, sign: Uint8Array, row: number): number {
  while (row < kind.length && sign[row] === Sign.none && kind[row] !== SampleKind.regexp) row++;
  return row;
}

class Judge {
  readonly #facts: ReturnType<typeof factsOfStacks>;
  readonly #places = new Map<number | string, Evidence>();

  constructor(private readonly tables: Tables) {
    this.#facts = factsOfStacks(tables);
  }

  /** Returns the `cause` column of each of one thread's streams. */
  causesOf(streams: readonly Stream[]): Uint8Array[] {
    this.#places.clear();
    const rows = streams.map((stream) => this.#gather(stream));
    return streams.map((stream, at) => this.#causesIn(stream, rows[at]));
  }

  /** A place is a frame. But the optimizer refuses whole functions, and one site may run several patterns. */
  #evidenceAt({ samples }: Stream, row: number): Evidence | undefined {
    const [stack, sign] = [samples.stack[row], samples.sign![row]];
    const isMatching = samples.kind[row] === SampleKind.regexp;
    if (stack === NONE || (sign === Sign.none && !isMatching)) return undefined;
    const { frames, stacks } = this.tables;
    const frame = this.#facts.innermost[stack];
    let key: number | string = frame;
    if (isMatching) key = `${frame} ${stacks.frame[stack]}`;
    else if (sign === Sign.refusedByOptimizer) key = `${frames.function[frame]}`;
    let evidence = this.#places.get(key);
    if (!evidence) this.#places.set(key, (evidence = new Evidence(frames.site[frame] >= 0)));
    return evidence;
  }

  /** Returns the rows that have evidence. */
  #gather(stream: Stream): number[] {
    const { stack, kind, state, weight, sign } = stream.samples;
    const time = timeAt(stream.rate, 'ms');
    const rows: number[] = [];
    /** The signs that have been seen since the thread came to its frame, as bits. */
    let seen = 0;
    let lastRow = 0;
    for (let row = 0; (row = nextTelling(kind, sign!, row)) < stack.length; row++) {
      const evidence = this.#evidenceAt(stream, row);
      if (!evidence) continue;
      rows.push(row);
      if (!this.#staysInFrame(stream, lastRow, row)) seen = 0;
      lastRow = row;
      evidence.samples[sign![row]]++;
      if (state[row] === ThreadState.user) evidence.cpuMs[sign![row]] += time.amountOf(weight[row]);
      if (!(seen & (1 << sign![row]))) evidence.visits[sign![row]]++;
      seen |= 1 << sign![row];
    }
    return rows;
  }

  /** Whether the rows from `first` on all have the innermost frame of the row `last`. */
  #staysInFrame({ samples: { stack, kind } }: Stream, first: number, last: number): boolean {
    const { innermost } = this.#facts;
    const frame = innermost[stack[last]];
    for (let row = last - 1; row >= first; row--) {
      // The profiler's own time and lost instants do not show that the thread went elsewhere.
      if (kind[row] > SampleKind.idle) continue;
      if (frame !== (stack[row] === NONE ? NONE : innermost[stack[row]])) return false;
    }
    return true;
  }

  #causesIn(stream: Stream, rowsWithEvidence: readonly number[]): Uint8Array {
    const { stack, kind, sign } = stream.samples;
    const causes = new Uint8Array(stack.length);
    for (const row of rowsWithEvidence) {
      if (kind[row] === SampleKind.gc) continue;
      const cause = this.#evidenceAt(stream, row)!.causeOf(sign![row]);
      // A flag is then the reason, and no change to the function would help.
      if (stream.optimizes !== false || cause !== Cause['never-optimized']) causes[row] = cause;
    }
    const { formatsTrace } = this.#facts;
    for (let row = 0; formatsTrace && row < stack.length; row++) {
      if (stack[row] !== NONE && formatsTrace[stack[row]] && kind[row] !== SampleKind.gc)
        causes[row] = Cause['stack-traces'];
    }
    return causes;
  }
}

/** The same streams, with a `cause` column in place of each `sign` column. */
export function withCauses(streams: readonly Stream[], tables: Tables): readonly Stream[] {
  const signed = streams.filter(({ samples }) => samples.sign);
  if (signed.length === 0) return streams;
  const judge = new Judge(tables);
  const judged = new Map<Stream, Stream>();
  for (const ofThread of groupBy(signed, threadKey).values()) {
    judge.causesOf(ofThread).forEach((cause, at) => {
      const samples = { ...ofThread[at].samples, cause };
      delete samples.sign;
      judged.set(ofThread[at], { ...ofThread[at], samples });
    });
  }
  return streams.map((stream) => judged.get(stream) ?? stream);
}
