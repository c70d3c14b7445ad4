// Names the functions of an original file as V8 would if it ran that file, whatever a build renamed.
import type { Node } from '@babel/types';

/** The expression inside any type assertions, which TypeScript erases. */
export function withoutTypes(node: Node): Node {
  while (
    node.type === 'TSAsExpression' ||
    node.type === 'TSSatisfiesExpression' ||
    node.type === 'TSNonNullExpression' ||
    node.type === 'TSTypeAssertion'
  ) {
    node = node.expression;
  }
  return node;
}

function keyName({ key, computed }: { key: Node; computed?: boolean | null }): string {
  if (key.type === 'StringLiteral' || key.type === 'NumericLiteral') return String(key.value);
  if (key.type === 'PrivateName') return `#${key.id.name}`;
  return key.type === 'Identifier' && !computed ? key.name : '';
}

/** `a.b.c` for an assignment to it, without `this` and `prototype`. */
function targetName(target: Node): string {
  const parts: string[] = [];
  for (
    target = withoutTypes(target);
    target.type === 'MemberExpression';
    target = withoutTypes(target.object)
  ) {
    parts.push(keyName({ key: target.property, computed: target.computed }) || '<computed>');
  }
  if (target.type === 'Identifier') parts.push(target.name);
  return parts
    .filter((part) => part !== 'prototype')
    .reverse()
    .join('.');
}

const UNNAMED = new Set([
  'ArrowFunctionExpression',
  'FunctionExpression',
  'ClassExpression',
  'FunctionDeclaration',
  'ClassDeclaration',
]);

export class FunctionNames {
  private readonly given = new Map<Node, string>();

  /** Call on each node before its children, which take their names from it. */
  visit(node: Node): void {
    switch (node.type) {
      case 'VariableDeclarator':
        return this.give(node.init, () => targetName(node.id));
      case 'AssignmentExpression':
      case 'AssignmentPattern':
        return this.give(node.right, () => targetName(node.left));
      case 'ObjectProperty':
      case 'ClassProperty':
      case 'ClassPrivateProperty':
      case 'ClassAccessorProperty':
        return this.give(node.value, () => keyName(node));
      case 'ExportDefaultDeclaration':
        return this.give(node.declaration, () => 'default');
      case 'ClassDeclaration':
      case 'ClassExpression':
        for (const member of node.body.body) {
          if (member.type === 'ClassMethod' && member.kind === 'constructor')
            this.given.set(member, this.of(node));
        }
        return;
      default:
    }
  }

  /** The name of a function, method or class. */
  of(node: Node): string {
    if ('id' in node && node.id?.type === 'Identifier') return node.id.name;
    if (!('kind' in node && 'key' in node) || node.kind === 'constructor') return this.given.get(node) ?? '';
    const name = keyName(node);
    return node.kind === 'method' || name === '' ? name : `${node.kind} ${name}`;
  }

  private give(value: Node | null | undefined, name: () => string): void {
    const bare = value && withoutTypes(value);
    if (bare && UNNAMED.has(bare.type)) this.given.set(bare, name());
  }
}
