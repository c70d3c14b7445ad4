import { type FunctionInfo, NONE, type ProfileData } from '../../profile/model';
import { isModuleFrame } from '../../profile/module-frames';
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

/** Assigns frames to the rows of a table or tree. A row's number is its "key", and indexes `subjects`. */
export interface Grouping {
  /** NONE for a frame that has no row. */
  readonly keyOfFrame: Int32Array;
  readonly subjects: readonly RowSubject[];
}

const KIND_NAMES = Object.keys(FunctionKind) as RowSubject['kind'][];

export function subjectOfFunction({ name, file, line, column, kind }: FunctionInfo): RowSubject {
  return { function: name, file, line, column, package: packageOf(file ?? ''), kind: KIND_NAMES[kind] };
}

/** By file and by package, loading a module counts as that module's own code. */
function countsAsJavaScript(fn: FunctionInfo, by: GroupBy): boolean {
  return fn.kind === FunctionKind.javascript || (isModuleFrame(fn) && (by === 'file' || by === 'package'));
}

export function subjectOf({ frames, functions, sites }: ProfileData, frame: number, by: GroupBy): RowSubject {
  const fn = functions[frames.function[frame]];
  const site = frames.site[frame] === NONE ? undefined : sites[frames.site[frame]];
  const file = by === 'function' ? fn.file : (site?.file ?? fn.file);
  const kind = countsAsJavaScript(fn, by) ? 'javascript' : KIND_NAMES[fn.kind];
  const subject = { function: fn.name, file, line: null, column: null, package: packageOf(file ?? ''), kind };
  if (kind !== 'javascript') return subject;
  switch (by) {
    case 'site':
      return { ...subject, line: site?.line ?? null, column: site?.column ?? null };
    case 'function':
      return subjectOfFunction(fn);
    case 'line':
      return { ...subject, function: null, line: site?.line ?? null };
    case 'file':
      return { ...subject, function: null };
    case 'package':
      return { ...subject, function: null, file: null };
  }
}

/** `rows` says which frames get a row: JavaScript outside Node's own code, all JavaScript, or every frame. */
export function groupFrames(
  data: ProfileData,
  by: GroupBy,
  rows: 'outsideNode' | 'javascript' | 'all',
): Grouping {
  const keys = new Map<string, number>();
  const subjects: RowSubject[] = [];
  const keyOfFrame = data.frames.function.map((fn, frame) => {
    const { file } = data.functions[fn];
    if (rows !== 'all' && !countsAsJavaScript(data.functions[fn], by)) return NONE;
    if (rows === 'outsideNode' && ownerOf(file ?? '') === 'node') return NONE;
    const subject = subjectOf(data, frame, by);
    const text = JSON.stringify(Object.values(subject));
    let key = keys.get(text);
    if (key === undefined) keys.set(text, (key = subjects.push(subject) - 1));
    return key;
  });
  return { keyOfFrame, subjects };
}

/**
 * Rows for tables and trees. Node's own frames start every stack, so they are left out unless `nodeFrames` is set. By
 * package they stay, since they take only one row.
 */
export function groupJavaScript(data: ProfileData, by: GroupBy, nodeFrames = false): Grouping {
  return groupFrames(data, by, nodeFrames || by === 'package' ? 'javascript' : 'outsideNode');
}
