// The addresses that open a file in an editor. This also runs in a browser.
import { WINDOWS_PATH } from './paths';
import { printable } from './printable';

export interface FilePosition {
  readonly file: string;
  readonly line: number | null;
  readonly column: number | null;
}

const inPath = (scheme: string) => `${scheme}://file{path}:{line}:{column}`;
const inQuery = (scheme: string) => `${scheme}://open?file={path}&line={line}&column={column}`;

export const EDITORS = [
  { name: 'vscode', title: 'VS Code', template: inPath('vscode') },
  { name: 'vscode-insiders', title: 'VS Code Insiders', template: inPath('vscode-insiders') },
  { name: 'vscodium', title: 'VSCodium', template: inPath('vscodium') },
  { name: 'cursor', title: 'Cursor', template: inPath('cursor') },
  { name: 'windsurf', title: 'Windsurf', template: inPath('windsurf') },
  { name: 'zed', title: 'Zed', template: inPath('zed') },
  { name: 'webstorm', title: 'WebStorm', template: inQuery('webstorm') },
  { name: 'idea', title: 'IntelliJ IDEA', template: inQuery('idea') },
] as const;

/** The choice that turns links off. */
export const NO_EDITOR = 'none';

/** Only visible ASCII, so that nothing in it can end a terminal's escape sequence. */
const TEMPLATE = /^(?!javascript:|data:)[a-z][a-z\d+.-]*:[!-~]*\{path\}[!-~]*$/i;

/** `choice` is an editor's name or a template. Undefined if it is neither. */
export function templateOf(choice: string): string | undefined {
  return EDITORS.find(({ name }) => name === choice)?.template ?? TEMPLATE.exec(choice)?.[0];
}

/** What reports add to a path for code that is not in that file, or is one of several versions of it. */
const NOT_THE_FILE = /(?: \(generated\)| \(\d+\)|#[\da-f]{8})$/;

/** Whether a script's name is the whole path of a file. Node's own code, evaluated code and URLs have other names. */
export function isFilePath(name: string): boolean {
  const isAbsolute = name.startsWith('/') || WINDOWS_PATH.test(name);
  return isAbsolute && !NOT_THE_FILE.test(name) && printable(name) === name;
}

/** Opening such a path signs in to the server that it names, so one from a profile is never used as it is. */
export const isOnNetworkShare = (path: string) => /^[\\/]{2}/.test(path);

function encodedPath(path: string): string {
  const slashed = WINDOWS_PATH.test(path) ? path.replaceAll('\\', '/') : path;
  return slashed
    .split('/')
    .map((part, index) => (index === 0 && /^[a-z]:$/i.test(part) ? `/${part}` : encodeURIComponent(part)))
    .join('/');
}

/** The file must pass `isFilePath`. An unknown line or column is given as the first. */
export function editorUrl(template: string, { file, line, column }: FilePosition): string {
  const values = { path: encodedPath(file), line: line ?? 1, column: column ?? 1 };
  return template.replace(/\{(path|line|column)\}/g, (_, key: keyof typeof values) => String(values[key]));
}
