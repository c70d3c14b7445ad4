import { pathInside } from '../base/paths';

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
  let path = name;
  try {
    // The inspector names files by URL. On Windows its host is a share's server, or its path starts with a drive.
    if (name.startsWith('file:')) {
      path = decodeURIComponent(name)
        .replace(/^file:\/\/(?!\/|\w:)/, '\\\\')
        .replace(/^file:\/\/(\/(?=\w:))?/, '');
    }
  } catch {
    return name;
  }
  const inside = pathInside(home, path);
  return inside === undefined ? name : OWN_SCHEME + inside.replaceAll('\\', '/');
}
