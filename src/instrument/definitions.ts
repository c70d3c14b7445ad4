// Finds the functions of a module, and the names by which a target may mean each.
import type * as ast from '@babel/types';
import { withoutTypes } from '../sources/function-names';
import { type TreeNode, nodesIn } from './syntax-walk';

export interface Definition extends TreeNode<ast.Function | ast.Class> {
  /** Such as `total` or `Cart.total`. For a member of a nameless class or object, the name starts with a dot. */
  readonly names: readonly string[];
}

/** esbuild wraps a function in this to keep its name. */
const NAME_KEEPER = /^__name\d*$/;

function keyOf({ key, computed }: { key: ast.Node; computed?: boolean | null }): string | undefined {
  if (key.type === 'StringLiteral' || key.type === 'NumericLiteral') return String(key.value);
  if (key.type === 'PrivateName') return `#${key.id.name}`;
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

/**
 * An expression as a dotted name such as `a.b.c`, without `prototype`. A part with no name, such as `this`, is empty.
 */
function pathOf(expression: ast.Node): string {
  const node = withoutTypes(expression);
  if (node.type !== 'MemberExpression') return node.type === 'Identifier' ? node.name : '';
  const key = keyOf({ key: node.property, computed: node.computed }) ?? '';
  return key === 'prototype' ? pathOf(node.object) : `${pathOf(node.object)}.${key}`;
}

/** Adds the exported name: `f` for `exports.f`, and `default` for `module.exports`. */
function withExportName(path: string): string[] {
  const exported = /^(?:module\.)?exports(?:\.(.+))?$/.exec(path);
  return exported ? [exported[1] ?? 'default', path] : [path];
}

function namesAsMember(owner: TreeNode, key: string | undefined): string[] {
  if (key === undefined) return [];
  const owners = namesOf(owner);
  return (owners.length > 0 ? owners : ['']).flatMap((name) => withExportName(`${name}.${key}`));
}

function assignedNames(target: ast.Node, from: TreeNode): string[] {
  const path = pathOf(target);
  if (!path.startsWith('.')) return withExportName(path);
  // `this.f = ...` in a class.
  let owner: TreeNode | undefined = from;
  while (owner && owner.node.type !== 'ClassBody') owner = owner.parent;
  return owner ? namesAsMember(owner.parent!, path.slice(1)) : [path];
}

/** The names that a value gets from the code around it, such as the variable that it is assigned to. */
function namesFromContext({ node, parent }: TreeNode): string[] {
  if (!parent) return [];
  const holder = parent.node;
  if (withoutTypes(holder) !== holder) return namesFromContext(parent);
  switch (holder.type) {
    case 'VariableDeclarator':
      return holder.id.type === 'Identifier' ? [holder.id.name] : [];
    case 'AssignmentExpression':
      return holder.right === node
        ? [...assignedNames(holder.left, parent), ...namesFromContext(parent)]
        : [];
    case 'ObjectProperty':
    case 'ClassProperty':
    case 'ClassPrivateProperty': {
      const owner = holder.type === 'ObjectProperty' ? parent.parent! : parent.parent!.parent!;
      return holder.value === node ? namesAsMember(owner, keyOf(holder)) : [];
    }
    case 'ExportDefaultDeclaration':
      return ['default'];
    case 'CallExpression': {
      const [value, name] = holder.arguments;
      if (value !== node || name?.type !== 'StringLiteral' || !NAME_KEEPER.test(pathOf(holder.callee)))
        return [];
      const names = namesFromContext(parent);
      const isRenamed = !names.some((one) => one === name.value || one.endsWith(`.${name.value}`));
      return isRenamed ? [name.value, ...names] : names;
    }
    default:
      return [];
  }
}

function namesOf(treeNode: TreeNode): string[] {
  const { node, parent } = treeNode;
  if (node.type === 'ObjectMethod') return namesAsMember(parent!, keyOf(node));
  if (node.type === 'ClassMethod' || node.type === 'ClassPrivateMethod')
    return namesAsMember(parent!.parent!, keyOf(node));
  const names = namesFromContext(treeNode);
  if (!('id' in node) || node.id?.type !== 'Identifier') return names;
  return node.type.endsWith('Declaration') ? [node.id.name, ...names] : [...names, node.id.name];
}

/** Recognises the arrow in a bundler's `define(exports, { f: () => f })`, which is not the function `f`. */
function isExportGetter({ node, parent }: TreeNode): boolean {
  const isGetter =
    node.type === 'ArrowFunctionExpression' && node.params.length === 0 && node.body.type === 'Identifier';
  return (
    isGetter &&
    parent?.node.type === 'ObjectProperty' &&
    parent.parent?.parent?.node.type === 'CallExpression'
  );
}

const DEFINITION =
  /^((Function|Class)(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;

/** `export { f as g }` and `module.exports = { g: f }` make `g` a name of `f`. */
function exportAlias({ node, parent }: TreeNode): [local: string, names: readonly string[]] | undefined {
  if (node.type === 'ExportSpecifier' && !(parent?.node as ast.ExportNamedDeclaration).source)
    return [node.local.name, [keyOf({ key: node.exported })!]];
  if (node.type !== 'Identifier' || !parent) return undefined;
  const holder = parent.node;
  const isValue =
    holder.type === 'ExportDefaultDeclaration' ||
    (holder.type === 'AssignmentExpression' && holder.right === node) ||
    (holder.type === 'ObjectProperty' &&
      holder.value === node &&
      parent.parent?.node.type === 'ObjectExpression');
  const names = isValue ? namesFromContext({ node, parent }) : [];
  return names.some((name) => /^(default$|(module\.)?exports\b)/.test(name)) ? [node.name, names] : undefined;
}

/** The module's named functions and classes, in the order of the source. */
export function definitionsIn(program: ast.Program): Definition[] {
  const definitions: Definition[] = [];
  const aliases = new Map<string, string[]>();
  for (const treeNode of nodesIn(program)) {
    const [local, names = []] = exportAlias(treeNode) ?? [];
    if (local !== undefined) aliases.set(local, [...(aliases.get(local) ?? []), ...names]);
    if (DEFINITION.test(treeNode.node.type) && !isExportGetter(treeNode))
      definitions.push({ ...(treeNode as TreeNode<ast.Function>), names: namesOf(treeNode) });
  }
  return definitions
    .filter(({ names }) => names.length > 0)
    .map((one) => ({ ...one, names: [...new Set([...one.names, ...(aliases.get(one.names[0]) ?? [])])] }));
}
