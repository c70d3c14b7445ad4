import { NONE, type StackTable } from '../../profile/model';

/** 1 for each stack that holds a matching frame at any depth. `isMatch` has a 1 for each frame that matches. */
export function stacksHolding({ frame, parent }: StackTable, isMatch: Uint8Array): Uint8Array {
  const holds = new Uint8Array(frame.length);
  for (let stack = 0; stack < frame.length; stack++)
    holds[stack] = isMatch[frame[stack]] | (parent[stack] === NONE ? 0 : holds[parent[stack]]);
  return holds;
}
