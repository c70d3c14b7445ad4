// V8's own profiler knows the calling function but not the call. This moves its samples to stacks whose frames stand
// at the calls, as far as the saved source shows them. docs/internals/inferred-sites.md has the rules.
import { PairTable } from '../../../base/pair-table';
import { NONE } from '../../../profile/model';
import { KnownScripts } from '../../../sources/calls/known-scripts';
import { ScriptCode } from '../../../sources/calls/script-code';
import { GeneratedScript } from '../../../sources/generated-script';
import type { ScriptInput } from '../../../sources/types';
import { checkCount } from '../../refusals';
import type { DecodedStream } from '../stream-decoder';
import { lineOf, PlacedFrames } from './placed-frames';
import { isTopLevel, SampledFunctions, type SavedScript } from './sampled-functions';

/** The most that is parsed for one profile. It takes about a second, and covers a run of the TypeScript compiler. */
const MOST_PARSED_CHARACTERS = 4 * 2 ** 20;
/** Node's loader has fewer frames than this between `require` and the module. */
const DEEPEST_LOADER = 20;

class PlacedStacks {
  /** It begins with the old stacks, which allocations and waits still refer to. */
  readonly table = new PairTable();
  /** By old id: the new stack of its callers, or 0. */
  readonly #callers: Int32Array;
  /** By old id: the new stack for a sample in it, or 0 until there is one. */
  readonly #leaves: Int32Array;
  readonly frames: PlacedFrames;

  constructor(
    private readonly stream: DecodedStream,
    private readonly functions: SampledFunctions,
  ) {
    const { stackParents, stackFrames } = stream;
    this.frames = new PlacedFrames(stream, functions);
    this.table.adopt(stackParents.slice(), stackFrames.slice());
    this.#callers = new Int32Array(stackFrames.length + 1);
    this.#leaves = new Int32Array(stackFrames.length + 1);
    for (let id = 1; id <= stackFrames.length; id++) {
      const parent = stackParents[id - 1];
      if (parent === 0 || functions.hitsUnder[id] === 0) continue;
      this.#callers[id] =
        this.#callersOfModule(id) ?? this.#push(this.#callers[parent], this.#callerFrame(id));
    }
  }

  leafOf(id: number): number {
    if (this.#leaves[id] === 0) {
      const frame = this.stream.stackFrames[id - 1];
      const line = lineOf(this.stream.frames[frame - 1]);
      const frames = line === undefined ? [frame] : this.frames.onLine(this.functions.at(id), line);
      this.#leaves[id] = frames.reduce((stack, one) => this.#push(stack, one), this.#callers[id]);
    }
    return this.#leaves[id];
  }

  #push(stack: number, frame: number): number {
    return this.table.intern(stack, frame) + 1;
  }

  #callerFrame(id: number): number {
    const parent = this.stream.stackParents[id - 1];
    const [frame, caller] = [this.stream.stackFrames[parent - 1], this.functions.at(parent)];
    const line = lineOf(this.stream.frames[frame - 1]);
    const isTop = isTopLevel(this.stream.functions[caller - 1]);
    if (line === undefined && !isTop && !this.functions.sourceOf(caller)) return frame;
    return this.frames.calling(caller, this.functions.at(id), line);
  }

  #fileAt(id: number): string {
    return this.functions.fileOf(this.functions.at(id));
  }

  /** Every `require` enters the same function, so it is the module further down that tells them apart. */
  #callersOfModule(id: number): number | undefined {
    const { stackParents, functions } = this.stream;
    if (!isTopLevel(functions[this.functions.at(id) - 1])) return undefined;
    const path = [id];
    let above = stackParents[id - 1];
    for (; above !== 0 && this.#fileAt(above).startsWith('node:'); above = stackParents[above - 1])
      if (path.unshift(above) > DEEPEST_LOADER) return undefined;
    if (above === 0 || functions[this.functions.at(path[0]) - 1].name !== 'require') return undefined;
    const call = this.frames.requiring(this.functions.at(above), this.#fileAt(id));
    if (call === undefined) return undefined;
    const inLoader = path.slice(1).map((one) => this.#callerFrame(one));
    return [call, ...inLoader].reduce((stack, frame) => this.#push(stack, frame), this.#callers[above]);
  }
}

/** Serves all the streams of one profile, so that a script is parsed once. */
export class CallPlacer {
  readonly #known = new KnownScripts(MOST_PARSED_CHARACTERS);
  readonly #scripts = new Map<ScriptInput, SavedScript>();

  /** Adds frames and stacks to the stream, and moves its samples to them. `inputs` has each of its scripts. */
  place(stream: DecodedStream, inputs: readonly ScriptInput[]): void {
    const { samples } = stream;
    const scripts = inputs.map((input) => this.#savedScript(input));
    const stacks = new PlacedStacks(stream, new SampledFunctions(stream, scripts));
    samples.stack.forEach((row, sample) => {
      if (row !== NONE) samples.stack[sample] = stacks.leafOf(row + 1) - 1;
    });
    stacks.frames.clearReplacedLines();
    const { firsts, seconds, size } = stacks.table;
    checkCount(stream.input, 'stacks', size);
    stream.stackParents = firsts;
    stream.stackFrames = seconds;
  }

  #savedScript(input: ScriptInput): SavedScript | undefined {
    if (input.source !== undefined && !this.#scripts.has(input))
      this.#scripts.set(input, {
        positions: new GeneratedScript(input),
        code: new ScriptCode(input.source, input.name, this.#known),
      });
    return this.#scripts.get(input);
  }
}
