// Finds the files of a profile on this machine.
import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isFilePath, isOnNetworkShare } from '../base/editor-urls';
import { portablePath } from '../base/paths';
import type { Stream } from '../profile/model';

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

export class LocalFiles {
  /** The working folders of the profiled processes, outermost first. */
  readonly recordedFolders: readonly string[];
  readonly #found = new Map<string, string | undefined>();

  /** `here` is the folder that the command runs in. */
  constructor(
    streams: readonly Pick<Stream, 'cwd'>[],
    private readonly here: string,
  ) {
    const folders = new Set(streams.flatMap(({ cwd }) => cwd || []));
    this.recordedFolders = [...folders].sort((a, b) => a.length - b.length);
  }

  /**
   * The file itself, if it exists. Otherwise the profile may be from another machine, and this folder is taken to be a
   * copy of the one that the program ran in.
   */
  find(file: string): string | undefined {
    if (!this.#found.has(file)) this.#found.set(file, this.#candidates(file).find(isFile));
    return this.#found.get(file);
  }

  #candidates(file: string): string[] {
    if (!isFilePath(file)) return [];
    const copies = this.recordedFolders
      .map((folder) => portablePath(folder, file))
      .filter((path) => !isFilePath(path))
      .map((path) => join(this.here, path));
    return [...(isOnNetworkShare(file) ? [] : [file]), ...copies].filter(isAbsolute).filter(isFilePath);
  }
}
