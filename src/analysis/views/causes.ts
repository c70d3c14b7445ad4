// The view `--by cause`: why V8 is slow, summed over all the sites at which it is.
import { firstRows } from '../../base/cut-lists';
import { optionError } from '../../base/options';
import { addTo } from '../../base/sums';
import { Cause, type CauseName } from '../../profile/causes';
import { NONE } from '../../profile/model';
import { ownerOf } from '../select/code-owner';
import { CauseHits } from '../shares/cause-hits';
import { type RowSubject, subjectOf } from '../shares/grouping';
import type { Selection } from '../shares/selection';
import { measurer, type Share } from '../shares/share';
import { CAUSE_WORDING, type CauseWording } from './cause-wording';

/** One reason for which V8 is slow. Of its texts, only `cause` is stable. */
export interface CauseRow extends CauseWording {
  cause: CauseName;
  total: Share;
  /** How many sites its samples are at. For a cause that is about a whole function, that is one site. */
  siteCount: number;
  /** The largest of them. */
  sites: (RowSubject & { total: Share })[];
}

export interface CauseOptions {
  /** How many sites to give for each cause. By default, 5. */
  readonly top?: number;
  /** Whether causes in Node's own code count, at their own sites. */
  readonly nodeFrames?: boolean;
}

type FrameHits = [frame: number, hits: number];

const DEFAULT_SITES = 5;
const OF_WHOLE_FUNCTIONS: readonly CauseName[] = ['never-optimized', 'deoptimized-often'];
/** In Node's own code, only these are the caller's to avoid, as when it stats a file that is missing. */
const UP_TO_CALLERS: readonly CauseName[] = ['stack-traces', 'throwing'];
const CAUSE_NAMES = Object.keys(Cause) as CauseName[];

/** The frame that a cause at this node is charged to, which may be unplaced. NONE if the user could not cure it. */
function frameToCharge(
  { data, tree }: Selection,
  node: number,
  cause: CauseName,
  nodeFrames: boolean,
): number {
  for (let at = node; at !== NONE; at = tree.parent[at]) {
    const { file } = data.functions[data.frames.function[tree.frame[at]]];
    if (file === null) continue;
    if (nodeFrames || ownerOf(file) !== 'node') return tree.frame[at];
    if (!UP_TO_CALLERS.includes(cause)) break;
  }
  return NONE;
}

/** Most hits first. Several frames can have one site or function, and the first of them stands for all. */
function byPlace(places: Int32Array, hitsOfFrames: readonly FrameHits[]): FrameHits[] {
  const frameOfPlace = new Map<number, number>();
  const sums = new Map<number, number>();
  for (const [frame, hits] of hitsOfFrames) {
    if (places[frame] !== NONE && !frameOfPlace.has(places[frame])) frameOfPlace.set(places[frame], frame);
    addTo(sums, frameOfPlace.get(places[frame]) ?? frame, hits);
  }
  return [...sums].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

/** Largest first. With `site`, only the samples that hold it count. Throws if the selection counts bytes. */
export function causeRowsOf(
  selection: Selection,
  { top = DEFAULT_SITES, nodeFrames = false }: CauseOptions,
  site?: number,
): CauseRow[] {
  if (selection.memoryMetric)
    throw optionError('Only time has a cause, and bytes have none. Choose the metric "time".');
  const counts = CauseHits.of(selection);
  if (counts.byCause.size === 0) return [];
  const measure = measurer(selection, false);
  const share = (hits: number) => measure(Math.min(hits, selection.tally.samples));
  const isBelow = site === undefined ? undefined : counts.nodesBelow(site);
  return CAUSE_NAMES.flatMap((cause): CauseRow[] => {
    const charged = [...(counts.byCause.get(Cause[cause]) ?? [])]
      .filter(([node]) => isBelow?.[node] !== 0)
      .map(([node, hits]): FrameHits => [frameToCharge(selection, node, cause, nodeFrames), hits])
      .filter(([frame]) => frame !== NONE);
    if (charged.length === 0) return [];
    const by = OF_WHOLE_FUNCTIONS.includes(cause) ? 'function' : 'site';
    const sites = byPlace(selection.data.frames[by], charged);
    return [
      {
        cause,
        ...CAUSE_WORDING[cause],
        total: share(sites.reduce((sum, [, hits]) => sum + hits, 0)),
        siteCount: sites.length,
        sites: firstRows(sites, top, ([frame, hits]) => ({
          ...subjectOf(selection.data, frame, by),
          total: share(hits),
        })),
      },
    ];
  }).sort((a, b) => b.total.hits - a.total.hits);
}
