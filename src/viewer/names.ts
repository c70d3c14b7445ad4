// What things are called on the page. All text from the profiled program goes through `printable`.
import { pathWithin } from '../analysis/diff/matching';
import type { RowSubject } from '../analysis/shares/grouping';
import { WINDOWS_PATH } from '../base/paths';
import { printable } from '../base/printable';
import type { Category } from '../html/activity';
import { leafName } from '../phrases/kinds';
import { locationOf, type Paths } from '../phrases/sites';

const LONGEST_TEXT = 500;

export const CATEGORY_NAMES: Record<Category, string> = {
  program: 'Your code',
  package: 'Packages',
  node: 'Node',
  native: 'Native and V8',
  gc: 'Garbage collection',
  unknown: 'Unknown',
  filtered: 'Filtered out',
  idle: 'Idle',
};

/** Text from the profiled program, made safe to show and cut to a sensible length. */
export function shown(text: string): string {
  return printable(text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);
}

export function lastPart(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

export function threadName(
  { pid, threadId, host }: { pid: number; threadId: number; host?: string | null },
  withPid: boolean,
): string {
  const process = ` of ${pid}${host ? ` on ${shown(host)}` : ''}`;
  return `${threadId === 0 ? 'Main thread' : `Worker ${threadId}`}${withPid ? process : ''}`;
}

/** Given the process's main thread. */
export function processName({ pid, main }: { pid: number; main?: string | null }): string {
  return `${main ? shown(lastPart(main)) : 'Process'} (pid ${pid})`;
}

export class Names implements Paths {
  constructor(private readonly cwd: string | undefined) {}

  path(file: string): string {
    const relative = pathWithin(this.cwd, file);
    // `pathWithin` also merges slashes, which would spoil a URL. So a file outside the folder is left as it is.
    return relative === pathWithin(undefined, file) ? file : relative;
  }

  /** Makes the paths in a sentence relative to the working directory, as `path` does. */
  sentence(text: string): string {
    if (this.cwd === undefined || this.cwd.length <= 1) return printable(text);
    const folder = this.cwd + (WINDOWS_PATH.test(this.cwd) ? '\\' : '/');
    return printable(text.replaceAll(` ${folder}`, ' ').replaceAll(`(${folder}`, '('));
  }

  location(position: Pick<RowSubject, 'file' | 'line' | 'column'>): string {
    return shown(locationOf(position, this));
  }

  /** What a row or a box is about. */
  title(subject: RowSubject): string {
    const { kind, function: name } = subject;
    if (kind === 'omitted') return '(frames past the depth limit)';
    if (kind === 'unreadable') return '(unreadable frames)';
    if (kind !== 'javascript') return leafName({ kind, name: name ?? '', library: null });
    if (name === '' && subject.line === 1 && subject.column === 1) return '(top level)';
    if (name !== null) return shown(name) || '(anonymous)';
    if (subject.file !== null) return this.location(subject);
    return subject.package === 'node:' ? 'Node' : shown(subject.package ?? 'Your code');
  }
}
