import type { Node } from '@babel/types';

/** A node, with the way to it. */
export interface Place<Type extends Node = Node> {
  readonly node: Type;
  readonly parent?: Place;
}

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';

/** Every node, parents first, at any depth. A node that `isWanted` rejects is left out with all that it holds. */
export function* placesIn(root: Node, isWanted?: (node: Node, parent: Node) => boolean): Generator<Place> {
  const pending: Place[] = [{ node: root }];
  for (let place; (place = pending.pop());) {
    yield place;
    for (const node of Object.values(place.node).flat().reverse()) {
      if (isNode(node) && (isWanted?.(node, place.node) ?? true)) pending.push({ node, parent: place });
    }
  }
}
