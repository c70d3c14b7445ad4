// The text that is inserted into a function so that it reports its own calls. Unlike a wrapper, this leaves it the same
// function, with the same kind, callers and promise. No line break is added, so line numbers do not move.
import type * as ast from '@babel/types';
import type { Definition } from './definitions';
import type { Edit } from './insertions';
import { RUNTIME } from './runtime-name';
import { type TreeNode, nodesIn } from './syntax-walk';

/** The variable that holds the BodyCall. */
const CALL = `${RUNTIME}ed`;

/** Expressions whose value has no `then`. */
const NEVER_THENABLE =
  /^((String|Numeric|Boolean|Null|BigInt|Template)Literal|(Unary|Binary|Await)Expression)$/;
const FUNCTION =
  /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;

/**
 * Writes a string literal with no line break and no `*`, so that it cannot be taken for the marks around an insertion.
 */
const quoted = (text: string) =>
  JSON.stringify(text).replace(
    /[\u2028\u2029*]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

const around = ({ start, end }: ast.Node, before: string, after: string): Edit => ({
  start: start!,
  end: end!,
  before,
  after,
});

/** The nodes that run as part of a function itself, and not of a function inside it. */
function ownNodes(body: ast.Node): TreeNode[] {
  const isOwn = (node: ast.Node, parent: ast.Node) =>
    parent.type !== 'StaticBlock' &&
    (!FUNCTION.test(parent.type) || ('key' in parent && parent.key === node));
  return [...nodesIn(body, isOwn)];
}

function isSureToAwait(statement: ast.Statement): boolean {
  if (statement.type === 'ForOfStatement') return statement.await;
  if (statement.type === 'ExpressionStatement') return statement.expression.type === 'AwaitExpression';
  return (
    statement.type === 'VariableDeclaration' && statement.declarations[0].init?.type === 'AwaitExpression'
  );
}

function returnEdits(value: ast.Node | null | undefined): Edit[] {
  return value && !NEVER_THENABLE.test(value.type) ? [around(value, `${CALL}.returns((`, '))')] : [];
}

/** The edits that tell the call when its function is about to wait. */
function awaitEdits({ node, parent }: TreeNode, source: string): Edit[] {
  if (node.type === 'AwaitExpression') return [around(node.argument, `${CALL}.pause((`, '))')];
  if (node.type === 'ForOfStatement' && node.await) {
    const { right } = node;
    return [around(right, `${CALL}.steps((`, `),${quoted(source.slice(right.start!, right.end!))})`)];
  }
  const awaits = ({ node: one }: TreeNode) => one.type === 'AwaitExpression' || ('await' in one && one.await);
  if (
    node.type === 'VariableDeclaration' &&
    node.kind === 'await using' &&
    !ownNodes(parent!.node).some(awaits)
  )
    throw new Error(
      'it may first wait at the end of an `await using`, where no code can be added. Use track() in the code',
    );
  return [];
}

/**
 * Throws if wrapping the body in `try` could break it. Inside a block, a function declaration cannot share its name
 * with a parameter, a `var` or another function, as it can at the top of a body.
 */
function checkDeclarations(
  { params }: ast.Function,
  body: ast.BlockStatement,
  treeNodes: readonly TreeNode[],
): void {
  const declared = body.body.flatMap((node) => (node.type === 'FunctionDeclaration' ? [node.id!] : []));
  if (declared.length === 0) return;
  const bindings = treeNodes.flatMap(({ node }): ast.Node[] => {
    if (node.type === 'FunctionDeclaration') return [node.id!];
    return node.type === 'VariableDeclaration' && node.kind === 'var'
      ? node.declarations.map(({ id }) => id)
      : [];
  });
  const isBound = (node: ast.Node, parent: ast.Node) =>
    parent.type === 'AssignmentPattern' ? parent.left === node : !('key' in parent && parent.key === node);
  const byName = new Map(declared.map((id) => [id.name, id]));
  for (const { node } of [...params, ...bindings].flatMap((pattern) => [...nodesIn(pattern, isBound)])) {
    if (node.type === 'Identifier' && (byName.get(node.name) ?? node) !== node)
      throw new Error(
        `it declares ${node.name} twice, once as a function. Rename one, or use track() in the code`,
      );
  }
  if (treeNodes.some(({ node }) => node.type === 'Identifier' && node.name === 'eval'))
    throw new Error(
      'it declares functions beside `eval`, which may declare them again. Use track() in the code',
    );
}

/** Throws, with the reason, for a function that cannot be tracked. */
export function editsOf({ node: fn, names }: Definition, callName: string, source: string): Edit[] {
  if (fn.type === 'ClassDeclaration' || fn.type === 'ClassExpression')
    throw new Error(`it is a class. Name one of its methods, as in ${names[0]}.method`);
  if (fn.generator)
    throw new Error(
      'it is a generator, whose call returns before its code runs. Track the function that reads it',
    );

  const { body } = fn;
  const treeNodes = ownNodes(body);
  const opening = `const ${CALL}=new ${RUNTIME}(${quoted(callName)},${Boolean(fn.async)});try{`;
  // In a constructor, and in an arrow inside one, reading `this` may throw.
  const mayChain =
    !fn.async && fn.type !== 'ArrowFunctionExpression' && !('kind' in fn && fn.kind === 'constructor');
  const closing = `}finally{${CALL}.end(${mayChain ? 'this' : ''})}`;
  const edits: Edit[] = [];
  // Only the first `await` that a call reaches matters, and none after this offset can be the first.
  let lastFirstAwait = Infinity;
  if (body.type === 'BlockStatement') {
    checkDeclarations(fn, body, treeNodes);
    const start = body.directives.at(-1)?.end ?? body.start! + 1;
    edits.push({ start, end: body.end! - 1, before: `;${opening}`, after: closing });
    lastFirstAwait = body.body.find(isSureToAwait)?.end ?? Infinity;
  } else {
    const start = (body.extra?.parenStart as number | undefined) ?? body.start!;
    edits.push(
      { start, end: fn.end!, before: `{${opening}return `, after: `${closing}}` },
      ...returnEdits(body),
    );
  }
  for (const treeNode of treeNodes) {
    if (treeNode.node.type === 'ReturnStatement') edits.push(...returnEdits(treeNode.node.argument));
    else if (treeNode.node.start! < lastFirstAwait) edits.push(...awaitEdits(treeNode, source));
  }
  return edits;
}
