import { addTo } from '../../base/sums';
import { type Inference, NONE } from '../../profile/model';
import { FunctionKind, Precision } from '../../profile/records';
import { byKind, byState, type HitsByKind, type HitsByState, mapValues } from './breakdown';
import { type Bytes, hidesInlinedBytes } from './bytes';
import { gainIn, type Speedup, speedupIn } from './gain';
import { type Leaf, leavesBySite } from './leaves';
import { Occurrences } from './occurrences';
import { isRelay } from './relays';
import { SampleSet } from './sample-set';
import type { Selection } from './selection';
import { StackFlag } from './stack-facts';

/** A source position at which a frame stood, and the share of busy time that it was on the stack. */
export interface CallSite extends Partial<Bytes> {
  /** A path for a file, and otherwise the script's name. */
  file: string;
  /** 1-based, as in `Error.stack`. */
  line: number;
  /** 1-based. Null where a fallback engine knew only the line. */
  column: number | null;
  /** The function that contains the site. Empty for an anonymous one and for a file's top level. */
  function: string;
  /** The call's source text, if the profile holds it. */
  readonly text: string | null;
  /** Samples with the site on the stack, once each even under recursion. */
  hits: number;
  /** Samples in which it was the innermost JavaScript frame. */
  selfHits: number;
  /** `hits` over the profile's busy samples. */
  fraction: number;
  /** The 95% confidence interval of `fraction`. */
  interval: [low: number, high: number];
  /** By what factor the time would shrink without the site. Null stands for no limit. Always null for bytes. */
  speedup: number | null;
  speedupInterval: [low: number, high: number | null];
  /** Whether, in any sample, it was suspended at an `await` while the work below it ran. */
  awaiting: boolean;
  /** The least precise way in which its position was found. */
  precision: 'exact' | 'inferred' | 'approximate';
  /** Only where V8's own profiler did not record the call, and the source leaves just this position for it. */
  inferred?: true;
  /** Only where it did not, and the source leaves several calls. The site then stands for them all. */
  candidates?: Inference['candidates'];
  kinds: HitsByKind;
  states: HitsByState;
  /** What it ran that is not JavaScript, directly or through Node's own frames. Most hits first. */
  leaves: Leaf[];
}

const PRECISION_NAMES = Object.keys(Precision) as CallSite['precision'][];

/** Where JavaScript frames with no position occur, keyed by their function. */
export function unpositionedFrames({ data, tree }: Selection): Occurrences {
  const keys = data.frames.function.map((fn, frame) =>
    data.frames.site[frame] === NONE && data.functions[fn].kind === FunctionKind.javascript ? fn : NONE,
  );
  return new Occurrences(tree, keys, data.functions.length);
}

/** Each site's hits in the tally's rows at which `column` holds `value`. */
function hitsWhere(
  { data, tree, sites }: Selection,
  column: Uint8Array,
  value: number,
  scratch?: Float64Array,
): Float64Array {
  return column.includes(value)
    ? sites.hits(tree.runningTotals(column, value, scratch))
    : new Float64Array(data.sites.length);
}

/** For each site, the hits of the sites that have it among their candidates. */
function hitsAsCandidate({ data: { sites } }: Selection, hits: Float64Array): Float64Array {
  const keyOf = ({ file, line, column }: Inference['candidates'][number]) => `${line}:${column}:${file}`;
  const byPosition = new Map<string, number>();
  sites.forEach(({ inference }, site) => {
    for (const candidate of inference?.candidates ?? []) addTo(byPosition, keyOf(candidate), hits[site]);
  });
  return hits.map((_, site) => (byPosition.size > 0 ? (byPosition.get(keyOf(sites[site])) ?? 0) : 0));
}

/**
 * For each site, the most samples that may have held it unseen. Those are the samples in which its function had no
 * position, or in which frames could not be read, or in which it was one of several candidates.
 */
function possibleHits(selection: Selection, hits: Float64Array): Float64Array {
  const { data, tree, totals, tally } = selection;
  const hidesAny = StackFlag.unreadable | (hidesInlinedBytes(selection.streams) ? StackFlag.unpositioned : 0);
  const unreadable = selection.weightFlagged(hidesAny);
  const isUnreadable =
    unreadable > 0 ? selection.rowFlags.map((flags) => Number((flags & hidesAny) !== 0)) : new Uint8Array(0);
  const seenInUnreadable = hitsWhere(selection, isUnreadable, 1);
  const unpositioned = unpositionedFrames(selection).hits(totals);
  const inFunction =
    !(hidesAny & StackFlag.unpositioned) && unpositioned.some((weight) => weight > 0)
      ? new Occurrences(tree, data.frames.function, data.functions.length).hits(totals)
      : undefined;
  const asCandidate = hitsAsCandidate(selection, hits);
  return hits.map((seen, site) => {
    const fn = data.sites[site].function;
    const inOwnFunction = inFunction ? Math.min(unpositioned[fn], inFunction[fn] - seen) : 0;
    return Math.min(
      inOwnFunction + asCandidate[site] + unreadable - seenInUnreadable[site],
      tally.samples - seen,
    );
  });
}

