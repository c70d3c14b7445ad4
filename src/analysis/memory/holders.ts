// Says who holds a leak: the path that most of its objects share.
import { portablePath } from '../../base/paths';
import { groupBy } from '../../base/sums';
import type { HolderStep } from '../../profile/memory';
import type { Life } from './lives';

type Path = readonly HolderStep[];

/** A step that is taken this often may be taken any number of times more. */
const MANY_TIMES = 3;
const PACKAGES = 'node_modules/';

const WORDS = {
  global: 'globalThis',
  element: 'element',
  key: 'key',
  value: 'value',
  member: 'member',
  weakMapValue: 'its value in a WeakMap',
  reaction: 'then',
  bound: 'bound value',
  omitted: '…',
};

function pathTo(last: HolderStep): Path {
  const path = [];
  for (let step: HolderStep | undefined = last; step; step = step.before) path.unshift(step);
  return path;
}

function largestGroup<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return [...groupBy(items, keyOf).values()].reduce((a, b) => (b.length > a.length ? b : a), []);
}

/** Equal for steps that differ only in what they lead to, or in how often they repeat. */
const referenceOf = ({ kind, name, file, run }: HolderStep) => [kind, name, file, run].join();

/**
 * Begins at the commonest holder, and goes on for as long as most paths do. The objects of one leak hang at several
 * depths, or all over a tree, and then no whole path is common.
 */
function sharedPath(all: readonly Path[]): Path {
  const shared: HolderStep[] = [];
  for (let [paths, at] = [all, 0]; ; at++) {
    const longer = paths.filter((path) => path.length > at);
    const most = largestGroup(longer, (path) => referenceOf(path[at]));
    if (most.length === 0 || (at > 0 && most.length <= paths.length / 2)) return shared;
    shared.push(largestGroup(most, (path) => `${path[at].times} ${path[at].type}`)[0][at]);
    paths = most;
  }
}

function shortFile(file: string, cwd: string | undefined): string {
  const whole = portablePath(undefined, file);
  const inPackage = whole.lastIndexOf(PACKAGES);
  return inPackage >= 0 ? whole.slice(inPackage) : portablePath(cwd, file);
}

function stepPhrase({ kind, name, file, type }: HolderStep, at: number, path: Path, cwd?: string): string {
  // The leak lists the types of its own objects, and those in brackets are V8's tables.
  const tellsMuch = at === 0 || kind === 'variable' || (at < path.length - 1 && type !== 'Object');
  const ofType = tellsMuch && type !== '' && !type.startsWith('(') ? ` (${type})` : '';
  const inFile = file === '' ? '' : ` in ${shortFile(file, cwd)}`;
  switch (kind) {
    case 'handle':
      return type === 'process' ? type : `a handle of Node or an addon${ofType}`;
    case 'local':
      return `a local variable${ofType} of ${name || 'a function'}${inFile}`;
    case 'variable':
    case 'property':
      return name + ofType + inFile;
    default:
      return WORDS[kind] + ofType;
  }
}

/** Node keeps timers in lists of its own, which say nothing to the reader. */
function fromTimer(path: Path): Path {
  const timer = path.findIndex(({ name }) => name === '_onTimeout' || name === '_timerArgs');
  if (timer < 0 || !(path[0].kind === 'handle' || path[0].file.startsWith('node:'))) return path;
  const name = path[timer].name === '_onTimeout' ? "a timer's callback" : "a timer's arguments";
  return [{ ...path[timer], name, type: '' }, ...path.slice(timer + 1)];
}

function pathPhrase(path: Path, cwd: string | undefined): string {
  const phrases = path.map((step, at) => stepPhrase(step, at, path, cwd));
  path.forEach(({ run, times }, at) => {
    if (run > 1) {
      const first = Math.max(0, at + 1 - run);
      phrases[first] = `(${phrases[first]}`;
      phrases[at] += ')';
    }
    if (run > 0) phrases[at] += ` × ${times >= MANY_TIMES ? 'many' : times}`;
  });
  return phrases.join(' › ');
}

/** Null if no path to any of the objects is known. */
export function holderOf(survivors: readonly Life[]): string | null {
  const paths = survivors.flatMap(({ part, row }) => {
    const last = part.allocations.holders?.get(row);
    return last ? [fromTimer(pathTo(last))] : [];
  });
  return paths.length > 0 ? pathPhrase(sharedPath(paths), survivors[0].part.cwd) : null;
}
