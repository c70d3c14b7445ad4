import { NONE, type ProfileData } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { OWNER_RANK, ownerRanksOf } from '../select/code-owner';
import type { CallTree } from './call-tree';

export const StackFlag = {
  hasJavaScript: 1,
  /** A JavaScript frame has no position. */
  unpositioned: 2,
  unreadable: 4,
  /** Frames past the depth limit were left out. */
  cut: 8,
  /** A JavaScript frame has no column. */
  lacksColumn: 16,
  /** A JavaScript frame other than the innermost has no column. */
  callerLacksColumn: 32,
} as const;

/** For each node of a call tree, facts about the whole stack that ends there. */
export interface StackFacts {
  readonly flags: Uint8Array;
  /** The site of the innermost JavaScript frame; NONE if it has no position. */
  readonly selfSite: Int32Array;
  /** The innermost site that is not in Node's own code. */
  readonly lastSiteOutsideNode: Int32Array;
  /** The function of the first frame under the innermost JavaScript frame; NONE if that ends the stack. */
  readonly leafEntry: Int32Array;
}

export function stackFacts({ frames, functions, sites }: ProfileData, tree: CallTree): StackFacts {
  const count = tree.frame.length;
  const flags = new Uint8Array(count);
  const selfSite = new Int32Array(count).fill(NONE);
  const lastSiteOutsideNode = new Int32Array(count).fill(NONE);
  const leafEntry = new Int32Array(count).fill(NONE);
  const kindOfFrame = frames.function.map((fn) => functions[fn].kind);
  const ownerRanks = ownerRanksOf(sites);
  const lacksColumn = new Uint8Array(sites.map((site) => Number(site.column === null)));

  for (let node = 0; node < count; node++) {
    const parent = tree.parent[node];
    const frame = tree.frame[node];
    if (parent !== NONE) {
      flags[node] = flags[parent];
      lastSiteOutsideNode[node] = lastSiteOutsideNode[parent];
    }
    switch (kindOfFrame[frame]) {
      case FunctionKind.javascript: {
        const site = (selfSite[node] = frames.site[frame]);
        flags[node] |= StackFlag.hasJavaScript;
        if (flags[node] & StackFlag.lacksColumn) flags[node] |= StackFlag.callerLacksColumn;
        if (site === NONE || lacksColumn[site]) flags[node] |= StackFlag.lacksColumn;
        if (site === NONE) flags[node] |= StackFlag.unpositioned;
        else if (ownerRanks[site] !== OWNER_RANK.node) lastSiteOutsideNode[node] = site;
        break;
      }
      // Frames are missing here, so no site above the gap is known to have called what is below it.
      case FunctionKind.unreadable:
        flags[node] |= StackFlag.unreadable;
        lastSiteOutsideNode[node] = NONE;
        break;
      case FunctionKind.omitted:
        flags[node] |= StackFlag.cut;
        lastSiteOutsideNode[node] = NONE;
        break;
      default:
        if (parent !== NONE) selfSite[node] = selfSite[parent];
        leafEntry[node] =
          parent === NONE || leafEntry[parent] === NONE ? frames.function[frame] : leafEntry[parent];
    }
  }
  return { flags, selfSite, lastSiteOutsideNode, leafEntry };
}
