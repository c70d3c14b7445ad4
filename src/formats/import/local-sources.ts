// Finds the source of an imported V8 profile's scripts on this machine, so that its calls can be placed.
//
// A profile can come from anyone and name any file, and what is read here ends up in reports that get shared. So only
// JavaScript under the current folder is read.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { currentFolder } from '../../base/current-folder';
import { LineTable } from '../../sources/line-table';
import type { V8Node } from '../../wire/v8-profile';
import { sourceWithoutSecrets } from '../../wire/without-text';

const JAVASCRIPT = /\.[cm]?js$/;
const LARGEST_FILE_BYTES = 16 * 2 ** 20;
const MOST_BYTES = 64 * 2 ** 20;
const MOST_FILES = 5000;
/** V8 starts a function at its parameters or at `async`, and a constructor that is not written at its class. */
const FUNCTION_START = /\(|async\b|class\b|[\p{ID_Continue}$]+\s*=>/uy;
const KEYWORD = /^(?:function|async|constructor|return|default|yield|await|else|case|of|in|new|typeof|void)$/;

/** Whether a path lies under a folder, and in no hidden folder but a package manager's. */
function isInProject(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  const parts = inside.split(sep);
  const own = parts.includes('node_modules') ? parts.slice(0, parts.indexOf('node_modules')) : parts;
  return !isAbsolute(inside) && JAVASCRIPT.test(inside) && !own.some((part) => part.startsWith('.'));
}

/** Whether each sampled function starts in this text where the profile says, under the name that it says. */
function fits(text: string, nodes: readonly V8Node[]): boolean {
  const lines = LineTable.ofText(text);
  return nodes.every(({ name, line, column }) => {
    if ((name === '' && line === 1 && column === 1) || name.startsWith('<')) return true;
    const offset = lines.offsetAt({ line, column });
    if (offset === undefined) return false;
    FUNCTION_START.lastIndex = offset;
    const written = /[\w$]{1,100}$/.exec(text.slice(Math.max(0, offset - 100), offset))?.[0];
    return FUNCTION_START.test(text) && (!written || KEYWORD.test(written) || name.endsWith(written));
  });
}

/** An inline map is masked whatever it holds, since an import does not use it. */
function withoutSecretUrls(text: string): string {
  const urlAfter = (key: string) => {
    const at = text.lastIndexOf(`# ${key}=`);
    return at < 0 ? '' : /^\S*/.exec(text.slice(at + key.length + 3))![0];
  };
  return sourceWithoutSecrets(
    text,
    { sourceUrl: urlAfter('sourceURL'), mapUrl: urlAfter('sourceMappingURL') },
    true,
  );
}

/** Serves all the threads of one imported file. */
export class LocalSources {
  readonly #texts = new Map<string, string | undefined>();
  readonly #changed = new Set<string>();
  #bytesLeft = MOST_BYTES;

  /** `writtenAt` is when the profile's file was last written, in Unix milliseconds. */
  constructor(private readonly writtenAt: number) {}

  /**
   * The text of a script, unless it may not be read or is not what ran. `nodes` are those in the script. A file that was
   * saved during the recording may have been loaded before that, so it must be older than the recording's start.
   */
  textOf(url: string, nodes: readonly V8Node[], durationMicros: number): string | undefined {
    if (!this.#texts.has(url) && this.#texts.size < MOST_FILES)
      this.#texts.set(url, this.#read(url, this.writtenAt - durationMicros / 1000));
    const text = this.#texts.get(url);
    if (text === undefined || fits(text, nodes)) return text;
    this.#changed.add(url);
    return undefined;
  }

  /** Whether a script's file is at hand, but is newer than the profile or does not fit it. */
  hasChanged(url: string): boolean {
    return this.#changed.has(url);
  }

  #read(url: string, startedAt: number): string | undefined {
    try {
      const [folder, named] = [currentFolder(), url.startsWith('file:') ? fileURLToPath(url) : url];
      // The name is checked before the disk is touched, since on Windows a path can lead to another machine.
      if (!folder || !isAbsolute(named) || !isInProject(folder, named)) return undefined;
      const path = realpathSync(named);
      const stats = statSync(path);
      if (!isInProject(folder, path) || !stats.isFile()) return undefined;
      if (stats.size > Math.min(LARGEST_FILE_BYTES, this.#bytesLeft)) return undefined;
      if (stats.mtimeMs > startedAt) {
        this.#changed.add(url);
        return undefined;
      }
      this.#bytesLeft -= stats.size;
      return withoutSecretUrls(new TextDecoder().decode(readFileSync(path)));
    } catch {
      return undefined;
    }
  }
}
