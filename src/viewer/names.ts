// What things are called on the page. All text from the profiled program goes through `printable`.
import { pathWithin } from '../analysis/diff/matching';
import type { RowSubject } from '../analysis/shares/grouping';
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
  idle: 'Idle',
};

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

export class Names implements Paths {
  constructor(private readonly cwd: string | undefined) {}

  path(file: string): string {
    const near = pathWithin(this.cwd, file);
    // That also merges slashes, which would spoil a URL.
    return near === pathWithin(undefined, file) ? file : near;
  }

  /** A sentence of the analysis, with the paths in it made as short as the others. */
  sentence(text: string): string {
    const isFolder = this.cwd !== undefined && this.cwd.length > 1;
    return printable(
      isFolder ? text.replaceAll(` ${this.cwd}/`, ' ').replaceAll(`(${this.cwd}/`, '(') : text,
    );
  }

  location(place: Pick<RowSubject, 'file' | 'line' | 'column'>): string {
    return shown(locationOf(place, this));
  }

  /** What a row or a box is about. */
  title(label: RowSubject): string {
    const { kind, function: name } = label;
    if (kind === 'omitted') return '(frames past the depth limit)';
    if (kind === 'unreadable') return '(unreadable frames)';
    if (kind !== 'javascript') return leafName({ kind, name: name ?? '', library: null });
    if (name === '' && label.line === 1 && label.column === 1) return '(top level)';
    if (name !== null) return shown(name) || '(anonymous)';
    if (label.file !== null) return this.location(label);
    return label.package === 'node:' ? 'Node' : shown(label.package ?? 'Your code');
  }
}
