// Turns the names of scripts, and the entries of source maps, into the file names that reports show. The paths belong
// to the profiled machine, so nothing here depends on the platform that reads them.
import { posix, win32 } from 'node:path';
import { builtinModule } from '../base/builtin-module';
import { pathInside, WINDOWS_PATH } from '../base/paths';
import { isDataUrl, savedLocation, shownName } from '../wire/script-names';
import { URL_SCHEME, withSourceRoot } from '../wire/source-url';
import type { ScriptInput } from './types';

const WEBPACK_URL = /^webpack:\/\/(@[^/]+\/[^/.][^/]*|[^/]*)\/([^?]*)/;
const TURBOPACK_URL = /^turbopack:\/\/\/?\[(\w+)\]\/(.*)/;
const OUTPUT_FOLDERS = new Set(['dist', 'build', 'out', '.next', '.webpack']);
/** Names that Node gives to any number of different scripts. */
const SHARED_NAMES = new Set(['evalmachine.<anonymous>', '[worker eval]']);

function isAbsolute(path: string): boolean {
  return path.startsWith('/') || WINDOWS_PATH.test(path);
}

function pathStyleOf(path: string): typeof posix {
  return WINDOWS_PATH.test(path) ? win32 : posix;
}

function joinPath(folder: string, path: string): string {
  return isAbsolute(path) ? pathStyleOf(path).normalize(path) : pathStyleOf(folder).join(folder, path);
}

function decodePercents(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Turns a `file:` URL into a path, and leaves any other name alone. */
export function withoutFileScheme(name: string): string {
  const url = /^file:(?:\/\/([^/]*))?([^?#]*)/i.exec(name);
  if (!url) return name;
  const host = url[1] ?? '';
  const path = decodePercents(url[2]);
  if (/^[a-z]:$/i.test(host)) return win32.normalize(host + path);
  if (host !== '' && host !== 'localhost') return win32.normalize(`//${host}${path}`);
  return /^\/[a-z]:\//i.test(path) ? win32.normalize(path.slice(1)) : posix.normalize(path);
}

/** Tells nameless scripts apart by content, so the same code has the same name in every process and run. */
function fingerprint({ source, hash, lineLengths }: ScriptInput): string {
  const content = source ?? hash?.toString(16) ?? Array.from(lineLengths ?? []).join();
  return content === '' ? '' : digest(content);
}

function digest(content: string): string {
  return `#${builtinModule('node:crypto').hash('sha256', content).slice(0, 8)}`;
}

/** A script's path, or else a name that tells it from other scripts. */
export function scriptFile(script: ScriptInput): string {
  const name = script.sourceUrl || (script.isEval ? '' : script.name);
  if (isDataUrl(name) && fingerprint(script) !== '') return `[data URL]${fingerprint(script)}`;
  if (SHARED_NAMES.has(name)) return name + fingerprint(script);
  if (name !== '') {
    return withoutFileScheme(shownName(name)) + (script.hasNameClash ? fingerprint(script) : '');
  }
  if (!script.isEval) return `[script]${fingerprint(script)}`;
  const maker = script.source?.startsWith('(function anonymous(') ? 'new Function' : 'eval';
  return `[${maker}${script.evalCaller ? ` in ${script.evalCaller}` : ''}]${fingerprint(script)}`;
}

/** The name for code that ran under a file's name, but is not in that file. */
export function generatedName(file: string): string {
  return `${file} (generated)`;
}

/**
 * The file that an inline map's entries are relative to. An absolute path is preferred, since a `sourceURL` may be
 * only a label.
 */
export function mapBaseFile(script: ScriptInput): string {
  const paths = [script.sourceUrl, script.name].map((name) => withoutFileScheme(shownName(name)));
  return paths.find(isAbsolute) ?? scriptFile(script);
}

/** What the entries of a map's `sources` are relative to. */
export interface MapOrigin {
  /** The map's file, or for an inline map the script's path or name. */
  readonly file: string;
  readonly cwd: string;
  /** The folder in which webpack's or Turbopack's sources were found while sampling. */
  readonly webpackContext?: string;
}

function folderOf({ file, cwd }: MapOrigin): string {
  if (URL_SCHEME.test(file) || file.startsWith('[')) return cwd;
  const path = joinPath(cwd, file);
  return pathStyleOf(path).dirname(path);
}

/** webpack names sources relative to its context, which is usually the project's folder and is not in the map. */
function guessWebpackContext(origin: MapOrigin, packageName: string): string {
  const folder = folderOf(origin);
  const { sep } = pathStyleOf(folder);
  const parts = folder.split(sep);
  const output = parts.findLastIndex((part) => OUTPUT_FOLDERS.has(part));
  const project = packageName === '' ? -1 : parts.lastIndexOf(posix.basename(packageName));
  const cwdDepth =
    origin.cwd === '' || pathInside(origin.cwd, folder + sep) !== undefined
      ? origin.cwd.split(sep).length
      : -1;
  // The working folder is ignored if it is the output folder itself, since it then says nothing about the project's
  // folder.
  const depth = Math.max(output, project < 0 ? -1 : project + 1, cwdDepth === output + 1 ? -1 : cwdDepth);
  return depth < 0 ? folder : parts.slice(0, depth).join(sep) + sep;
}

/**
 * Turbopack names sources relative to the root of the workspace. In a monorepo that is above the project's folder,
 * whose last parts then start the path.
 */
function guessTurbopackRoot(origin: MapOrigin, path: string): string {
  const project = guessWebpackContext(origin, '');
  const { sep } = pathStyleOf(project);
  const parts = project.split(sep).filter((part, index) => part !== '' || index === 0);
  // The app itself may be in /app, and have a folder of that name. So one shared part is not enough to go by.
  const depth = parts.findIndex(
    (_, index) =>
      index > 0 && index < parts.length - 1 && path.startsWith(`${parts.slice(index).join('/')}/`),
  );
  return depth < 0 ? project : parts.slice(0, depth).join(sep) + sep;
}

/** The path of an entry in a map's `sources`, or its URL if it is not a file. */
export function originalFile(givenEntry: string, givenRoot: string, origin: MapOrigin): string {
  const [entry, sourceRoot] = [givenEntry, givenRoot].map(savedLocation);
  if (isDataUrl(entry)) return shownName(entry);
  const joined = withSourceRoot(sourceRoot, entry);
  // Tools on Windows write backslashes, which part folders in a file's URL too.
  const source = WINDOWS_PATH.test(joined) ? joined : joined.replaceAll('\\', '/');
  const turbopack = TURBOPACK_URL.exec(source);
  if (turbopack) {
    const [, place, path] = turbopack;
    if (place !== 'project') return `turbopack:[${place}]/${path}`;
    return joinPath(origin.webpackContext ?? guessTurbopackRoot(origin, path), decodePercents(path));
  }
  const webpack = WEBPACK_URL.exec(source);
  if (webpack) {
    const [, packageName, path] = webpack;
    if (/^(?:webpack\/|external |ignored\|)/.test(path)) return `webpack:${path}`;
    return joinPath(origin.webpackContext ?? guessWebpackContext(origin, packageName), path);
  }
  if (URL_SCHEME.test(source)) return withoutFileScheme(source);
  if (/^https?:/.test(origin.file) && URL.canParse(source, origin.file))
    return new URL(source, origin.file).href;
  return joinPath(folderOf(origin), decodePercents(source));
}
