// The `hint:` lines of a finding: what call counts suggest doing about it.
import { percent, plural } from '../../base/numbers';
import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import { ownerOf } from '../select/code-owner';
import type { Selection } from '../shares/selection';
import { perCallPhrase } from '../views/count-wording';
import { CallCounts, type TimePerCall } from '../views/counts';
import { RowHits } from '../views/views';

export interface Advice {
  code: 'small-callee' | 'body' | 'worker' | 'callees';
  /** The function that it is about, and where that starts. */
  function: string;
  file: string | null;
  line: number | null;
  column: number | null;
  message: string;
}

interface FunctionFigures {
  readonly name: string;
  readonly calls: number;
  readonly inFunction: number;
  readonly share: number;
  readonly selfPerCall: TimePerCall;
  readonly totalPerCall: TimePerCall;
  readonly isDistorted: boolean;
}

/** With fewer, the split between a function and its callees is too uncertain to advise on. */
const FEWEST_HITS = 30;
const MANY_CALLS = 100;
/** A function's time is mostly its own from this ratio of self to total. */
const HIGH_SELF_RATIO = 0.75;
/** Its time is mostly in its callees up to this ratio. */
const LOW_SELF_RATIO = 0.25;
/** In a call this short, the overhead of calling is a notable part of the cost. */
const SMALL_CALL_MS = 50e-6;
/** A call must take this long to be worth a message to a worker and back. */
const LEAST_WORKER_CALL_MS = 0.5;
/** A function must have this share of all samples to be worth moving to a worker. */
const LEAST_WORKER_SHARE = 0.2;
const MOST_CALLERS = 8;

const callsOf = ({ name, calls }: FunctionFigures) => `${name} has ${plural(calls, 'call')}`;

/** Each rule gives its message if it applies. A function gets the advice of the first rule that does. */
const RULES: Record<Advice['code'], (figures: FunctionFigures) => string | false> = {
  'small-callee': (one) =>
    !one.isDistorted &&
    one.totalPerCall.interval[1] <= SMALL_CALL_MS &&
    `${callsOf(one)} of only ${perCallPhrase(one.totalPerCall)}. Call it less: hoist it out of its loop, or inline it.`,
  body: (one) =>
    one.calls >= MANY_CALLS &&
    one.inFunction >= HIGH_SELF_RATIO &&
    `${callsOf(one)}, and ${percent(one.inFunction)} of its time is its own, ` +
      `${perCallPhrase(one.selfPerCall)} a call. Optimize its body.`,
  worker: (one) =>
    one.calls >= MANY_CALLS &&
    one.inFunction <= LOW_SELF_RATIO &&
    one.share >= LEAST_WORKER_SHARE &&
    one.totalPerCall.interval[0] >= LEAST_WORKER_CALL_MS &&
    `${callsOf(one)} of ${perCallPhrase(one.totalPerCall)}, mostly in its callees. They could run on worker ` +
      'threads, if they share no state and their arguments and results are cheap to copy.',
  callees: (one) =>
    one.inFunction <= LOW_SELF_RATIO &&
    `${callsOf(one)}, and only ${percent(one.inFunction)} of its time is its own. Look at what it calls.`,
};

/** The key with the most weight, if it has over half of `whole`. */
function majority(weights: Map<number, number>, whole: number): number {
  return [...weights].find(([, weight]) => weight > whole / 2)?.[0] ?? NONE;
}

/** Advises on each function once, so ask for the findings in order. */
export class Adviser {
  readonly #rows: RowHits;
  readonly #advised = new Set<number>();

  /** Undefined for a profile with no counts. */
  static of(selection: Selection): Adviser | undefined {
    const counts = CallCounts.of(selection);
    return counts && new Adviser(selection, counts);
  }

  private constructor(
    private readonly selection: Selection,
    private readonly counts: CallCounts,
  ) {
    this.#rows = new RowHits(selection, 'function');
  }

  /** Advice on the function that does the site's work, and on the nearest caller that could move to a worker. */
  on(site: number): Advice[] {
    const { callee, callers } = this.#around(site);
    const advice: Advice[] = [];
    const add = (key: number, ...codes: Advice['code'][]) => {
      const one = this.#advise(key, codes);
      if (one) advice.push(one);
    };
    if (callee === NONE) add(callers[0], 'small-callee', 'body');
    else add(callee, 'small-callee', 'body', 'worker', 'callees');
    for (const key of callers) if (!advice.some(({ code }) => code === 'worker')) add(key, 'worker');
    if (callee !== NONE && advice.length === 0) add(callers[0], 'callees');
    return advice;
  }

  /**
   * The function that gets most of the site's time, and the commonest function at each level from the site upward. Each
   * is a key of `#rows`, or NONE where no function has over half.
   */
  #around(site: number): { callee: number; callers: number[] } {
    const { tree, totals, sites } = this.selection;
    const keyAt = (node: number) => this.#rows.grouping.keyOfFrame[tree.frame[node]];
    const weightOf = (node: number) => totals[tree.end[node]] - totals[node];
    const callees = new Map<number, number>();
    const levels = Array.from({ length: MOST_CALLERS }, () => new Map<number, number>());
    let whole = 0;
    for (const top of sites.nodesOf(site)) {
      whole += weightOf(top);
      for (
        let node = top + 1;
        node < tree.end[top];
        node = keyAt(node) === NONE ? node + 1 : tree.end[node]
      ) {
        if (keyAt(node) !== NONE) addTo(callees, keyAt(node), weightOf(node));
      }
      for (let node = top, level = 0; node !== NONE && level < MOST_CALLERS; node = tree.parent[node]) {
        if (keyAt(node) !== NONE) addTo(levels[level++], keyAt(node), weightOf(top));
      }
    }
    return { callee: majority(callees, whole), callers: levels.map((level) => majority(level, whole)) };
  }

  #advise(key: number, codes: readonly Advice['code'][]): Advice | undefined {
    const { self, total, functionOf, grouping } = this.#rows;
    if (key === NONE || this.#advised.has(key) || total[key] < FEWEST_HITS) return undefined;
    const { function: name, file, line, column } = grouping.subjects[key];
    const { calls, selfPerCall, totalPerCall } = this.counts.figuresOf(
      functionOf[key],
      self[key],
      total[key],
    );
    if (calls === null || !selfPerCall || !totalPerCall || ownerOf(file ?? '') !== 'program')
      return undefined;
    // A file's top level is not a function that anyone calls.
    if (name === '' && line === 1 && column === 1) return undefined;
    const figures = {
      ...{
        name: name || `The function at ${(file ?? '').replace(/^.*[\\/]/s, '')}:${line}:${column}`,
        calls,
        selfPerCall,
        totalPerCall,
      },
      inFunction: self[key] / total[key],
      share: total[key] / this.selection.tally.samples,
      isDistorted: this.selection.streams.some((stream) => stream.counting),
    };
    for (const code of codes) {
      const message = RULES[code](figures);
      if (!message) continue;
      this.#advised.add(key);
      return { code, function: name ?? '', file, line, column, message };
    }
    return undefined;
  }
}
