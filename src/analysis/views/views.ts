// The table of `--by`: self and total shares of each site, function, line, file or package.
import { firstRows } from '../../base/cut-lists';
import { ProfilerError } from '../../base/errors';
import { NONE } from '../../profile/model';
import { isPoolFrame } from '../../profile/pool';
import { FunctionKind } from '../../profile/records';
import { isModuleLoader, ownerOf } from '../select/code-owner';
import {
  type GroupBy,
  type Grouping,
  groupJavaScript,
  type RowSubject,
  subjectOfFunction,
} from '../shares/grouping';
import { Occurrences } from '../shares/occurrences';
import type { Selection } from '../shares/selection';
import { indexesByKey, measurer, type Share, unplacedByKey } from '../shares/share';
import { CallCounts, type CallFigures } from './counts';

/** One way of reaching a row. A row's contexts add up to it. */
export interface Context {
  /** The calls that led there, nearest first. */
  parents: RowSubject[];
  total: Share;
  self: Share;
}

/** A row has the keys of CallFigures only in the view by function, and only if the profile has counts. */
export interface ViewRow extends RowSubject, Partial<CallFigures> {
  /** Samples with it anywhere on the stack. */
  total: Share;
  /** Samples in which it is the innermost JavaScript. */
  self: Share;
  /** Self over total. Null for a function that was counted and never sampled. */
  inFunction: number | null;
  /** Only with `parents`. Most hits first. */
  contexts?: Context[];
}

export const SORTS = ['self', 'total', 'calls', 'self-per-call', 'total-per-call'] as const;
export type Sort = (typeof SORTS)[number];

export interface ViewOptions {
  /** By default, 'function'. */
  readonly by?: GroupBy;
  /** By default, 'total' for sites and with `parents`, and otherwise 'self'. */
  readonly sort?: Sort;
  /** Splits each row by up to this many calls above it. */
  readonly parents?: number;
  readonly top?: number;
  /** Whether Node's own frames get rows. Otherwise their time is their callers' self time. */
  readonly nodeFrames?: boolean;
}

/**
 * The key of each node's innermost JavaScript frame. With `passesNode`, what Node does to load a module keeps the key
 * of that module or of its importer, and the pool's work keeps the key of the code that asked Node for it.
 */
function innermostKeys({ data, tree }: Selection, { keyOfFrame }: Grouping, passesNode: boolean): Int32Array {
  const isGap = Uint8Array.from(data.frames.function, (fn) =>
    Number(data.functions[fn].kind >= FunctionKind.omitted),
  );
  const keys = new Int32Array(tree.frame.length);
  const files = passesNode
    ? Array.from(data.frames.function, (fn) => data.functions[fn].file ?? 'node:')
    : [];
  const isInNode = files.map((file) => ownerOf(file) === 'node');
  const isLoader = files.map(isModuleLoader);
  const isLoading = new Uint8Array(passesNode ? keys.length : 0);
  const isPool = Uint8Array.from(data.frames.function, (fn) =>
    Number(passesNode && isPoolFrame(data.functions[fn])),
  );
  for (let node = 0; node < keys.length; node++) {
    const [frame, parent] = [tree.frame[node], tree.parent[node]];
    if (passesNode && isInNode[frame] && parent !== NONE)
      isLoading[node] = isLoading[parent] || Number(isLoader[frame]);
    const hasOwnKey = keyOfFrame[frame] !== NONE && !(passesNode && isLoading[node]);
    keys[node] = hasOwnKey || isGap[frame] || parent === NONE ? keyOfFrame[frame] : keys[parent];
    if (!isPool[frame]) continue;
    let caller = parent;
    while (caller !== NONE && isInNode[tree.frame[caller]]) caller = tree.parent[caller];
    if (caller !== NONE) keys[node] = keys[caller];
  }
  return keys;
}

/** Splits a row by the calls above its outermost occurrence, so that recursion adds no contexts. */
function contextFinder(
  selection: Selection,
  { occurrences, innermost }: RowHits,
  { keyOfFrame, subjects }: Grouping,
  depth: number,
) {
  const { tree, totals } = selection;
  const measure = measurer(selection, true);
  return (key: number): Context[] => {
    const contexts = new Map<string, { parents: number[]; total: number; self: number; tops: number[] }>();
    for (const top of occurrences.nodesOf(key)) {
      const parents: number[] = [];
      for (let node = tree.parent[top]; node !== NONE && parents.length < depth; node = tree.parent[node]) {
        if (keyOfFrame[tree.frame[node]] !== NONE) parents.push(keyOfFrame[tree.frame[node]]);
      }
      const context = contexts.get(parents.join()) ?? { parents, total: 0, self: 0, tops: [] };
      contexts.set(parents.join(), context);
      context.tops.push(top);
      context.total += totals[tree.end[top]] - totals[top];
      for (let node = top; node < tree.end[top]; node++) {
        if (innermost[node] === key) context.self += totals[node + 1] - totals[node];
      }
    }
    const endsUnder = (top: number) =>
      Array.from({ length: tree.end[top] - top }, (_, at) => top + at).filter(
        (node) => innermost[node] === key,
      );
    return [...contexts.values()]
      .sort((a, b) => b.total - a.total)
      .map(({ parents, total, self, tops }) => ({
        parents: parents.map((parent) => ({ ...subjects[parent] })),
        total: measure(total, () => tops),
        self: measure(self, () => ({ ends: tops.flatMap(endsUnder) })),
      }));
  };
}

