// What an `import` or `require` loads, which its text does not tell if its specifier is a variable or a path.
import { addTo } from '../../base/sums';
import { isModuleFrame } from '../../profile/module-frames';
import { isModuleLoader, ownerOf, packageOf } from '../select/code-owner';
import type { Selection } from '../shares/selection';

export interface LoadedPackage {
  package: string;
  hits: number;
}

const MOST_PACKAGES = 5;

/** The first other package on each stack below an import, most hits first. Empty if the site is no import. */
export function packagesLoadedBy(selection: Selection, site: number): LoadedPackage[] {
  const { data, tree, sites, totals } = selection;
  const functionAt = (node: number) => data.functions[data.frames.function[tree.frame[node]]];
  const isLoading = (node: number) =>
    isModuleFrame(functionAt(node)) || isModuleLoader(functionAt(node).file ?? '');
  const own = packageOf(data.sites[site].file);
  const hitsByPackage = new Map<string, number>();
  for (const top of sites.nodesOf(site)) {
    for (let node = top + 1; node < tree.end[top];) {
      const { file } = functionAt(node);
      const parent = tree.parent[node];
      const name = file === null || ownerOf(file) === 'node' ? null : packageOf(file);
      const isOther = name !== null && name !== own;
      const isLoaded = isOther && (isModuleFrame(functionAt(node)) || isLoading(parent));
      if (isLoaded) addTo(hitsByPackage, name, totals[tree.end[node]] - totals[node]);
      node = isOther || (parent === top && !isLoading(node)) ? tree.end[node] : node + 1;
    }
  }
  return Array.from(hitsByPackage, ([name, hits]) => ({ package: name, hits }))
    .filter(({ hits }) => hits > 0)
    .sort((a, b) => b.hits - a.hits)
    .slice(0, MOST_PACKAGES);
}
