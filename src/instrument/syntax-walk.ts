import type { Node } from '@babel/types';

/** A syntax node with a link to its parent, which Babel's nodes lack. */
export interface TreeNode<Type extends Node = Node> {
  readonly node: Type;
  readonly parent?: TreeNode;
}

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';

/** Every node, parents first, at any depth. A node that `isWanted` rejects is left out with all that it holds. */
export function* nodesIn(root: Node, isWanted?: (node: Node, parent: Node) => boolean): Generator<TreeNode> {
  const pending: TreeNode[] = [{ node: root }];
  for (let treeNode; (treeNode = pending.pop());) {
    yield treeNode;
    for (const node of Object.values(treeNode.node).flat().reverse()) {
      if (isNode(node) && (isWanted?.(node, treeNode.node) ?? true)) pending.push({ node, parent: treeNode });
    }
  }
}
