import { realpathSync } from 'node:fs';
import { ProfilerError } from '../base/errors';
import { comparablePath, WINDOWS_PATH } from '../base/paths';

export const HTTP_TARGET = 'http';

export interface FunctionTarget {
  /** The target as it was typed. Its calls are counted under this name. */
  readonly text: string;
  readonly file: string;
  readonly function: string;
}

/** Throws for what is neither `http` nor `file:function`. */
export function parseTarget(text: string): FunctionTarget | typeof HTTP_TARGET {
  if (text === HTTP_TARGET) return text;
  const [, file, name] = /^(.+):([^:\\/\s\d][^:\\/]*)$/.exec(text) ?? [];
  if (name !== undefined) return { text, file, function: name };
  throw new ProfilerError(
    'ERR_PROFILER_INVALID_OPTION',
    `A target to track must be "http" or file:function, such as src/cart.js:Cart.total, not ${JSON.stringify(text)}.`,
  );
}

const withSlashes = (path: string) => path.replaceAll('\\', '/');

function realPathOf(file: string): string | undefined {
  try {
    return realpathSync(file);
  } catch {
    return undefined;
  }
}

/**
 * Makes a test of whether a path is the target's file. Any path with the same ending matches too, as a child may run in
 * another folder. For a file in a package the target must include the package's name, or `index.js` would match
 * hundreds.
 */
export function fileMatcher({ file }: FunctionTarget): (path: string) => boolean {
  const exact = comparablePath(realPathOf(file) ?? file);
  const tail = `/${withSlashes(file).replace(/^(\.{0,2}\/)+/, '')}`;
  const endings = /\.[cm]?[jt]sx?$/.test(tail)
    ? [tail]
    : ['', 'c', 'm'].flatMap((kind) => [`${tail}.${kind}js`, `${tail}.${kind}ts`]);
  return (path) => {
    if (comparablePath(path) === exact) return true;
    const fold = (text: string) => (WINDOWS_PATH.test(path) ? text.toLowerCase() : text);
    const slashed = fold(withSlashes(path));
    const ending = endings.map(fold).find((one) => slashed.endsWith(one));
    if (ending === undefined) return false;
    const before = slashed.slice(0, -ending.length);
    return (
      before.endsWith('/node_modules') ||
      ending.includes('/node_modules/') ||
      !before.includes('/node_modules/')
    );
  };
}
