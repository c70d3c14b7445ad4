import type { SiteInfo } from '../../profile/model';
import { OWN_SCHEME } from '../../profile/own-files';

export type CodeOwner = 'program' | 'package' | 'node';

/** Where a report can name any of several sites, it prefers the one whose owner ranks highest. */
export const OWNER_RANK: Record<CodeOwner, number> = { program: 2, package: 1, node: 0 };

const IN_PACKAGE = /(?:^|[\\/])node_modules[\\/]/;
/** For profiles that do not say where the profiler ran from, such as imported ones. */
const IN_PROFILER = /[\\/]node_modules[\\/]profiler[\\/]dist[\\/]/;

/** Whose code a file is. The profiler's own files count as Node's, since the user can change neither. */
export function ownerOf(file: string): CodeOwner {
  if (file.startsWith('node:') || file.startsWith(OWN_SCHEME) || IN_PROFILER.test(file)) return 'node';
  return IN_PACKAGE.test(file) ? 'package' : 'program';
}

const owners = new WeakMap<readonly SiteInfo[], Uint8Array>();

/** The `OWNER_RANK` of each site. One report needs these several times, so they are kept. */
export function ownerRanksOf(sites: readonly SiteInfo[]): Uint8Array {
  let ranks = owners.get(sites);
  if (!ranks) {
    const byFile = new Map<string, number>();
    const rankOf = (file: string) =>
      byFile.get(file) ?? byFile.set(file, OWNER_RANK[ownerOf(file)]).get(file)!;
    owners.set(sites, (ranks = new Uint8Array(sites.map(({ file }) => rankOf(file)))));
  }
  return ranks;
}

export function isModuleLoader(file: string): boolean {
  return file.startsWith('node:internal/modules/');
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
