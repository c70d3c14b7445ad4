// The source files of a checkout, and what each depends on.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';

/** The text of each file, by its path from the checkout's root. */
export type Tree = Readonly<Record<string, string>>;

const SOURCE = /\.(tsx?|cc|h)$|native-targets\.json$/;

export function readTree(root: string): Tree {
  const paths = ['src', 'native'].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true, encoding: 'utf8' })
      .filter((name) => SOURCE.test(name))
      .map((name) => `${top}/${name.replaceAll('\\', '/')}`),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

function namesImported(path: string, text: string): string[] {
  const names: string[] = [];
  const add = (name?: ts.Node) => name && ts.isStringLiteralLike(name) && names.push(name.text);
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) add(node.moduleSpecifier);
    else if (ts.isExternalModuleReference(node)) add(node.expression);
    else if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) add(node.argument.literal);
    else if (ts.isCallExpression(node) && /^(import|require)$/.test(node.expression.getText(file)))
      add(node.arguments[0]);
    ts.forEachChild(node, visit);
  };
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  visit(file);
  return names;
}

function dependenciesOf(path: string, tree: Tree): string[] {
  if (path.startsWith('native/'))
    return [...tree[path].matchAll(/^\s*#\s*include "(.+)"/gm)].map(([, name]) => `native/${name}`);
  return namesImported(path, tree[path]).map((name) => {
    if (!name.startsWith('.')) return name;
    const stem = posix.join(posix.dirname(path), name).replace(/\.js$/, '');
    return ['.ts', '.tsx', '.d.ts'].map((ending) => stem + ending).find((one) => one in tree) ?? stem;
  });
}

/** For each file: the paths of the files that it imports or includes, types too, and the names of other modules. */
export type Graph = ReadonlyMap<string, readonly string[]>;

export function graphOf(tree: Tree): Graph {
  return new Map(Object.keys(tree).map((path) => [path, [...new Set(dependenciesOf(path, tree))]]));
}
