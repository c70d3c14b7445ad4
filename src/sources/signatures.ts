// Describes each construct of a file by what compiling keeps of it: the names that it calls, reads and declares.
import type * as ast from '@babel/types';
import { collectConstructs, type Construct } from './constructs';
import { withoutTypes } from './function-names';

export interface Signature {
  readonly construct: Construct;
  /** Such as `call`, `return` or `IfStatement`. */
  readonly family: string;
  /** What it calls, reads, declares or assigns to. Empty if that has no name. */
  readonly name: string;
  /** The names of its arguments, parameters or operands. */
  readonly detail: string;
  /** The nearest named function around it, or the nearest call with a title, such as `test('adds', …)`. */
  readonly scope: string;
  readonly parent?: Signature;
}

/** `require`, `import()`, and what a module runner puts in their place. */
const IMPORTER = /^(?:require|import)$|_import__$/;
/** What JSX is compiled to. */
const JSX_FACTORY = /^_?(?:jsxs?|jsxDEV|createElement)$/;
/** Starts the name of any construct that loads a module. */
export const IMPORT = 'import ';

/** Loaders resolve a module's path. So only the name of its package is kept, or else that of its file or folder. */
function importOf(specifier: string): string {
  const inPackage = /^(?:.*\/node_modules\/)?((?:@[\w.-]+\/)?\w[^/]*)/.exec(specifier);
  const path = specifier.replace(/\/index(?:\.\w+)?$/, '');
  return IMPORT + (inPackage?.[1] ?? path.slice(path.lastIndexOf('/') + 1).split('.')[0]);
}

/** For each name that a file imports under another, the name that its module exports. Compiled code uses that one. */
export function exportedNames(program: ast.Program): Map<string, string> {
  const specifiers = program.body.flatMap((node) =>
    node.type === 'ImportDeclaration' ? node.specifiers : [],
  );
  return new Map(
    specifiers.flatMap((specifier): [string, string][] => {
      if (specifier.type === 'ImportNamespaceSpecifier') return [];
      if (specifier.type === 'ImportDefaultSpecifier') return [[specifier.local.name, 'default']];
      const { imported } = specifier;
      return [[specifier.local.name, imported.type === 'Identifier' ? imported.name : imported.value]];
    }),
  );
}

/** The part of a node that it is named after. */
function namingPart(node: ast.Node): ast.Node | null | undefined {
  switch (node.type) {
    case 'MemberExpression':
    case 'OptionalMemberExpression':
    case 'JSXMemberExpression':
      return node.property;
    case 'CallExpression':
    case 'OptionalCallExpression':
    case 'NewExpression':
      return node.callee;
    case 'TaggedTemplateExpression':
      return node.tag;
    case 'SequenceExpression':
      return node.expressions.at(-1);
    case 'AwaitExpression':
    case 'YieldExpression':
    case 'UnaryExpression':
    case 'UpdateExpression':
    case 'ReturnStatement':
    case 'ThrowStatement':
      return node.argument;
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return node.left;
    case 'ExpressionStatement':
      return node.expression;
    case 'VariableDeclaration':
      return node.declarations.at(0)?.id;
    case 'PrivateName':
      return node.id;
    case 'JSXElement':
      return node.openingElement.name;
    default:
      return undefined;
  }
}

function titleOf(node: ast.Node): string | undefined {
  const first = 'arguments' in node ? node.arguments.at(0) : undefined;
  return first?.type === 'StringLiteral' ? first.value : undefined;
}

/** Types are skipped, and so is the object of a call: `sum<T>(…)` and `(0, module.sum)(…)` are both `sum`. */
function nameOf(start: ast.Node | null | undefined, exported: ReadonlyMap<string, string>): string {
  let [node, title] = [start && withoutTypes(start), undefined as string | undefined];
  for (let part; node && (part = namingPart(node)); node = withoutTypes(part)) title = titleOf(node) ?? title;
  if (!node) return '';
  if (node.type === 'ImportDeclaration') return importOf(node.source.value);
  if (node.type === 'StringLiteral' || node.type === 'NumericLiteral') return String(node.value);
  if ('operator' in node) return node.operator ?? '';
  const isNamed = node.type === 'Identifier' || node.type === 'JSXIdentifier';
  const name = isNamed ? (node as ast.Identifier).name : node.type === 'Import' ? 'import' : '';
  return title !== undefined && IMPORTER.test(name) ? importOf(title) : (exported.get(name) ?? name);
}

function partsOf(node: ast.Node): readonly ast.Node[] {
  if ('arguments' in node) return node.arguments;
  if (node.type === 'BinaryExpression') return [node.left, node.right];
  if ('params' in node) return node.params;
  return 'object' in node ? [node.object] : [];
}

function describe(construct: Construct, node: ast.Node, exported: ReadonlyMap<string, string>) {
  const nameFor = (part: ast.Node | null | undefined) => nameOf(part, exported);
  const name = construct.name ?? nameFor(node);
  if (construct.returns) return { family: 'return', name, detail: '' };
  if (node.type === 'JSXElement') return { family: 'element', name, detail: '' };
  if (node.type === 'JSXFragment') return { family: 'element', name: 'Fragment', detail: '' };
  if (construct.kind === 'call' && JSX_FACTORY.test(name))
    return { family: 'element', name: nameFor(partsOf(node).at(0)), detail: '' };
  if (construct.kind !== 'statement')
    return { family: construct.kind, name, detail: partsOf(node).map(nameFor).join() };
  const value = node.type === 'VariableDeclaration' ? nameFor(node.declarations.at(0)?.init) : name;
  return value.startsWith(IMPORT)
    ? { family: 'import', name: value, detail: '' }
    : { family: node.type, name, detail: value };
}

/** In the order of the text, with each construct before those inside it. */
export function signaturesOf(
  program: ast.Program,
  text: string,
  exported: ReadonlyMap<string, string>,
): Signature[] {
  const found: { construct: Construct; node: ast.Node }[] = [];
  collectConstructs(program, text, (construct, node) => found.push({ construct, node }));
  found.sort(({ construct: a }, { construct: b }) => a.start - b.start || b.end - a.end);
  const open: { signature: Signature; scopeInside: string }[] = [];
  return found.map(({ construct, node }) => {
    while (open.length > 0 && open[open.length - 1].signature.construct.end <= construct.start) open.pop();
    const { signature: parent, scopeInside: scope = '' } = open.at(-1) ?? {};
    const signature = { construct, ...describe(construct, node, exported), scope, parent };
    const title = signature.family === 'call' ? titleOf(node) : undefined;
    const ownScope = title === undefined ? construct.name : `${signature.name} ${title}`;
    open.push({ signature, scopeInside: ownScope || scope });
    return signature;
  });
}
