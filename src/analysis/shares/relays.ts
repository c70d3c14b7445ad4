import { addTo } from '../../base/sums';
import { isModuleFrame } from '../../profile/module-frames';
import { FunctionKind } from '../../profile/records';
import { ownerOf } from '../select/code-owner';
import type { Selection } from './selection';

const MAIN_CALLEE_SHARE = 2 / 3;
/** Stands for all the functions of Node that take turns at one awaited operation, such as `readFile`. */
const STEPS_IN_NODE = -1;

/** The hits of a site in each function that it calls. */
function calleesOf({ data, tree, sites, totals }: Selection, site: number): Map<number, number> {
  const callees = new Map<number, number>();
  const { frames, functions } = data;
  const tops = sites.nodesOf(site);
  for (let index = 0; index < tops.length; index++) {
    const top = tops[index];
    const isAwaiting = frames.awaiting[tree.frame[top]] === 1;
    for (let node = top + 1; node < tree.end[top];) {
      const fn = frames.function[tree.frame[node]];
      const isCallee = functions[fn].kind === FunctionKind.javascript;
      if (isCallee) {
        const isStep = isAwaiting && ownerOf(functions[fn].file ?? '') === 'node';
        addTo(callees, isStep ? STEPS_IN_NODE : fn, totals[tree.end[node]] - totals[node]);
      }
      // An import is one piece of work, however many of the loader's functions take part.
      node = isCallee || isModuleFrame(functions[fn]) ? tree.end[node] : node + 1;
    }
  }
  return callees;
}

/** A site is a relay if most of its `hits` are in functions that it calls, and none of them has two thirds of those. */
export function isRelay(selection: Selection, site: number, hits: number): boolean {
  const weights = [...calleesOf(selection, site).values()];
  const all = weights.reduce((a, b) => a + b, 0);
  return all > hits / 2 && weights.every((weight) => weight < MAIN_CALLEE_SHARE * all);
}
