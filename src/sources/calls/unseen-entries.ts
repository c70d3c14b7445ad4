// The functions that the language can enter by itself, with no call in sight.
import { IMPLICIT, MAKES_OWN_KIND, SYMBOL_KEY, TRAPS } from './builtins';
import type { FunctionCode } from './code';
import type { ScriptCode } from './script-code';

/** `scripts` are the caller's and the callee's, and `names` are those under which the callee is defined. */
export function canBeEnteredUnseen(
  scripts: readonly ScriptCode[],
  names: readonly string[],
  code: FunctionCode | undefined,
): boolean {
  const aliases = names.flatMap((name) => scripts.flatMap(({ uses }) => uses.aliasesOf(name)));
  const all = [...names, ...aliases];
  if (all.some((name) => IMPLICIT.has(name) || name === SYMBOL_KEY)) return true;
  if (!code) return false;
  if (code.kind === 'method' && code.keys.length === 0) return true;
  // The `get: name` of a property's descriptor.
  if (aliases.includes('get') || aliases.includes('set')) return true;
  if (all.some((name) => TRAPS.test(name)))
    return scripts.some(({ uses }) => uses.makesProxy) || scripts[0].known.hasDistantHandler();
  // The `slice` of a class that extends `Array` makes another of that class.
  return code.base?.is === 'variable' && MAKES_OWN_KIND.test(code.base.name);
}
