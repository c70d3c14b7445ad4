// Reads what an expression stands for, and declares variables.
import type * as ast from '@babel/types';
import { isMember } from '../constructs';
import { SYMBOL_KEY } from './builtins';
import { DATA, type Scope, UNKNOWN, type Value } from './code';

const MOST_NESTING = 6;
const DATA_NODE = /Literal$|^(?:Array|Binary|Unary|Update)Expression$/;
/** What compilers put around `require()`. */
const INTEROP = /^_*(?:importDefault|importStar|interopRequire\w+|toESM)$/;

/** The name of a property, unless it is computed. */
export function keyOf(key: ast.Node, isComputed: boolean | null | undefined): string | undefined {
  if (key.type === 'StringLiteral') return key.value;
  if (key.type === 'PrivateName') return `#${key.id.name}`;
  return key.type === 'Identifier' && !isComputed ? key.name : undefined;
}

/** The key under which a function is stored. A well-known symbol counts as one too. */
export function storedKeyOf(key: ast.Node, isComputed: boolean | null | undefined): string | undefined {
  const isSymbol = isComputed && isMember(key) && keyOf(key.object, false) === 'Symbol';
  return isSymbol ? SYMBOL_KEY : keyOf(key, isComputed);
}

/** `definitionOf` gives the value of a function or class that is written in place. */
export function valueOf(
  node: ast.Node | null | undefined,
  scope: Scope,
  definitionOf: (node: ast.Function | ast.Class) => Value,
  depth = 0,
): Value {
  if (!node || depth > MOST_NESTING) return UNKNOWN;
  const of = (part: ast.Node | undefined) => valueOf(part, scope, definitionOf, depth + 1);
  switch (node.type) {
    case 'Identifier':
      return node.name === 'undefined' ? DATA : { is: 'variable', name: node.name, scope };
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
    case 'ClassExpression':
      return definitionOf(node);
    case 'ObjectExpression':
      return { is: 'data', isObject: true };
    case 'RegExpLiteral':
      return { is: 'regexp', pattern: node.pattern };
    case 'MemberExpression':
    case 'OptionalMemberExpression': {
      const name = keyOf(node.property, node.computed);
      return name === undefined ? UNKNOWN : { is: 'member', name, of: of(node.object) };
    }
    case 'SequenceExpression':
      return of(node.expressions.at(-1));
    case 'AssignmentExpression':
      return node.operator === '=' ? of(node.right) : UNKNOWN;
    case 'ConditionalExpression':
      return { is: 'either', options: [of(node.consequent), of(node.alternate)] };
    case 'LogicalExpression':
      return { is: 'either', options: [of(node.left), of(node.right)] };
    case 'CallExpression':
      return resultOf(node, of);
    default:
      return DATA_NODE.test(node.type) ? DATA : UNKNOWN;
  }
}

function resultOf({ callee, arguments: given }: ast.CallExpression, of: (node?: ast.Node) => Value): Value {
  const first = given.at(0);
  if (callee.type === 'Identifier') {
    if (callee.name === 'require' && first?.type === 'StringLiteral')
      return { is: 'module', specifier: first.value };
    if (INTEROP.test(callee.name)) return of(first);
  }
  const maker = of(callee);
  return maker.is === 'member' && maker.name === 'bind' ? (maker.of ?? UNKNOWN) : { is: 'result', maker };
}

/** Declares the variables of a pattern, such as `a` or `{ a, b: [c] }`, which takes `value` apart. */
export function declare(pattern: ast.Node, value: Value, scope: Scope, isConstant = false): void {
  const pending: [ast.Node | null, Value][] = [[pattern, value]];
  for (let next; (next = pending.pop());) {
    const [node, given] = next;
    switch (node?.type) {
      case 'Identifier':
        // A `var` or a function may be declared twice.
        scope.variables.set(node.name, {
          value: scope.variables.has(node.name) ? UNKNOWN : given,
          isConstant,
        });
        break;
      case 'AssignmentPattern':
        pending.push([node.left, UNKNOWN]);
        break;
      case 'RestElement':
        pending.push([node.argument, DATA]);
        break;
      case 'ArrayPattern':
        for (const element of node.elements) pending.push([element, UNKNOWN]);
        break;
      case 'ObjectPattern':
        for (const part of node.properties) {
          const name = part.type === 'RestElement' ? undefined : keyOf(part.key, part.computed);
          const member: Value = name === undefined ? UNKNOWN : { is: 'member', name, of: given };
          pending.push([part.type === 'RestElement' ? part : part.value, member]);
        }
        break;
      default:
    }
  }
}
