// What is different about the numbers of a profile that another tool recorded.
import { countsBytes, weightAt } from '../../profile/metric';
import { type Clock, NONE, type ProfileData, type Stream } from '../../profile/model';
import { isImported, lacks } from '../../profile/unknowns';
import { blockInflation, BLOCKS, worstInflation } from '../../stats/blocks';
import type { HitNodes } from '../../stats/share';
import { isCounted, type Tally } from '../select/tally';
import type { CallTree } from './call-tree';

/** The parts of a Selection that exist before its intervals do. */
interface PartialSelection {
  readonly data: ProfileData;
  readonly streams: readonly Stream[];
  readonly clock: Clock;
  readonly tally: Tally;
  readonly tree: CallTree;
}

/** Cuts the samples, in order of time, into BLOCKS blocks of equal weight. Gives the tree's running totals for each. */
function totalsByBlock({ data, streams, clock, tally, tree }: PartialSelection): Float64Array[] {
  const nodeOfStack = new Int32Array(data.stacks.frame.length).fill(NONE);
  tally.stack.forEach((stack, row) => {
    if (stack !== NONE) nodeOfStack[stack] = tree.nodeOfRow[row];
  });
  const blocks = Array.from({ length: BLOCKS }, () => new Float64Array(tree.frame.length + 1));
  const size = tally.samples / BLOCKS;
  let [block, room] = [0, size];
  for (const stream of streams) {
    const { stack, weight } = stream.samples;
    const scale = weightAt(tally.rate, stream);
    for (let row = 0; row < stack.length; row++) {
      if (!isCounted(stream, row, clock)) continue;
      const node = stack[row] === NONE ? NONE : nodeOfStack[stack[row]];
      for (let left = scale * weight[row]; left > 0;) {
        const part = Math.min(left, room);
        if (node !== NONE) blocks[block][node + 1] += part;
        left -= part;
        room -= part;
        if (room <= 0) room = ++block < BLOCKS - 1 ? size : Infinity;
      }
    }
  }
  for (const totals of blocks)
    for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
  return blocks;
}

/**
 * Samples at a fixed period are not independent, so their intervals must be widened. The function that this returns
 * says by how much: the number of samples that are worth one independent sample, for a share with these `hits`. Without
 * `where`, or if the file does not keep the order of its samples, the worst order is assumed.
 */
export function inflationIn(selection: PartialSelection): (hits: number, where?: HitNodes) => number {
  const { streams, tally, tree } = selection;
  if (!streams.some(isImported)) return () => 1;
  if (lacks(streams, 'counts')) return () => Infinity;
  // Heap profilers sample at random bytes, as we do.
  if (countsBytes(streams)) return () => 1;
  const hasOrder = !lacks(streams, 'order');
  let blocks: Float64Array[] | undefined;
  return (hits, where) => {
    if (!where || !hasOrder) return worstInflation(hits, tally.samples);
    const found = where();
    const nodes = Array.from('ends' in found ? found.ends : found);
    const endOf = (node: number) => ('ends' in found ? node + 1 : tree.end[node]);
    const hitsByBlock = (blocks ??= totalsByBlock(selection)).map((totals) =>
      nodes.reduce((sum, node) => sum + totals[endOf(node)] - totals[node], 0),
    );
    return blockInflation(hitsByBlock, tally.samples);
  };
}

function intervalCaveat(streams: readonly Stream[]): string {
  if (lacks(streams, 'counts')) {
    return (
      'It holds weights but no sample counts, so nothing is known of how precise a share is, and every interval is 0 to 100%. ' +
      'Its "samples" are units of weight.'
    );
  }
  if (countsBytes(streams))
    return 'Its intervals allow for sampling, and not for what the other tool missed.';
  return lacks(streams, 'order')
    ? 'It does not keep the order of samples, so each interval is as wide as the worst order would make it. None is guaranteed.'
    : 'Intervals are widened by how much each share varies over the run. None is guaranteed.';
}

export function importCaveats({ data, streams, clock, tally, tree }: PartialSelection): string[] {
  const imported = streams.filter(isImported);
  if (imported.length === 0) return [];
  const formats = [...new Set(imported.map((stream) => stream.engine))].join(' and ');
  const hasNoSites = tally.samples > 0 && tree.frame.every((frame) => data.frames.site[frame] === NONE);
  return [
    `Approximate: ${countsBytes(streams) ? '' : 'fixed-period sampling, '}imported from a ${formats} file. ${intervalCaveat(streams)}`,
    hasNoSites && 'It names functions but no lines, so it has no call sites. See --by function.',
    clock === 'wall' &&
      imported.some((stream) => stream.clock === 'cpu') &&
      'A file that holds only CPU time is counted as busy time, so its time spent blocked is missing.',
    lacks(streams, 'rate') &&
      streams.some((stream) => !stream.unknown?.includes('rate')) &&
      'A file that gives no rate is merged with one that does, so their weights may not be comparable.',
  ].filter((message) => message !== false);
}
