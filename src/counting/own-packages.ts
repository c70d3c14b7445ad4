import { pathToFileURL } from 'node:url';
import { ownName } from '../profile/own-files';
import { homeFolder } from '../base/location';

/**
 * The URLs of the modules that the profiler has loaded, such as its parser. Their counts would include our own calls.
 */
export function ownModuleUrls(): Set<string> {
  const home = homeFolder();
  if (home === undefined) return new Set();
  const modules = new Set(
    Object.values(require.cache).filter((one) => one && ownName(one.id, home) !== one.id),
  );
  for (const one of modules) for (const child of one!.children) modules.add(child);
  return new Set(Array.from(modules, (one) => pathToFileURL(one!.id).href));
}
