import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { ownerOf, packageOf } from '../select/code-owner';
import { type MainPackage, mainPackageAmong } from '../select/main-package';
import type { SiteTable } from '../shares/call-sites';
import type { Selection } from '../shares/selection';

/** How readily the user can change a site. */
export const Reach = { none: 0, library: 1, own: 2 } as const;

/** A site is a relay if no single function has this share of the time in its callees. */
const MAIN_CALLEE_SHARE = 2 / 3;

function mainPackageOf({ data, facts, totals, tally }: Selection): MainPackage | null {
  const byFunction = new Float64Array(data.functions.length);
  const { lastSiteOutsideNode } = facts;
  for (let node = 0; node < lastSiteOutsideNode.length; node++) {
    const weight = totals[node + 1] - totals[node];
    if (weight > 0 && lastSiteOutsideNode[node] !== NONE)
      byFunction[data.sites[lastSiteOutsideNode[node]].function] += weight;
  }
  return mainPackageAmong(data.functions, byFunction, tally.samples);
}

/** Whether a site calls many functions, as `callback(item)` does, so that its total sums unrelated work. */
function isRelay({ selection, hits }: SiteTable, site: number): boolean {
  const { data, tree, sites, totals } = selection;
  const callees = new Map<number, number>();
  for (const top of sites.nodesOf(site)) {
    for (let node = top + 1; node < tree.end[top];) {
      const fn = data.frames.function[tree.frame[node]];
      const isCallee = data.functions[fn].kind === FunctionKind.javascript;
      if (isCallee) addTo(callees, fn, totals[tree.end[node]] - totals[node]);
      node = isCallee ? tree.end[node] : node + 1;
    }
  }
  const weights = [...callees.values()];
  const all = weights.reduce((a, b) => a + b, 0);
  return all > hits[site] / 2 && weights.every((weight) => weight < MAIN_CALLEE_SHARE * all);
}

/** What the choice of findings needs to know of each site: how readily it can be changed, and whether it is a relay. */
export class SiteRoles {
  readonly mainPackage: MainPackage | null;
  readonly reach: Uint8Array;
  readonly #isRelay = new Map<number, boolean>();

  static readonly #known = new WeakMap<SiteTable, Map<boolean, SiteRoles>>();

  /** Cached, since one report asks for the roles of a table more than once. */
  static of(table: SiteTable, showsNode: boolean): SiteRoles {
    const known = SiteRoles.#known.get(table) ?? new Map<boolean, SiteRoles>();
    const roles = known.get(showsNode) ?? new SiteRoles(table, showsNode);
    SiteRoles.#known.set(table, known.set(showsNode, roles));
    return roles;
  }

  private constructor(
    private readonly table: SiteTable,
    showsNode: boolean,
  ) {
    const main = (this.mainPackage = mainPackageOf(table.selection));
    const reachOf = (file: string) => {
      const owner = ownerOf(file);
      if (owner === 'node') return showsNode ? Reach.library : Reach.none;
      return owner === 'program' || packageOf(file) === main?.name ? Reach.own : Reach.library;
    };
    const byFile = new Map<string, number>();
    this.reach = Uint8Array.from(
      table.selection.data.sites,
      ({ file }) => byFile.get(file) ?? byFile.set(file, reachOf(file)).get(file) ?? Reach.none,
    );
  }

  isRelay(site: number): boolean {
    let answer = this.#isRelay.get(site);
    if (answer === undefined) this.#isRelay.set(site, (answer = isRelay(this.table, site)));
    return answer;
  }
}
