// The functions whose samples have no position.
import { NONE } from '../../profile/model';
import { ByteMeter, type Bytes } from '../shares/bytes';
import { unpositionedFrames } from '../shares/call-sites';
import type { Selection } from '../shares/selection';

/** A function that was on the stack at no known position. */
export interface UnplacedFunction extends Partial<Bytes> {
  function: string;
  file: string | null;
  line: number | null;
  hits: number;
}

/** Returns a test of whether a node of the call tree is below the site. */
function belowTest({ sites, tree }: Selection, site: number): (node: number) => boolean {
  const isBelow = new Uint8Array(tree.frame.length);
  for (const top of sites.nodesOf(site)) isBelow.fill(1, top, tree.end[top]);
  return (node) => isBelow[node] === 1;
}

/** Most hits first. With `site`, only those below it. */
export function unplacedFunctionsOf(selection: Selection, site = NONE): UnplacedFunction[] {
  const { data, tree, totals } = selection;
  const frames = unpositionedFrames(selection);
  const allHits = frames.hits(totals);
  const isWanted = site === NONE ? () => true : belowTest(selection, site);
  const meter = ByteMeter.of(selection);
  return data.functions
    .flatMap(({ name, file, line }, fn) => {
      if (allHits[fn] === 0) return [];
      const nodes = frames.nodesOf(fn).filter(isWanted);
      const hits = nodes.reduce((sum, node) => sum + totals[tree.end[node]] - totals[node], 0);
      return hits > 0 ? { function: name, file, line, hits, ...meter?.at(hits, 0, () => nodes) } : [];
    })
    .sort((a, b) => b.hits - a.hits);
}
