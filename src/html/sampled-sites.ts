import { NONE, type ProfileData } from '../profile/model';

/** 1 for each site of a sample, a wait or an allocation. The model also has the sites of samples outside its range of time. */
export function sampledSites({ streams, stacks, frames, sites }: ProfileData): Uint8Array {
  const isUsed = new Uint8Array(stacks.frame.length);
  for (const { samples, tracked, allocations } of streams)
    for (const column of [samples.stack, tracked?.waits.stack ?? [], allocations?.rows.stack ?? []])
      for (const stack of column) if (stack !== NONE) isUsed[stack] = 1;
  const isSampled = new Uint8Array(sites.length);
  for (let stack = isUsed.length - 1; stack >= 0; stack--) {
    if (!isUsed[stack]) continue;
    const [parent, site] = [stacks.parent[stack], frames.site[stacks.frame[stack]]];
    if (parent !== NONE) isUsed[parent] = 1;
    if (site !== NONE) isSampled[site] = 1;
  }
  return isSampled;
}
