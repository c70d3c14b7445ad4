// Makes the frames that say where a function stood, for what was under it or for the line that V8 gave.
import { addTo } from '../../../base/sums';
import { Precision, type RecordedPosition } from '../../../profile/records';
import type { Call } from '../../../sources/calls/code';
import { ownerOfLine, repetitionAt, workOnLine } from '../../../sources/calls/lines';
import { callsReaching, canMean } from '../../../sources/calls/reaching';
import type { SourceReading } from '../../../sources/types';
import { interned } from '../../../wire/v8-stacks';
import type { DecodedFrame, DecodedStream } from '../stream-decoder';
import { InlinedLines } from './inlined-lines';
import { type FunctionSource, isTopLevel, type SampledFunctions } from './sampled-functions';

/** A function with fewer samples under a caller may be there only because V8 missed a frame between them. */
const FEWEST_HITS_BY_ELIMINATION = 3;
const MOST_CANDIDATES = 32;

/** The line of a frame that has no column. */
export function lineOf({ position }: DecodedFrame): number | undefined {
  return position && 'line' in position && position.column === 0 ? position.line : undefined;
}

const keyOf = (frame: DecodedFrame) =>
  JSON.stringify([frame.function, frame.position, frame.precision, frame.reading]);

/** Functions and frames are given by the stream's own ids. */
export class PlacedFrames {
  readonly #inlined: InlinedLines;
  readonly #frames = new Map<string, number>();
  /** The recorded frames with a line that no sample has kept. */
  readonly #replacedLines = new Set<number>();
  readonly #calling = new Map<string, number>();
  readonly #inferred = new Set<Call>();
  readonly #onLines = new Map<string, number[]>();
  /** By function: its hits on each line. */
  readonly #lineHits = new Map<number, Map<number, number>>();
  readonly #strayHits = new Map<number, number>();

  constructor(
    private readonly stream: DecodedStream,
    private readonly functions: SampledFunctions,
  ) {
    this.#inlined = new InlinedLines(functions);
    stream.frames.forEach((frame, row) => {
      this.#frames.set(keyOf(frame), row + 1);
      if (lineOf(frame) !== undefined) this.#replacedLines.add(row + 1);
    });
    for (const row of stream.samples.stack) {
      const line = row < 0 ? undefined : lineOf(stream.frames[stream.stackFrames[row] - 1]);
      if (line === undefined) continue;
      const fn = functions.at(row + 1);
      const hits = this.#lineHits.get(fn) ?? new Map<number, number>();
      this.#lineHits.set(fn, hits);
      addTo(hits, line, 1);
    }
  }

