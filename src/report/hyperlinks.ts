// Chooses the address that a location in the terminal leads to.
import { hostname } from 'node:os';
import { editorUrl, type FilePosition, NO_EDITOR, templateOf } from '../base/editor-urls';

/** Undefined if the position gets no link. */
export type UrlOf = (position: FilePosition) => string | undefined;

/** The system chooses the program that opens a `file:` address, and for other files that could be a shell. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro|coffee)$/;

function showsHyperlinks(): boolean {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Needed only on a terminal.
    const library = require('supports-hyperlinks') as { createSupportsHyperlinks(stream: object): boolean };
    return library.createSupportsHyperlinks({ isTTY: true });
  } catch {
    // It is an ES module, which Node 21 and 22.0 to 22.11 cannot require.
    return false;
  }
}

/** For when no editor is chosen. iTerm2, kitty and VS Code read the line from the fragment. */
function fileUrls(env: NodeJS.ProcessEnv): UrlOf | undefined {
  const isInVsCode = env.TERM_PROGRAM === 'vscode';
  // Windows runs a .js file that it is asked to open.
  if (!isInVsCode && (process.platform === 'win32' || env.WT_SESSION)) return undefined;
  // The host tells a terminal that a file is at the other end of ssh. VS Code would take it for a network share.
  const template = `file://${isInVsCode ? '' : encodeURIComponent(hostname())}{path}#{line}`;
  return (position) => (SOURCE_FILE.test(position.file) ? editorUrl(template, position) : undefined);
}

/** For output that goes to a terminal. Undefined if that gets no links. */
export function terminalUrls(env: NodeJS.ProcessEnv): UrlOf | undefined {
  const { PROFILER_EDITOR: choice = '' } = env;
  if (choice === NO_EDITOR || !showsHyperlinks()) return undefined;
  const template = templateOf(choice);
  return template ? (position) => editorUrl(template, position) : fileUrls(env);
}

/** The escape sequence OSC 8. */
export function hyperlink(text: string, url: string): string {
  return `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x1b\\`;
}
