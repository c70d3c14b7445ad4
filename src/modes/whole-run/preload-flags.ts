// Adds a preload to Node's options, and takes ours out again. Part of the stub.
import { setNodeOptions } from './handover';

const IN_ARGUMENTS = /^(?:-r|--require|--import)(?:=([^]*))?$/;
const IN_VARIABLE = /(^| )(?:-r|--require|--import)(?:=| +)("(?:\\.|[^"\\])*"|[^ "]+)(?= |$)/g;

export const isStub = (target: string) => /[\\/]profiler-stub[^\\/]*js$/.test(target);

/**
 * Adds a preload at the end of NODE_OPTIONS. An earlier preload may be what makes this package readable, as under
 * Yarn's Plug'n'Play.
 */
export function withPreload(nodeOptions: string | undefined, path: string): string {
  const flag = `--require=${/[ "\\]/.test(path) ? `"${path.replace(/["\\]/g, '\\$&')}"` : path}`;
  return nodeOptions === undefined ? flag : `${nodeOptions} ${flag}`;
}

/**
 * Adds a preload to Node's arguments, after the last preload there. The very end would not do, since Node reads no flag
 * after a word that it does not expect.
 */
export function argumentsWithPreload(execArgv: readonly string[], path: string): string[] {
  let end = 0;
  execArgv.forEach((word, index) => {
    const match = IN_ARGUMENTS.exec(word);
    if (match) end = index + (match[1] === undefined ? 2 : 1);
  });
  return [...execArgv.slice(0, end), `--require=${path}`, ...execArgv.slice(end)];
}

/** Removes the chosen preloads from `process.execArgv` and NODE_OPTIONS. Returns what they named. */
export function takePreloads(isChosen: (target: string) => boolean): string[] {
  const { execArgv, env } = process;
  const taken: string[] = [];
  const take = (target: string) => isChosen(target) && taken.push(target) > 0;
  for (let index = execArgv.length - 1; index >= 0; index--) {
    const match = IN_ARGUMENTS.exec(execArgv[index]);
    if (match && take(match[1] ?? execArgv[index + 1] ?? ''))
      execArgv.splice(index, match[1] === undefined ? 2 : 1);
  }
  const before = env.NODE_OPTIONS;
  if (!before) return taken;
  const rest = before.replace(IN_VARIABLE, (flag, _, target: string) =>
    take(target[0] === '"' ? target.slice(1, -1).replace(/\\(.)/g, '$1') : target) ? '' : flag,
  );
  // A leading space means that the variable was set but empty before `withPreload`, so it must stay set.
  if (rest !== before) setNodeOptions(before[0] === ' ' ? rest : rest.replace(/^ /, '') || undefined);
  return taken;
}
