import type { FunctionInfo } from '../../profile/model';
import { FunctionKind } from '../../profile/records';

/**
 * What a sample did under its innermost JavaScript frame.
 * - `statement`: nothing, or what V8 compiles in line once a function is hot, such as a comparison.
 * - `access`: it reached for a property or made an object. That is a statement too, but one that can be slow in itself.
 * - `smallCall`: it called a builtin that is quick for one short string or one key.
 * - `call`: it called anything else.
 */
export const Work = { statement: 0, access: 1, smallCall: 2, call: 3 } as const;

const STATEMENT = new RegExp(
  [
    'Equal|(?:Less|Greater)Than|_Baseline$|_WithFeedback$|^ToBoolean|^Typeof$|^DoubleToI$|^BigInt(?!Proto|Constr)',
    'Trampoline$|Prologue|^CallFunction|^Call_|^(?:next|ArrayIteratorPrototypeNext)$',
    '^Math[A-Z]|^(?:abs|ceil|floor|hypot|max|min|pow|round|sqrt)$',
  ].join('|'),
);
/** An inline cache that copies a whole object is left out, as that is a loop. */
const ACCESS = /(?<!CloneObject)IC(?![a-z])|RecordWrite|^FastNew|^Create(?:Shallow|Empty)/;
const SMALL_CALL = new RegExp(
  [
    '^(?:to(?:Lower|Upper)Case|startsWith|endsWith|trim|charAt|charCodeAt|get|has|getTime)$',
    '^String(?:Prototype)?(?:To(?:Lower|Upper)Case|StartsWith|EndsWith|Includes|IndexOf|Trim|Char|Add)',
    '^(?:Map|Set)Prototype(?:Get|Has)$|^FindOrderedHash|^(?:NumberToString|StringToNumber|ToString)$',
  ].join('|'),
);

/** The work of a sample that went from JavaScript into this function. */
export function workOf({ kind, name }: FunctionInfo): number {
  if (kind === FunctionKind.gc) return Work.access;
  if (kind === FunctionKind.regexp) return Work.call;
  if (ACCESS.test(name)) return Work.access;
  if (STATEMENT.test(name)) return Work.statement;
  return SMALL_CALL.test(name) ? Work.smallCall : Work.call;
}
