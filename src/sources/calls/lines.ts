// What a function does on one of its lines. V8's profiler gives the innermost frame a line, and no column.
import type { Repetition } from '../../profile/model';
import type { OffsetRange } from '../blocks';
import { isIteratingMethodAt } from '../syntax-index';
import { QUICK } from './builtins';
import type { Call, FunctionCode } from './code';
import { nameCalled } from './reaching';
import type { ScriptCode } from './script-code';

/** A longer line is taken to be minified. Any function on it may have been inlined into any other. */
const LONGEST_LINE = 500;

export interface LineWork {
  /** The call that is all that the function does on the line. */
  readonly onlyCall?: Call;
  readonly repetition: Repetition | null;
  /** Whether a call on it may be to a builtin that takes a while. */
  readonly hidesCall: boolean;
  /**
   * V8 puts the slow paths of an optimized loop at the end of its code, where they take the function's last line. This
   * is true for such a line if nothing on it could take long.
   */
  readonly isDoubtful: boolean;
}

const holds = ([start, end]: OffsetRange, offset: number) => start <= offset && offset < end;

function ownWorkOn(code: FunctionCode, line: OffsetRange) {
  const { calls = [], operations = [] } = code.body() ?? {};
  return {
    calls: calls.filter(({ kind, offset }) => (kind === 'call' || kind === 'new') && holds(line, offset)),
    hasSpread: calls.some(
      ({ kind, offset, start }) => kind === 'iteration' && offset === start && holds(line, offset),
    ),
    operations: operations.filter((offset) => holds(line, offset)),
  };
}

/** The function whose code a line is. Of `list.map((item) => item.id)`, that is the one which calls `map`. */
export function ownerOfLine(script: ScriptCode, line: OffsetRange): FunctionCode | undefined {
  if (line[1] - line[0] > LONGEST_LINE || line[1] === line[0]) return undefined;
  for (let code = script.functionAround(line); code;) {
    const inner = code.body()?.inner.filter(({ start, end }) => start < line[1] && end > line[0]) ?? [];
    if (inner.length !== 1 || ownWorkOn(code, line).calls.length > 0) return code;
    [code] = inner;
  }
  return undefined;
}

export function repetitionAt(script: ScriptCode, code: FunctionCode, { kind, offset }: Call): Repetition {
  if (kind === 'call' && isIteratingMethodAt(script.source, offset)) return 'iterates';
  return code.body()?.loops.some((loop) => holds(loop, offset)) ? 'in-loop' : 'none';
}

function mayBeSlowBuiltin(script: ScriptCode, call: Call): boolean {
  const name = nameCalled(script, call);
  const { target } = call;
  const isConsole = target.is === 'member' && target.of?.is === 'variable' && target.of.name === 'console';
  return name !== undefined && !QUICK.has(name) && !isConsole;
}

export function workOnLine(script: ScriptCode, code: FunctionCode, line: OffsetRange): LineWork {
  const { calls, hasSpread, operations } = ownWorkOn(code, line);
  const [first] = calls;
  const isOnly =
    calls.length === 1 &&
    line[1] - line[0] <= LONGEST_LINE &&
    operations.every((offset) => holds([first.start, first.end], offset));
  const iterates = calls.some((call) => repetitionAt(script, code, call) === 'iterates');
  const { loops = [], calls: all = [], operations: allOperations = [] } = code.body() ?? {};
  const isInLoop = loops.some(([start, end]) => start < line[1] && end > line[0]);
  const hidesCall = hasSpread || calls.some((call) => mayBeSlowBuiltin(script, call));
  const isLast = [...all.map(({ offset }) => offset), ...allOperations].every((offset) => offset < line[1]);
  return {
    onlyCall: isOnly ? first : undefined,
    repetition: iterates ? 'iterates' : isInLoop ? 'in-loop' : 'none',
    hidesCall,
    isDoubtful: isLast && loops.length > 0 && !isInLoop && !hidesCall,
  };
}
