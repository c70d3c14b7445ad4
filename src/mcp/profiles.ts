// Reads the profiles that a call names, and keeps those of the last call until one of their files changes.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RunInput } from '../analysis/diff/runs';
import { loadRuns } from '../api/diff';
import { quote } from '../formats/file-errors';
import { filesIn, type LoadOptions, loadProfileData } from '../formats/load';
import { unreadable } from '../formats/read/files';
import { notAProfile } from '../formats/refusals';
import type { Stream } from '../profile/model';
import { Reader } from '../query/reader';

/**
 * A profile can name any file, and a client may start the server in any folder, even `/`. So the scripts that an
 * imported profile names are not read, and only what a profile itself holds can reach the agent.
 */
const PROFILES_ALONE = { readsLocalSources: false };

/** Changes whenever the file is written or replaced. */
function versionOf(file: string): string {
  let stats;
  try {
    stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    throw unreadable(file, error);
  }
  // A pipe could block for ever, and /dev/stdin would swallow the protocol.
  if (stats && !stats.isFile()) throw notAProfile(quote(file), 'it is not a regular file');
  return [file, stats?.ino, stats?.size, stats?.mtimeNs, stats?.ctimeNs].join();
}

const versionsOf = (paths: readonly string[]) =>
  paths.flatMap((path) => filesIn(path) ?? path).map(versionOf);

/** An error then shows where a relative path led. */
export const absolute = (paths: readonly string[]) => paths.map((path) => resolve(path));

interface Kept {
  readonly key: string;
  readonly reader: Reader;
  /** The parts of a continuous recording whose rows of calls were not read. */
  readonly withoutCalls: ReadonlySet<string>;
}

export class Profiles {
  #kept: Kept | undefined;

  reader(given: readonly string[], { from, to, needsCalls = () => true }: LoadOptions): Reader {
    const paths = absolute(given);
    const key = JSON.stringify([paths, versionsOf(paths), from, to]);
    if (this.#kept?.key === key) {
      const { reader, withoutCalls } = this.#kept;
      if (!reader.data.streams.some((part) => withoutCalls.has(part.id) && needsCalls(part))) return reader;
    }
    // The old profile can then be collected while the new one is read.
    this.#kept = undefined;
    const withoutCalls = new Set<string>();
    const noting = (part: Stream) => {
      const isNeeded = needsCalls(part);
      if (!isNeeded) withoutCalls.add(part.id);
      return isNeeded;
    };
    const reader = new Reader(loadProfileData(paths, { ...PROFILES_ALONE, from, to, needsCalls: noting }));
    this.#kept = { key, reader, withoutCalls };
    return reader;
  }

  /** One side of a diff. It is not kept. */
  runs(given: readonly string[], options: LoadOptions): RunInput[] {
    const paths = absolute(given);
    // This refuses what is not a regular file.
    versionsOf(paths);
    this.#kept = undefined;
    return loadRuns(paths, { ...options, ...PROFILES_ALONE });
  }
}