function selfHitsOf({ data, facts: { selfSite }, totals, ends }: Selection): Float64Array {
  const hits = new Float64Array(data.sites.length);
  for (let end = 0; end < ends.length; end++) {
    const node = ends[end];
    if (selfSite[node] !== NONE) hits[selfSite[node]] += totals[node + 1] - totals[node];
  }
  return hits;
}

/** 1 for each frame that is on a stack of the selection. */
function framesIn({ data, tree: { frame } }: Selection): Uint8Array {
  const isReached = new Uint8Array(data.frames.site.length);
  for (let node = 0; node < frame.length; node++) isReached[frame[node]] = 1;
  return isReached;
}

/** The counts of every site, in columns. Intervals and text are worked out only for the sites asked about. */
export class SiteTable {
  readonly hits: Float64Array;
  /** The sites that have hits, most first. */
  readonly ranking: readonly number[];
  /** Samples that may have held each site unseen. */
  readonly possibleHits: Float64Array;
  readonly #selfHits: Float64Array;
  readonly #precision: Uint8Array;
  readonly #awaiting: Uint8Array;
  readonly #kinds: Record<keyof HitsByKind, Float64Array>;
  readonly #states: Record<keyof HitsByState, Float64Array>;
  readonly #leaves: Map<number, Leaf[]>;
  readonly #isRelay = new Map<number, boolean>();

  /** Speedups come from `charged`: the same samples, with those in collections on the calls that they are owed to. */
  constructor(
    readonly selection: Selection,
    private readonly charged = selection,
  ) {
    const { data, totals, tally } = selection;
    const hits = (this.hits = selection.siteHits.hits);
    this.possibleHits = possibleHits(selection, hits);
    this.#leaves = leavesBySite(selection);
    // Kind 0 (JavaScript) and state 0 (user) are the commonest. To save a pass over the tree, each starts as all the
    // hits, and the other kinds or states are subtracted. That loses nothing, as sums of weights are exact.
    const scratch = new Float64Array(totals.length);
    const hitsOrAll = (column: Uint8Array, value: number) =>
      value === 0 ? hits.slice() : hitsWhere(selection, column, value, scratch);
    this.#kinds = byKind(tally, hitsOrAll);
    this.#states = byState(tally, hitsOrAll);
    for (const [first, ...others] of [this.#kinds, this.#states].map(Object.values<Float64Array>)) {
      for (const other of others) for (let site = 0; site < first.length; site++) first[site] -= other[site];
    }

    this.#selfHits = selfHitsOf(selection);
    this.#precision = new Uint8Array(hits.length);
    this.#awaiting = new Uint8Array(hits.length);
    framesIn(selection).forEach((isReached, frame) => {
      const site = data.frames.site[frame];
      if (!isReached || site === NONE) return;
      this.#precision[site] = Math.max(this.#precision[site], data.frames.precision[frame]);
      this.#awaiting[site] |= data.frames.awaiting[frame];
    });

    const byPosition = (a: number, b: number): number => {
      const [x, y] = [data.sites[a], data.sites[b]];
      if (x.file !== y.file) return x.file < y.file ? -1 : 1;
      return x.line - y.line || (x.column ?? 0) - (y.column ?? 0);
    };
    this.ranking = [...hits.keys()]
      .filter((site) => hits[site] > 0)
      .sort((a, b) => hits[b] - hits[a] || byPosition(a, b));
  }

  /** The speedup from removing these sites, if moving the samples in collections changes it. */
  chargedSpeedup(sites: readonly number[], possibleHits: number): Speedup | undefined {
    if (this.charged === this.selection) return undefined;
    const covered = new SampleSet(this.charged);
    for (const site of sites) covered.add(site);
    return speedupIn(this.charged, covered.hits, possibleHits, () => covered.tops);
  }

  /** Whether a site calls many functions, as `callback(item)` does, so that its total sums unrelated work. */
  isRelay(site: number): boolean {
    let answer = this.#isRelay.get(site);
    if (answer === undefined)
      this.#isRelay.set(site, (answer = isRelay(this.selection, site, this.hits[site])));
    return answer;
  }

  /**
   * The result's `text` is looked up only when it is read, since that parses the script. `findText` wraps the lookup.
   */
  describe(site: number, findText = (find: () => string | null) => find()): CallSite {
    const { data, sites } = this.selection;
    const { file, line, column, function: fn, text, inference } = data.sites[site];
    const { hits, ...gain } = gainIn(this.selection, this.hits[site], this.possibleHits[site], () =>
      sites.nodesOf(site),
    );
    return {
      file,
      line,
      column,
      function: data.functions[fn].name,
      get text() {
        return findText(text);
      },
      hits,
      selfHits: this.#selfHits[site],
      ...gain,
      ...this.chargedSpeedup([site], this.possibleHits[site]),
      awaiting: this.#awaiting[site] === 1,
      precision: PRECISION_NAMES[this.#precision[site]],
      ...(inference?.isInferred && { inferred: true }),
      ...(inference?.candidates.length && { candidates: inference.candidates.map((one) => ({ ...one })) }),
      kinds: mapValues(this.#kinds, (column) => column[site]),
      states: mapValues(this.#states, (column) => column[site]),
      leaves: (this.#leaves.get(site) ?? []).map((leaf) => ({ ...leaf })),
    };
  }
}
