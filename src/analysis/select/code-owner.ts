import { OWN_SCHEME } from '../../profile/own-files';

export type CodeOwner = 'program' | 'package' | 'node';

const IN_PACKAGE = /(?:^|[\\/])node_modules[\\/]/;
/** For profiles that do not say where the profiler ran from, such as imported ones. */
const IN_PROFILER = /[\\/]node_modules[\\/]profiler[\\/]dist[\\/]/;

/** Whose code a site's file is. The profiler's own frames are no more the user's than Node's are. */
export function ownerOf(file: string): CodeOwner {
  if (file.startsWith('node:') || file.startsWith(OWN_SCHEME) || IN_PROFILER.test(file)) return 'node';
  return IN_PACKAGE.test(file) ? 'package' : 'program';
}

/** The package that a file belongs to: `node:` for Node's own code, and null for the program's. */
export function packageOf(file: string): string | null {
  if (file.startsWith('node:')) return 'node:';
  if (file.startsWith(OWN_SCHEME)) return 'profiler';
  const parts = file.split(/[\\/]/);
  const first = parts.lastIndexOf('node_modules') + 1;
  if (first === 0 || first === parts.length) return null;
  return parts.slice(first, first + (parts[first].startsWith('@') ? 2 : 1)).join('/');
}
