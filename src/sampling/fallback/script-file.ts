// Reads the file that a script is named after, and compares it with the text that ran.
// native/sources/script_file.h does the same.
import { realpathSync, statSync } from 'node:fs';
import { isDataUrl, SOURCE_CODE } from '../../wire/script-names';
import { lineLengths } from '../../wire/without-text';
import { readLocal, urlOfScript } from './source-maps';

const LARGEST_SAVED_BYTES = 16 * 2 ** 20;

export interface ScriptFile {
  /** Without a byte order mark. */
  readonly text: string;
  /** Only source code may be saved, since a script can be named after any file and profiles get shared. */
  readonly maySave: boolean;
  /** In Unix milliseconds. A deploy may keep a file's time of modification, but it cannot keep this one. */
  readonly changedAt: number;
}

/** Undefined unless `name` is the path or URL of a regular local file of at most `largestBytes`. */
export function readScriptFile(name: string, largestBytes: number): ScriptFile | undefined {
  try {
    const url = urlOfScript(name);
    const { size, ctimeMs } = statSync(url);
    if (size > largestBytes) return undefined;
    const isSourceCode = SOURCE_CODE.test(url.pathname) && SOURCE_CODE.test(realpathSync(url));
    return { text: readLocal(url), maySave: isSourceCode && size <= LARGEST_SAVED_BYTES, changedAt: ctimeMs };
  } catch {
    return undefined;
  }
}

/**
 * The URL in a `sourceMappingURL` comment on a file's last line, if it has a form that V8 ignores: a block comment,
 * or a URL with a space. Otherwise empty.
 */
export function ignoredMapUrl({ text }: ScriptFile): string {
  const trimmed = text.trimEnd();
  const line = trimmed.slice(trimmed.lastIndexOf('\n') + 1);
  const comment = /^\/\/# sourceMappingURL=([^ ]* .*)$|^\/\*# sourceMappingURL=([^*]*)\*\/$/.exec(line);
  const url = (comment?.[1] ?? comment?.[2] ?? '').trimEnd();
  return isDataUrl(url) ? '' : url;
}

/** The lengths of the file's lines, if they are not those of the text that ran. */
export function differingLines(file: ScriptFile, ran: string): number[] | undefined {
  // Some of Node's loaders keep a byte order mark, and others drop it.
  const code = ran.replace(/^\ufeff/, '');
  if (code === file.text) return undefined;
  const [own, onDisk] = [[...lineLengths(code)], [...lineLengths(file.text)]];
  const isSame = own.length === onDisk.length && own.every((length, line) => length === onDisk[line]);
  return isSame ? undefined : onDisk;
}
