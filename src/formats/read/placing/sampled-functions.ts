// The functions of one stream with their source, and which were seen to call which.
import { addTo } from '../../../base/sums';
import { FunctionKind } from '../../../profile/records';
import type { OffsetRange } from '../../../sources/blocks';
import type { FunctionCode } from '../../../sources/calls/code';
import type { Callee } from '../../../sources/calls/reaching';
import type { ScriptCode } from '../../../sources/calls/script-code';
import type { GeneratedScript } from '../../../sources/generated-script';
import type { DecodedFunction, DecodedStream } from '../stream-decoder';

/** A script whose text was saved. */
export interface SavedScript {
  readonly positions: GeneratedScript;
  readonly code: ScriptCode;
}

export interface FunctionSource {
  readonly script: ScriptCode;
  readonly code: FunctionCode;
  /** The offsets of a line of its script, as V8 numbers them. */
  readonly line: (line: number) => OffsetRange;
  readonly lineAt: (offset: number) => number;
}

export function isTopLevel({ name, start }: DecodedFunction): boolean {
  return name === '' && start !== undefined && 'line' in start && start.line === 1 && start.column === 1;
}

/** All numbers for functions are the stream's own ids. */
export class SampledFunctions {
  /** By stack id: the samples at or under it. */
  readonly hitsUnder: Float64Array;
  /** For each caller, its hits in each callee. */
  readonly #callees = new Map<number, Map<number, number>>();
  readonly #sources = new Map<number, FunctionSource | undefined>();
  readonly #ids = new Map<FunctionCode, number>();

  constructor(
    private readonly stream: DecodedStream,
    private readonly scripts: readonly (SavedScript | undefined)[],
  ) {
    const { samples, stackParents } = stream;
    const hits = (this.hitsUnder = new Float64Array(stackParents.length + 1));
    samples.stack.forEach((row) => hits[row + 1]++);
    const byFunction = new Map<number, number>();
    for (let id = stackParents.length; id > 0; id--) {
      const parent = stackParents[id - 1];
      if (hits[id] === 0) continue;
      addTo(byFunction, this.at(id), hits[id]);
      if (parent === 0) continue;
      hits[parent] += hits[id];
      const callees = this.#callees.get(this.at(parent)) ?? new Map<number, number>();
      this.#callees.set(this.at(parent), callees);
      addTo(callees, this.at(id), hits[id]);
    }
    // Parsing has a budget, so the functions that matter most go first.
    for (const [fn] of [...byFunction].sort((a, b) => b[1] - a[1])) this.sourceOf(fn)?.code.body();
  }

  /** The innermost function of a stack. */
  at(stack: number): number {
    return this.stream.frames[this.stream.stackFrames[stack - 1] - 1].function;
  }

  calleesOf(fn: number): ReadonlyMap<number, number> {
    return this.#callees.get(fn) ?? new Map();
  }

  sourceOf(fn: number): FunctionSource | undefined {
    if (!this.#sources.has(fn)) this.#sources.set(fn, this.#findSource(fn));
    return this.#sources.get(fn);
  }

  fileOf(fn: number): string {
    return this.stream.scripts[this.stream.functions[fn - 1].script - 1]?.name ?? '';
  }

  asCallee(fn: number): Callee {
    const { kind, name } = this.stream.functions[fn - 1];
    return { kind, name, file: this.fileOf(fn), source: this.sourceOf(fn) };
  }

  /** The id of a function in the script of `beside`. One that was never sampled is added to the stream. */
  idOf(code: FunctionCode, beside: number): number {
    const known = this.#ids.get(code);
    if (known) return known;
    const fields = this.stream.functions[beside - 1];
    const { line, column } = this.scripts[fields.script - 1]!.positions.function({
      name: '',
      start: code.start,
    });
    const id = this.stream.functions.push({
      ...fields,
      name: code.name,
      start: { line, column },
      end: undefined,
    });
    this.sourceOf(id);
    return id;
  }

  #findSource(fn: number): FunctionSource | undefined {
    const sampled = this.stream.functions[fn - 1];
    const { kind, name, start } = sampled;
    const saved = this.scripts[sampled.script - 1];
    if (!saved || kind !== FunctionKind.javascript || !start || 'offset' in start || name.startsWith('<'))
      return undefined;
    const { positions, code: script } = saved;
    const offset = positions.offsetOf(start);
    if (offset === undefined) return undefined;
    const code = offset === 0 && name === '' ? script.topLevel : script.functionAt(offset);
    if (!code) return undefined;
    this.#ids.set(code, fn);
    // With its end known, the text of a site is found by parsing the function alone.
    if (code.kind !== 'script') this.stream.functions[fn - 1] = { ...sampled, end: { offset: code.end } };
    const linesBefore = start.line - positions.lineOf(offset);
    return {
      script,
      code,
      line: (line) => positions.lines.extentOf(line - linesBefore),
      lineAt: (at) => positions.lineOf(at) + linesBefore,
    };
  }
}
