// Prepares a thread to run rewritten modules.
import { runInThisContext } from 'node:vm';
import type { AnyFunction } from '../base/any-function';
import { OWN_SCHEME } from '../profile/own-files';
import { withNameOf } from '../tracking/imitate';
import { BodyCall } from './body-call';
import { MARKS, RUNTIME } from './runtime-name';
// Loading this file lets recordings take tracked calls.
import '../tracking/track';

function withoutInsertions(text: string): string {
  if (!text.includes(RUNTIME)) return text;
  const [first, ...rest] = text.split(MARKS.opening);
  const afterInsertion = (part: string) => {
    const end = part.indexOf(MARKS.closing);
    return end < 0 ? MARKS.opening + part : part.slice(end + MARKS.closing.length);
  };
  return first + rest.map(afterInsertion).join('');
}

/**
 * Makes `toString` give a function's original text. A program may inspect that text, or send it to a worker or a
 * browser, where the inserted code would fail.
 */
function keepTextOfFunctions(): void {
  const native = Reflect.get(Function.prototype, 'toString') as AnyFunction;
  const methods: Record<string, AnyFunction> = {
    textOf() {
      return withoutInsertions(Reflect.apply(native, this === methods.textOf ? native : this, []) as string);
    },
  };
  Object.defineProperty(Function.prototype, 'toString', { value: withNameOf(native, methods.textOf) });
}

export function installRuntime(): void {
  const run = (code: string): unknown => runInThisContext(code, `${OWN_SCHEME}runtime`);
  if (run(`typeof ${RUNTIME}`) !== 'undefined') return;
  keepTextOfFunctions();
  // A `let` is not a property of the global object, so the program cannot list or delete it.
  const define = run(`let ${RUNTIME}; (value) => { ${RUNTIME} = value; }`) as (value: unknown) => void;
  define(BodyCall);
}
