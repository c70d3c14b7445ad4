// Which frame answers for an allocation: the innermost of those that the user can change most readily.
import { NONE, type ProfileData, type StackTable } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { OWNER_RANK, ownerOf, packageOf } from './code-owner';

/** For each frame, the rank of its owner, or NONE if it is not JavaScript. `mainPackage` counts as the program. */
export function ranksOfFrames({ frames, functions }: ProfileData, mainPackage?: string): Int8Array {
  const ranks = functions.map(({ kind, file }) =>
    kind === FunctionKind.javascript && file !== null
      ? OWNER_RANK[packageOf(file) === mainPackage ? 'program' : ownerOf(file)]
      : NONE,
  );
  return Int8Array.from(frames.function, (fn) => ranks[fn]);
}

/**
 * For each row of a table of stacks, the row whose frame is to blame for what was allocated there, or NONE. Where
 * frames are missing, none above the gap is known to have called what is below it.
 */
export function blamedRows(
  { frames, functions }: ProfileData,
  { frame, parent }: StackTable,
  ranks: Int8Array,
): Int32Array {
  const blamed = new Int32Array(frame.length);
  for (let row = 0; row < frame.length; row++) {
    const isGap = functions[frames.function[frame[row]]].kind >= FunctionKind.omitted;
    const above = isGap || parent[row] === NONE ? NONE : blamed[parent[row]];
    blamed[row] = ranks[frame[row]] >= (above === NONE ? OWNER_RANK.node : ranks[frame[above]]) ? row : above;
  }
  return blamed;
}
