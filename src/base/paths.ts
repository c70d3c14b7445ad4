// Paths of the profiled machine, which need not run the same system as the machine that reads its profile.
export const WINDOWS_PATH = /^(?:[a-z]:[\\/]|\\\\)/i;

/** A form in which two spellings of a path are equal. Windows takes either slash, and ignores case. */
export function comparablePath(path: string): string {
  return WINDOWS_PATH.test(path) ? path.replaceAll('\\', '/').toUpperCase() : path;
}

/** What follows `folder` and a separator in `file`. Undefined if the file is elsewhere. */
export function pathInside(folder: string | undefined, file: string): string | undefined {
  if (!folder) return undefined;
  const isInside = comparablePath(file.slice(0, folder.length + 1)) === `${comparablePath(folder)}/`;
  return isInside ? file.slice(folder.length + 1) : undefined;
}

/** The file's path from `folder` if it is inside that. A Windows path gets forward slashes, which Windows takes too. */
export function portablePath(folder: string | undefined, file: string): string {
  const path = pathInside(folder, file) ?? file;
  return WINDOWS_PATH.test(file) ? path.replaceAll('\\', '/') : path;
}
