// V8's profiler leaves out the functions that were inlined into the innermost frame. It gives that frame their lines,
// and does not say of which script. This finds whose line it is.
import type { FunctionCode } from '../../../sources/calls/code';
import { ownerOfLine } from '../../../sources/calls/lines';
import { callsReaching } from '../../../sources/calls/reaching';
import { FunctionKind } from '../../../profile/records';
import type { SampledFunctions } from './sampled-functions';

const MOST_NEAR_FUNCTIONS = 64;
const DEEPEST_INLINING = 6;
/** V8 inlines at most 460 bytes of bytecode at a time, which this is ample for. */
const LONGEST_INLINED = 4000;

/** For each function that may have been inlined, its callers among them. */
type Callers = Map<number, Set<number>>;

export interface InlinedLine {
  readonly owner: number;
  /** The functions from the frame's own down to the owner's caller. Absent if there is no telling. */
  readonly callers?: readonly number[];
}

export class InlinedLines {
  readonly #near = new Map<number, Callers>();

  constructor(private readonly functions: SampledFunctions) {}

  /** The functions that were seen near `fn` and that have this line, in any script. */
  ownersOf(fn: number, line: number): number[] {
    return [...this.#nearTo(fn).keys()].filter((other) => {
      const source = this.functions.sourceOf(other)!;
      const extent = source.line(line);
      const { start, end } = source.code;
      return start < extent[1] && extent[0] < end && ownerOfLine(source.script, extent) === source.code;
    });
  }

  /** For a line that is not of `fn`'s own code. Undefined if no one function can be shown to have it. */
  find(fn: number, line: number): InlinedLine | undefined {
    const owners = this.ownersOf(fn, line);
    const owner = owners.length === 0 ? this.#unsampledOwner(fn, line) : owners[0];
    if (owner === undefined || owners.length > 1) return undefined;
    const callers: number[] = [];
    for (let callee = owner; callee !== fn; callee = callers[0]) {
      const above = [...this.#nearTo(fn).get(callee)!];
      if (above.length > 1 || callers.includes(above[0])) return { owner };
      callers.unshift(above[0]);
    }
    return { owner, callers };
  }

  #nearTo(fn: number): Callers {
    let near = this.#near.get(fn);
    if (near) return near;
    this.#near.set(fn, (near = new Map<number, Set<number>>()));
    for (let [depth, level] = [0, [fn]]; depth < DEEPEST_INLINING; depth++) {
      const next: number[] = [];
      for (const caller of level) {
        for (const callee of this.functions.calleesOf(caller).keys()) {
          const code = this.functions.sourceOf(callee)?.code;
          if (!code || callee === fn || callee === caller || code.end - code.start > LONGEST_INLINED)
            continue;
          if (!near.has(callee) && near.size < MOST_NEAR_FUNCTIONS) next.push(callee);
          if (next.at(-1) === callee && !near.has(callee)) near.set(callee, new Set());
          near.get(callee)?.add(caller);
        }
      }
      level = next;
    }
    return near;
  }

  /** A small function can be inlined before any sample has it. The source must then show that it is called. */
  #unsampledOwner(fn: number, line: number): number | undefined {
    const source = this.functions.sourceOf(fn)!;
    const code = ownerOfLine(source.script, source.line(line));
    if (!code || code.kind === 'script' || code.end - code.start > LONGEST_INLINED) return undefined;
    const near = this.#nearTo(fn);
    const callers = [fn, ...near.keys()].filter(
      (one) => this.functions.sourceOf(one)?.script === source.script,
    );
    const calling = callers.filter((caller) => this.#calls(caller, code, callers));
    if (calling.length === 0) return undefined;
    const owner = this.functions.idOf(code, fn);
    near.set(owner, new Set(calling));
    return owner;
  }

  /** Whether `caller` names a function, or calls back what one of the `others` passes it. */
  #calls(caller: number, code: FunctionCode, others: readonly number[]): boolean {
    const { script, code: own } = this.functions.sourceOf(caller)!;
    const callee = { kind: FunctionKind.javascript, name: code.name, file: '', source: { script, code } };
    if (own === code) return false;
    const { calls, verdict } = callsReaching(script, own, callee);
    if (verdict !== 'remaining')
      return verdict === 'named' || (calls.length > 1 && !code.isArgument && code.name !== '');
    const isAround = others.some((other) => this.functions.sourceOf(other)?.code === code.parent);
    return (
      isAround &&
      (code.parent?.body()?.calls ?? []).some(
        (call) =>
          call.arguments.some((one) => one.is === 'function' && one.code === code) &&
          script.optionsOf(call.target).some((one) => one.is === 'function' && one.code === own),
      )
    );
  }
}