  /** The frame of `fn` while `callee` is under it. `line` is the line that it stood on, if V8 gave that. */
  calling(fn: number, callee: number, line?: number): number {
    return interned(this.#calling, `${fn} ${callee} ${line}`, () => {
      const source = this.functions.sourceOf(fn);
      if (!source?.code.body()) return this.#asRecorded(fn, line);
      const { script, code } = source;
      const extent = line !== undefined && this.#isOwnLine(source, line) ? source.line(line) : undefined;
      const { calls, verdict } = callsReaching(script, code, this.functions.asCallee(callee), extent);
      if (verdict === 'named' || (verdict === 'remaining' && this.#isSurelyDirect(fn, callee)))
        return this.#atCall(fn, source, calls[0]);
      return this.#amongCalls(fn, source, calls);
    });
  }

  /** The frame of `fn` while it loads a module, if just one of its `require` calls can mean that file. */
  requiring(fn: number, file: string): number | undefined {
    const source = this.functions.sourceOf(fn);
    const calls = source?.code.body()?.calls.filter(({ specifier }) => specifier !== undefined) ?? [];
    const possible = calls.filter(({ specifier }) => !specifier || canMean(specifier, file));
    return source && possible.length === 1 && possible[0].specifier
      ? this.#atCall(fn, source, possible[0])
      : undefined;
  }

  /** The frames for a sample in `fn` on a line. There are several if the line is that of an inlined function. */
  onLine(fn: number, line: number): number[] {
    const key = `${fn} ${line}`;
    if (!this.#onLines.has(key)) this.#onLines.set(key, this.#framesOnLine(fn, line));
    return this.#onLines.get(key)!;
  }

  /** Call this last. Left as they were, such frames would give a line to a function that only inlined it. */
  clearReplacedLines(): void {
    const { frames } = this.stream;
    for (const id of this.#replacedLines) frames[id - 1] = { ...frames[id - 1], position: undefined };
  }

  #framesOnLine(fn: number, line: number): number[] {
    const source = this.functions.sourceOf(fn);
    if (!source?.code.body()) return [this.#asRecorded(fn, line)];
    if (this.#isOwnLine(source, line)) {
      // A function of another script may have been inlined, and have a line with the same number.
      const hits = this.#lineHits.get(fn)?.get(line) ?? 0;
      const rivals = this.#inlined.ownersOf(fn, line).map((other) => this.functions.sourceOf(other)?.script);
      const isSure =
        rivals.every((script) => script === source.script) && hits > this.#strayHitsOf(fn, source);
      return [this.#atOwnLine(fn, source, line, isSure)];
    }
    const inlined = this.#inlined.find(fn, line);
    if (!inlined) return [this.#atStart(fn, { repetition: null })];
    const { owner, callers } = inlined;
    return [
      ...(callers?.map((caller, depth) => this.calling(caller, callers[depth + 1] ?? owner)) ?? [
        this.#atStart(fn, { repetition: null }),
      ]),
      this.#atOwnLine(owner, this.functions.sourceOf(owner)!, line, true),
    ];
  }

  #isOwnLine({ script, code, line: extentOf }: FunctionSource, line: number): boolean {
    const extent = extentOf(line);
    if (extent[1] <= code.start || code.end <= extent[0]) return false;
    const owner = ownerOfLine(script, extent);
    return !owner || (owner.start <= code.start && code.end <= owner.end);
  }

  /** A function's hits on lines that no known function accounts for. */
  #strayHitsOf(fn: number, source: FunctionSource): number {
    return interned(this.#strayHits, fn, () =>
      [...(this.#lineHits.get(fn) ?? [])]
        .filter(([line]) => !this.#isOwnLine(source, line) && !this.#inlined.find(fn, line))
        .reduce((sum, [, hits]) => sum + hits, 0),
    );
  }

  /** V8 misses a caller's frame if the sample lands while its callee is being entered or left. */
  #isSurelyDirect(fn: number, callee: number): boolean {
    const callees = this.functions.calleesOf(fn);
    const hits = callees.get(callee);
    // One that was never sampled is known to be called from the source.
    if (hits === undefined) return true;
    const hitsVia = (other: number) =>
      other === fn || other === callee ? 0 : (this.functions.calleesOf(other).get(callee) ?? 0);
    return hits >= FEWEST_HITS_BY_ELIMINATION && [...callees.keys()].every((other) => hitsVia(other) === 0);
  }

  #atOwnLine(fn: number, source: FunctionSource, line: number, isSure: boolean): number {
    const { onlyCall, isDoubtful, ...reading } = workOnLine(source.script, source.code, source.line(line));
    const isConfirmed = onlyCall !== undefined && this.#inferred.has(onlyCall);
    if (isDoubtful && !isConfirmed) return this.#atStart(fn, { repetition: null });
    // V8's lines can be wrong in optimized code, so a line alone does not make a call inferred.
    if (onlyCall && isSure) {
      const precision = isConfirmed ? Precision.inferred : Precision.approximate;
      const repetition = repetitionAt(source.script, source.code, onlyCall);
      return this.#frame(fn, { offset: onlyCall.offset }, precision, { ...reading, repetition });
    }
    // Minified code has many functions on one line.
    const isShared = line === source.lineAt(source.code.start) && !this.#hasLineAlone(source, line);
    return isShared
      ? this.#atStart(fn, reading)
      : this.#frame(fn, { line, column: 0 }, Precision.approximate, reading);
  }

  /** A file's first line is kept for the site that stands for the unknown calls of its top level. */
  #hasLineAlone({ script, code, line: extentOf }: FunctionSource, line: number): boolean {
    return line > 1 && ownerOfLine(script, extentOf(line)) === code;
  }

  #atCall(fn: number, { script, code }: FunctionSource, call: Call): number {
    this.#inferred.add(call);
    const reading = { repetition: repetitionAt(script, code, call) };
    return this.#frame(fn, { offset: call.offset }, Precision.inferred, reading);
  }

  /** Calls that share a line are placed on it, and others at the function's start. */
  #amongCalls(fn: number, source: FunctionSource, calls: readonly Call[]): number {
    const repetitions = new Set(calls.map((call) => repetitionAt(source.script, source.code, call)));
    const reading = {
      repetition: repetitions.size === 1 ? [...repetitions][0] : null,
      ...(calls.length > 0 &&
        calls.length <= MOST_CANDIDATES && { candidates: calls.map(({ offset }) => offset) }),
    };
    const [line, ...others] = new Set(calls.map(({ offset }) => source.lineAt(offset)));
    if (
      calls.length < 2 ||
      others.length > 0 ||
      (line === source.lineAt(source.code.start) && !this.#hasLineAlone(source, line))
    )
      return this.#atStart(fn, reading);
    return this.#frame(fn, { line, column: 0 }, Precision.approximate, reading);
  }

  /** Without the source, a line can be ruled out only by lying above the function. */
  #asRecorded(fn: number, line: number | undefined): number {
    const { start } = this.stream.functions[fn - 1];
    const isBelowStart = line !== undefined && line > (start && 'line' in start ? start.line : 0);
    return isBelowStart ? this.#frame(fn, { line, column: 0 }, Precision.approximate) : this.#atStart(fn);
  }

  #atStart(fn: number, reading?: SourceReading): number {
    const sampled = this.stream.functions[fn - 1];
    // Node's own top level is on most stacks, and would make them all count as unplaced.
    const position =
      isTopLevel(sampled) && !this.functions.fileOf(fn).startsWith('node:') ? undefined : sampled.start;
    return this.#frame(fn, position, position ? Precision.approximate : Precision.none, reading);
  }

  #frame(
    fn: number,
    position: RecordedPosition | undefined,
    precision: Precision,
    reading?: SourceReading,
  ): number {
    const frame = { function: fn, position, precision, awaiting: false, reading };
    const id = interned(this.#frames, keyOf(frame), () => this.stream.frames.push(frame));
    this.#replacedLines.delete(id);
    return id;
  }
}
