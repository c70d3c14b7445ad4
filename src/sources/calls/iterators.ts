// The places at which a function reads an iterator. A generator's body runs there, and so does the callback of an
// iterator's `map`, which the `map` itself only stores.
import { LAZY_ON_ITERATORS, MAKES_ARRAY, READS_ARGUMENT, READS_OWN_ITERATOR } from './builtins';
import type { Call, FunctionCode, Value } from './code';
import type { ScriptCode } from './script-code';

const LONGEST_CHAIN = 6;

function mayBeIterator(script: ScriptCode, value: Value | undefined, steps = 0): boolean {
  if (!value || steps > LONGEST_CHAIN) return true;
  return script.optionsOf(value).some((one) => {
    if (one.is === 'data') return one.isObject === true;
    if (one.is !== 'result' || one.maker?.is !== 'member') return true;
    const { name, of: owner } = one.maker;
    if (owner?.is === 'variable' && (owner.name === 'Object' || owner.name === 'Array')) return false;
    return LAZY_ON_ITERATORS.has(name) ? mayBeIterator(script, owner, steps + 1) : !MAKES_ARRAY.has(name);
  });
}

export function readsIterator(script: ScriptCode, call: Call): boolean {
  const hasIterable = call.arguments.length > 0 && mayBeIterator(script, call.arguments[0]);
  if (call.kind === 'iteration') return call.arguments.length === 0 || hasIterable;
  if (call.kind === 'access') return false;
  return script.optionsOf(call.target).some((one) => {
    if (one.is !== 'member' && one.is !== 'global') return false;
    if (READS_ARGUMENT.has(one.name)) return hasIterable;
    return one.is === 'member' && READS_OWN_ITERATOR.has(one.name) && mayBeIterator(script, one.of);
  });
}

/** Whether a call may be the `map` or the like of an iterator. */
export function mayBeLazy(script: ScriptCode, { target, through }: Call): boolean {
  return (
    target.is === 'member' &&
    LAZY_ON_ITERATORS.has(target.name) &&
    (through !== undefined || mayBeIterator(script, target.of))
  );
}

/** Whether `reader` can run after `maker` in one call of the function, and so read what that has made. */
export function canFollow(code: FunctionCode, maker: Call, reader: Call): boolean {
  const loops = code.body()?.loops ?? [];
  return reader.end >= maker.end || loops.some(([start, end]) => start <= reader.start && maker.end <= end);
}
