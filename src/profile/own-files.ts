/** Stands for the folder that the profiler ran from, wherever it was installed or linked. */
export const OWN_SCHEME = 'profiler:';

/** `profiler:modes/preload.js` for a script under `home`. Any other name is left alone. */
export function ownName(name: string, home: string | undefined): string {
  if (!home) return name;
  const folder = `${home.replaceAll('\\', '/')}/`;
  let path = name.replaceAll('\\', '/');
  try {
    // The inspector names files by URL.
    if (name.startsWith('file:')) path = decodeURIComponent(name).replace(/^file:\/\/(\/(?=\w:))?/, '');
  } catch {
    return name;
  }
  return path.startsWith(folder) ? OWN_SCHEME + path.slice(folder.length) : name;
}
