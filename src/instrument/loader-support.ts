// Decides how imported ES modules can be rewritten. Older Nodes can run loader hooks only on a thread of their own.
import { dirname } from 'node:path';

/** By major version: the first release whose hooks on the same thread can be mixed with a program's other hooks. */
const SAME_THREAD_HOOKS_FROM: Partial<Record<number, number[]>> = { 22: [22, 3], 24: [11, 1], 25: [1, 0] };
const PRELOAD = /(?:^|\s)(?:-r|--require)[=\s]+("(?:\\.|[^"\\])*"|\S+)/g;
/** This package's preload, from any copy of it. */
const OUR_PRELOAD = /profiler(-stub|[\\/](register|dist)\b)/;

export function needsHooksThread(): boolean {
  const [major, minor, patch] = process.versions.node.split('.').map(Number);
  const [leastMinor, leastPatch] = SAME_THREAD_HOOKS_FROM[major] ?? [major > 25 ? 0 : Infinity, 0];
  return (minor - leastMinor || patch - leastPatch) < 0;
}

/**
 * Node's thread for loader hooks runs every `--require` again. This finds one of the program's that it would repeat.
 */
function preloadThatWouldRunTwice(): string | undefined {
  const args = process.execArgv.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
  const flags = [process.env.NODE_OPTIONS, ...args].join(' ');
  if (!needsHooksThread() || /--(experimental-)?loader\b/.test(flags)) return undefined;
  const isOurs = (name: string) => OUR_PRELOAD.test(name) || name.includes(dirname(__dirname));
  return Array.from(flags.matchAll(PRELOAD), ([, name]) => name).find((name) => !isOurs(name));
}

/** Why ES modules that are imported must be left as they are, and what to do. Undefined if they can be rewritten. */
export function whyImportsAreUntracked(): string | undefined {
  const preload = preloadThatWouldRunTwice();
  return (
    preload &&
    `On Node ${process.versions.node}, rewriting an imported ES module would run the preload ${preload} twice. ` +
      'Load that with --import, use a newer Node, or use track() in the code.'
  );
}
