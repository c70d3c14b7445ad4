// Moves the work of loading a module under the imports that led to it. Node's loader leaves those off the stack.
import { PairTable } from '../../base/pair-table';
import { FunctionKind, ModuleMark } from '../../profile/records';
import { checkCount } from '../refusals';
import type { DecodedStream } from './stream-decoder';

/** A table of stacks as a stream has it, with ids from 1. */
export interface StreamStacks {
  readonly stackParents: ArrayLike<number>;
  readonly stackFrames: ArrayLike<number>;
  /** If the table was rewritten: for each old id, the new one. */
  readonly newIds?: Int32Array;
}

/** The way from a module that no static import led to, down to another. */
interface Chain {
  /** The name of the first module. */
  readonly root: string;
  /** Frame ids: the first module, and then each import and the module that it led to. */
  readonly frames: readonly number[];
}

const Role = { node: 0, loader: 1, caller: 2, mark: 3 } as const;
/** How surely a caller is what asked for a module. `import()` of a module that is loaded already also runs its job. */
const Evidence = { ranItsJob: 1, awaited: 2, called: 3 } as const;
const MARKS = new Set<string>(Object.values(ModuleMark));
const LONGEST_CHAIN = 1000;
const MOST_NESTED_ROOTS = 100;
const IS_URL = /^[a-z]{2,}:/;

class ImportChains {
  readonly table = new PairTable();
  readonly newIds: Int32Array;
  /** By frame id. */
  readonly #roles: Uint8Array;
  readonly #chains = new Map<number, Chain | undefined>();
  /** By stack id: the innermost stack that ends in code outside Node, or 0. */
  readonly #callers: Int32Array;
  /** By stack id: the frame of the loader that is running below that caller, or 0. */
  readonly #loaders: Int32Array;
  /** By stack id: 1 if there is a mark below that caller. */
  readonly #isMarked: Uint8Array;
  /** For each root, the stack that asked for it. That is 0 if samples of equal evidence disagree. */
  readonly #askers = new Map<string, { stack: number; evidence: number }>();
  readonly #rootsInProgress = new Set<string>();
  #grafted = 0;

  constructor(private readonly stream: DecodedStream) {
    const size = stream.stackFrames.length + 1;
    this.#roles = Uint8Array.from([0, ...stream.frames.map((frame) => this.#roleOf(frame.function))]);
    this.#callers = new Int32Array(size);
    this.#loaders = new Int32Array(size);
    this.#isMarked = new Uint8Array(size);
    for (let id = 1; id < size; id++) this.#survey(id);
    this.newIds = new Int32Array(size).fill(-1, 1);
    this.table.reserve(size);
    for (let id = 1; id < size; id++) if (this.newIds[id] < 0) this.newIds[id] = this.#rewrite(id);
  }

