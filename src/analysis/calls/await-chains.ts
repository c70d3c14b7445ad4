import { NONE, type ProfileData } from '../../profile/model';
import { OWNER_RANK, ownerOf } from '../select/code-owner';

/** An `await`, with the awaits of the callers that led to it. Equal chains are one object. */
export interface AwaitChain {
  readonly site: number;
  readonly caller: AwaitChain | undefined;
}

/** Outermost first, and ending with the chain itself. */
export function linksOf(chain: AwaitChain | undefined): AwaitChain[] {
  const links: AwaitChain[] = [];
  for (; chain; chain = chain.caller) links.push(chain);
  return links.reverse();
}

export class AwaitChains {
  readonly #ofStack = new Map<number, AwaitChain | undefined>();
  readonly #callees = new Map<AwaitChain | undefined, Map<number, AwaitChain>>();

  constructor(private readonly data: ProfileData) {}

  /** Has a stack's sites in the program's own code. If there are none, it has those in packages, or else in Node. */
  of(stack: number): AwaitChain | undefined {
    if (!this.#ofStack.has(stack)) {
      let chain: AwaitChain | undefined;
      for (const site of this.#sitesOf(stack)) chain = this.#extended(chain, site);
      this.#ofStack.set(stack, chain);
    }
    return this.#ofStack.get(stack);
  }

  #sitesOf(stack: number): number[] {
    const { stacks, frames, sites } = this.data;
    const all: number[] = [];
    for (let at = stack; at !== NONE; at = stacks.parent[at]) {
      if (frames.site[stacks.frame[at]] !== NONE) all.push(frames.site[stacks.frame[at]]);
    }
    const rankOf = (site: number) => OWNER_RANK[ownerOf(sites[site].file)];
    const best = all.reduce((most, site) => Math.max(most, rankOf(site)), 0);
    return all.filter((site) => rankOf(site) === best).reverse();
  }

  #extended(caller: AwaitChain | undefined, site: number): AwaitChain {
    const callees = this.#callees.get(caller) ?? new Map<number, AwaitChain>();
    this.#callees.set(caller, callees);
    if (!callees.has(site)) callees.set(site, { site, caller });
    return callees.get(site)!;
  }
}
