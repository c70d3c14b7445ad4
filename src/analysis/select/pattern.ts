import { WINDOWS_PATH } from '../../base/paths';
import { ProfilerError } from '../../base/errors';
import { NONE, type ProfileData } from '../../profile/model';

/** A function's name, whole parts of a path with an optional `:line[:column]`, or a regular expression. */
export type Pattern = string | RegExp;

interface Position {
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
}

/** `/source/` or `/source/i`. A pattern with an unescaped slash inside is a path instead. */
const REGEXP_LITERAL = /^\/((?:[^\\/]|\\.)+)\/(i?)$/;
const POSITION = /^(.+?)(?::(\d+)(?::(\d+))?)?$/s;

function toRegExp(pattern: Pattern): RegExp | undefined {
  // The flags `g` and `y` are dropped, since they make each test start where the last match ended.
  if (typeof pattern !== 'string') return new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, ''));
  const literal = REGEXP_LITERAL.exec(pattern);
  try {
    return literal ? new RegExp(literal[1], literal[2]) : undefined;
  } catch (error) {
    throw new ProfilerError('ERR_PROFILER_INVALID_OPTION', `${(error as Error).message}.`);
  }
}

/** Throws if the pattern is a regular expression that does not parse. */
export function checkPattern(pattern: Pattern): void {
  toRegExp(pattern);
}

function betweenSlashes(path: string): string {
  return `/${path.replace(/^\.[\\/]/, '')}/`.replace(/[\\/]+/g, '/');
}

function matcher(pattern: Pattern): (name: string, position: Position) => boolean {
  const regExp = toRegExp(pattern);
  if (regExp) return (name, { file }) => regExp.test(name) || (file !== null && regExp.test(file));
  const [, path = '', line, column] = POSITION.exec(pattern as string) ?? [];
  const part = betweenSlashes(path);
  const isIn = (file: string) =>
    (WINDOWS_PATH.test(file)
      ? betweenSlashes(file).toUpperCase().includes(part.toUpperCase())
      : betweenSlashes(file).includes(part)) ||
    (path === 'node:' && file.startsWith(path));
  return (name, position) =>
    name === pattern ||
    (position.file !== null &&
      (!line || position.line === Number(line)) &&
      (!column || position.column === Number(column)) &&
      isIn(position.file));
}

/** 1 for each frame that any of the patterns matches. */
export function matchingFrames(
  { frames, functions, sites }: ProfileData,
  patterns: readonly Pattern[],
): Uint8Array {
  const matchers = patterns.map(matcher);
  return Uint8Array.from(frames.function, (index, frame) => {
    const fn = functions[index];
    const site = frames.site[frame];
    const position = site === NONE ? { file: fn.file, line: null, column: null } : sites[site];
    return Number(matchers.some((matches) => matches(fn.name, position)));
  });
}
