import { type FunctionInfo, NONE, type ProfileData } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { ownerOf, packageOf } from '../select/code-owner';

export const GROUPINGS = ['site', 'function', 'line', 'file', 'package'] as const;
export type GroupBy = (typeof GROUPINGS)[number];

/** What a row is about. Keys that are finer than its grouping are null. */
export interface RowSubject {
  function: string | null;
  file: string | null;
  /** Of the site or line, or where the function starts. */
  line: number | null;
  column: number | null;
  /** `node:` for Node's own code. Null for the program's, and for what is not JavaScript. */
  package: string | null;
  kind: keyof typeof FunctionKind;
}

/** Sorts frames into rows. */
export interface Grouping {
  /** NONE for a frame that has no row. */
  readonly keyOfFrame: Int32Array;
  readonly subjects: readonly RowSubject[];
}

const KIND_NAMES = Object.keys(FunctionKind) as RowSubject['kind'][];

export function subjectOfFunction({ name, file, line, column, kind }: FunctionInfo): RowSubject {
  return { function: name, file, line, column, package: packageOf(file ?? ''), kind: KIND_NAMES[kind] };
}

export function subjectOf({ frames, functions, sites }: ProfileData, frame: number, by: GroupBy): RowSubject {
  const fn = functions[frames.function[frame]];
  const site = frames.site[frame] === NONE ? undefined : sites[frames.site[frame]];
  const file = by === 'function' ? fn.file : (site?.file ?? fn.file);
  const kind = KIND_NAMES[fn.kind];
  const label = { function: fn.name, file, line: null, column: null, package: packageOf(file ?? ''), kind };
  if (kind !== 'javascript') return label;
  switch (by) {
    case 'site':
      return { ...label, line: site?.line ?? null, column: site?.column ?? null };
    case 'function':
      return subjectOfFunction(fn);
    case 'line':
      return { ...label, function: null, line: site?.line ?? null };
    case 'file':
      return { ...label, function: null };
    case 'package':
      return { ...label, function: null, file: null };
  }
}

/** `rows` are for the JavaScript outside Node's own code, for all JavaScript, or for every frame. */
export function groupFrames(
  data: ProfileData,
  by: GroupBy,
  rows: 'outsideNode' | 'javascript' | 'all',
): Grouping {
  const keys = new Map<string, number>();
  const labels: RowSubject[] = [];
  const keyOfFrame = data.frames.function.map((fn, frame) => {
    const { kind, file } = data.functions[fn];
    if (rows !== 'all' && kind !== FunctionKind.javascript) return NONE;
    if (rows === 'outsideNode' && ownerOf(file ?? '') === 'node') return NONE;
    const label = subjectOf(data, frame, by);
    const text = JSON.stringify(Object.values(label));
    let key = keys.get(text);
    if (key === undefined) keys.set(text, (key = labels.push(label) - 1));
    return key;
  });
  return { keyOfFrame, subjects: labels };
}

/** Node's own frames start every stack, so tables and trees leave them out. As a package, Node takes one row. */
export function groupJavaScript(data: ProfileData, by: GroupBy, nodeFrames = false): Grouping {
  return groupFrames(data, by, nodeFrames || by === 'package' ? 'javascript' : 'outsideNode');
}
