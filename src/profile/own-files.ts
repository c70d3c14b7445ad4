/** Stands for the folder that the profiler ran from, wherever it was installed or linked. */
export const OWN_SCHEME = 'profiler:';

/** The copy of the stub that children and workers preload. modes/whole-run/stub-file.ts names it and its folder. */
const STUB_COPY = /[\\/]profiler-stub-(\d+|user)[\\/]profiler-stub-[\da-f]{1,8}\.cjs$/;

/** The name that reports give a script: one in `OWN_SCHEME` for the profiler's own files, or else `name`. */
export function ownName(name: string, home: string | undefined): string {
  return STUB_COPY.test(name) ? `${OWN_SCHEME}modes/profiler-stub.js` : nameUnder(name, home);
}

/** `profiler:modes/preload.js` for a script under `home`. Any other name is left alone. */
export function nameUnder(name: string, home: string | undefined): string {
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