export function sortOf({ by, sort, parents }: ViewOptions): Sort {
  return sort ?? (by === 'site' || parents ? 'total' : 'self');
}

/** The hits of each row of a grouping. */
export class RowHits {
  readonly grouping: Grouping;
  readonly occurrences: Occurrences;
  readonly innermost: Int32Array;
  readonly self: Float64Array;
  readonly total: Float64Array;
  /** For each row, one of its functions. When rows are functions, it is the only one. */
  readonly functionOf: number[] = [];

  constructor(selection: Selection, by: GroupBy, nodeFrames?: boolean) {
    const { data, tree, totals } = selection;
    const grouping = (this.grouping = groupJavaScript(data, by, nodeFrames));
    const innermost = (this.innermost = innermostKeys(selection, grouping, by === 'package' && !nodeFrames));
    this.occurrences = new Occurrences(tree, grouping.keyOfFrame, grouping.subjects.length);
    this.total = this.occurrences.hits(totals);
    const self = (this.self = new Float64Array(this.total.length));
    for (let node = 0; node < innermost.length; node++) {
      if (innermost[node] !== NONE) self[innermost[node]] += totals[node + 1] - totals[node];
    }
    grouping.keyOfFrame.forEach((key, frame) => {
      if (key !== NONE) this.functionOf[key] = data.frames.function[frame];
    });
  }
}

/** A row before it is sorted and given its intervals. */
interface DraftRow {
  readonly subject: RowSubject;
  readonly fn: number;
  /** NONE for a function that was called and never sampled. */
  readonly key: number;
  readonly self: number;
  readonly total: number;
}

function draftRowsOf({ data }: Selection, rows: RowHits, counts: CallCounts | undefined): DraftRow[] {
  const { grouping, functionOf, self, total } = rows;
  const drafts = grouping.subjects
    .map((subject, key) => ({ subject, fn: functionOf[key], key, self: self[key], total: total[key] }))
    .filter((draft) => draft.total > 0);
  if (!counts) return drafts;
  const sampled = new Set(drafts.map(({ fn }) => fn));
  // A function that `--hide` took out still has frames, but they are on no stack. It gets no row, which would say that
  // it took no time.
  const hidden = new Set(data.frames.function);
  for (const frame of data.stacks.frame) hidden.delete(data.frames.function[frame]);
  data.functions.forEach((info, fn) => {
    if (counts.callsOf(fn) > 0 && !sampled.has(fn) && !hidden.has(fn))
      drafts.push({ subject: subjectOfFunction(info), fn, key: NONE, self: 0, total: 0 });
  });
  return drafts;
}

/** Largest first, and what is unknown last. */
function orderOf(sort: Sort, counts: CallCounts | undefined): (a: DraftRow, b: DraftRow) => number {
  const valueOf = ({ fn, self, total }: DraftRow, what: Sort): number => {
    if (what === 'self' || what === 'total') return what === 'self' ? self : total;
    const value =
      what === 'calls' ? counts?.callsOf(fn) : counts?.msPerCall(fn, what === 'self-per-call' ? self : total);
    return value !== undefined && value >= 0 ? value : -1;
  };
  const lead = (a: DraftRow, b: DraftRow, what: Sort) => valueOf(b, what) - valueOf(a, what);
  return (a, b) => lead(a, b, sort) || b.total - a.total || b.self - a.self || lead(a, b, 'calls');
}

/** Self and total shares of each site, function, line, file or package. */
export function viewOf(
  selection: Selection,
  options: ViewOptions,
  keeps: (subject: RowSubject) => boolean = () => true,
): ViewRow[] {
  const { by = 'function', parents, top, nodeFrames } = options;
  const sort = sortOf(options);
  const counts = by === 'function' ? CallCounts.of(selection) : undefined;
  if (!counts && sort !== 'self' && sort !== 'total') {
    const why = selection.memoryMetric
      ? 'counts are not given beside bytes'
      : by === 'function'
        ? 'this profile has no counts. Record it with `profiler run --counts`'
        : 'only the view by function has counts';
    throw new ProfilerError('ERR_PROFILER_INVALID_OPTION', `Cannot sort by ${sort}: ${why}.`);
  }
  const rows = new RowHits(selection, by, nodeFrames);
  const measure = measurer(selection, by === 'site' || by === 'line');
  const unplaced = unplacedByKey(selection, rows.grouping.keyOfFrame, rows.total.length);
  const endsOf = indexesByKey(rows.innermost);
  const contextsOf = parents
    ? contextFinder(selection, rows, groupJavaScript(selection.data, 'site', nodeFrames), parents)
    : undefined;
  const drafts = draftRowsOf(selection, rows, counts)
    .filter(({ subject }) => keeps(subject))
    .sort(orderOf(sort, counts));
  return firstRows(drafts, top, ({ subject, fn, key, self, total }) => ({
    ...subject,
    total: measure(total, key === NONE ? undefined : () => rows.occurrences.nodesOf(key), unplaced[key]),
    self: measure(self, key === NONE ? undefined : () => ({ ends: endsOf(key) }), unplaced[key]),
    inFunction: total > 0 ? self / total : null,
    ...counts?.figuresOf(fn, self, total),
    ...(contextsOf && { contexts: key === NONE ? [] : contextsOf(key) }),
  }));
}
