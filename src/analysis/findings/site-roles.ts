import { NONE } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { OWNER_RANK, ownerOf, ownerRanksOf, packageOf } from '../select/code-owner';
import { type MainPackage, mainPackageAmong } from '../select/main-package';
import type { SiteTable } from '../shares/call-sites';
import type { Selection } from '../shares/selection';

/** How readily the user can change a site. */
export const Reach = { none: 0, library: 1, own: 2 } as const;

function mainPackageOf({ data, facts, totals, tally, ends }: Selection): MainPackage | null {
  const byFunction = new Float64Array(data.functions.length);
  const { lastSiteOutsideNode } = facts;
  for (let end = 0; end < ends.length; end++) {
    const node = ends[end];
    const weight = totals[node + 1] - totals[node];
    if (weight > 0 && lastSiteOutsideNode[node] !== NONE)
      byFunction[data.sites[lastSiteOutsideNode[node]].function] += weight;
  }
  return mainPackageAmong(data.functions, byFunction, tally.samples);
}

/**
 * The program's call into packages that holds over half of the samples, or NONE. What a package calls back is the
 * program's again, and does not count.
 */
function mainCallOf({ data, tree, facts, totals, tally }: Selection): number {
  const ownerRanks = ownerRanksOf(data.sites);
  const lastInProgram = new Int32Array(tree.frame.length);
  const inPackages = new Float64Array(data.sites.length);
  for (let node = 0; node < lastInProgram.length; node++) {
    const site = data.frames.site[tree.frame[node]];
    const above = tree.parent[node] === NONE ? NONE : lastInProgram[tree.parent[node]];
    const call = (lastInProgram[node] =
      site !== NONE && ownerRanks[site] === OWNER_RANK.program ? site : above);
    const last = facts.lastSiteOutsideNode[node];
    if (call !== NONE && last !== NONE && last !== call) inPackages[call] += totals[node + 1] - totals[node];
  }
  return inPackages.findIndex((hits) => hits > tally.samples / 2);
}

/** How readily the user can change each site, given how readily each file. */
export function reachOfSites({ data }: Selection, reachOf: (file: string) => number): Uint8Array {
  const byFile = new Map<string, number>();
  return Uint8Array.from(
    data.sites,
    ({ file }) => byFile.get(file) ?? byFile.set(file, reachOf(file)).get(file) ?? Reach.none,
  );
}

/** The sites at which Node queued work for the pool with no other code on the stack, as piped streams do. */
function sitesQueuingAlone({ tally, tree, facts }: Selection): Set<number> {
  const sites = new Set<number>();
  tally.kind.forEach((kind, row) => {
    const node = kind === SampleKind.pool ? tree.nodeOfRow[row] : NONE;
    if (node !== NONE && facts.lastSiteOutsideNode[node] === NONE) sites.add(facts.selfSite[node]);
  });
  sites.delete(NONE);
  return sites;
}

/** Whose code the findings are to be in. */
export class SiteRoles {
  /** The program's call into packages that holds most of the time, or NONE. Always NONE for bytes. */
  readonly mainCall: number;
  /** Null if there is a `mainCall`, since that is then the first thing to know. */
  readonly mainPackage: MainPackage | null;
  readonly reach: Uint8Array;

  static readonly #known = new WeakMap<SiteTable, Map<boolean, SiteRoles>>();

  /** Cached, since one report asks for the roles of a table more than once. */
  static of(table: SiteTable, showsNode: boolean): SiteRoles {
    const known = SiteRoles.#known.get(table) ?? new Map<boolean, SiteRoles>();
    const roles = known.get(showsNode) ?? new SiteRoles(table.selection, showsNode);
    SiteRoles.#known.set(table, known.set(showsNode, roles));
    return roles;
  }

  private constructor(selection: Selection, showsNode: boolean) {
    this.mainCall = selection.memoryMetric ? NONE : mainCallOf(selection);
    const main = (this.mainPackage = this.mainCall === NONE ? mainPackageOf(selection) : null);
    this.reach = reachOfSites(selection, (file) => {
      const owner = ownerOf(file);
      if (owner === 'node') return showsNode ? Reach.library : Reach.none;
      return owner === 'program' || packageOf(file) === main?.name ? Reach.own : Reach.library;
    });
    for (const site of sitesQueuingAlone(selection)) this.reach[site] = Reach.library;
  }
}