  #roleOf(id: number): number {
    const { kind, script, library } = this.stream.functions[id - 1];
    if (MARKS.has(library)) return Role.mark;
    if (kind >= FunctionKind.omitted) return Role.caller;
    const name = script === 0 ? 'node:' : this.stream.scripts[script - 1].name;
    if (name.startsWith('node:internal/modules/')) return Role.loader;
    return name.startsWith('node:') ? Role.node : Role.caller;
  }

  #frameAt(stack: number) {
    return this.stream.frames[this.stream.stackFrames[stack - 1] - 1];
  }

  #functionOf(frame: number) {
    return this.stream.functions[this.stream.frames[frame - 1].function - 1];
  }

  /** The chain to the module that a frame marks, or is the top level of. */
  #chainOf(frame: number): Chain | undefined {
    const { frames, imports } = this.stream;
    const fn = frames[frame - 1].function;
    if (!imports.has(fn) && this.#roles[frame] !== Role.mark) return undefined;
    if (this.#chains.has(fn)) return this.#chains.get(fn);
    const reversed: number[] = [];
    let step = imports.get(fn);
    if (!step && this.#functionOf(frame).library !== ModuleMark.request) step = { module: frame, site: 0 };
    for (; step && step.site !== 0 && reversed.length < 2 * LONGEST_CHAIN;) {
      reversed.push(step.module, step.site);
      step = imports.get(frames[step.site - 1].function);
    }
    const chain =
      step?.site === 0
        ? { root: this.#functionOf(step.module).name, frames: [step.module, ...reversed.reverse()] }
        : undefined;
    this.#chains.set(fn, chain);
    return chain;
  }

  #survey(id: number): void {
    const [parent, frame] = [this.stream.stackParents[id - 1], this.stream.stackFrames[id - 1]];
    const [role, caller] = [this.#roles[frame], this.#callers[parent]];
    this.#callers[id] = role === Role.caller ? id : caller;
    if (role !== Role.caller) {
      this.#loaders[id] = role === Role.loader && !this.#frameAt(id).awaiting ? frame : this.#loaders[parent];
      this.#isMarked[id] = role === Role.mark ? 1 : this.#isMarked[parent];
    }
    const chain = caller === 0 ? undefined : this.#chainOf(frame);
    if (!chain || !this.#frameAt(caller).position) return;
    let evidence: number = this.#frameAt(caller).awaiting ? Evidence.awaited : Evidence.called;
    if (this.#functionOf(frame).library === ModuleMark.calledFor) evidence = Evidence.ranItsJob;
    const known = this.#askers.get(chain.root);
    if (!known || evidence > known.evidence) this.#askers.set(chain.root, { stack: caller, evidence });
    else if (
      evidence === known.evidence &&
      known.stack &&
      this.#frameAt(known.stack) !== this.#frameAt(caller)
    )
      known.stack = 0;
  }

  /**
   * The new stack that asked for a root. Most of an `import()` runs later, with no caller or with only the `await` of
   * its result. Other samples may have seen the call itself.
   */
  #askerOf(root: string, caller: number): number {
    const asker = this.#askers.get(root)?.stack ?? 0;
    const own = caller === 0 ? undefined : this.#frameAt(caller);
    const isBetter =
      asker !== 0 && (!own || (own.awaiting && own.function === this.#frameAt(asker).function));
    const inProgress = this.#rootsInProgress;
    if (!isBetter || inProgress.has(root) || inProgress.size > MOST_NESTED_ROOTS) return this.newIds[caller];
    inProgress.add(root);
    const pending: number[] = [];
    for (let id = asker; this.newIds[id] < 0; id = this.stream.stackParents[id - 1]) pending.push(id);
    for (const id of pending.reverse()) this.newIds[id] = this.#rewrite(id);
    inProgress.delete(root);
    return this.newIds[asker];
  }

  #push(stack: number, frame: number): number {
    return this.table.intern(stack, frame) + 1;
  }

  /** The new id of a stack whose parent has one. */
  #rewrite(id: number): number {
    const [parent, frame] = [this.stream.stackParents[id - 1], this.stream.stackFrames[id - 1]];
    const isMark = this.#roles[frame] === Role.mark;
    const chain = this.#chainOf(frame);
    // An imported CommonJS module has two marks, of which the first tells the chain.
    if (isMark && (!chain || this.#isMarked[parent])) return this.newIds[parent];
    // A path, unlike a URL, was given to `require`, whose callers are on the stack.
    if (!chain || !IS_URL.test(chain.root)) return this.#push(this.newIds[parent], frame);

    let stack = this.#askerOf(chain.root, this.#callers[parent]);
    // Where nothing is known to have asked for the root, stacks begin with its own code.
    const frames = chain.frames.slice(stack === 0 && (!isMark || chain.frames.length > 1) ? 1 : 0);
    if (frames.length === 0) return this.#push(this.newIds[parent], frame);
    if (!isMark) frames.push(...(this.#loaders[parent] ? [this.#loaders[parent]] : []), frame);
    checkCount(this.stream.input, 'stacks', (this.#grafted += frames.length));
    for (const one of frames) stack = this.#push(stack, one);
    return stack;
  }
}

/** The stream's stacks, with the chain of imports above the work on each module. */
export function withImportChains(stream: DecodedStream): StreamStacks {
  const hasChains = stream.imports.size > 0 || stream.functions.some(({ library }) => MARKS.has(library));
  if (!hasChains) return stream;
  const { table, newIds } = new ImportChains(stream);
  return { stackParents: table.firsts, stackFrames: table.seconds, newIds };
}
