import { readFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';

function packageName(folder: string): string | undefined {
  try {
    // `trim` also removes a byte order mark.
    const { name } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').trim()) as {
      name?: unknown;
    };
    if (typeof name === 'string' && name !== '') return name;
  } catch {
    // This folder has no readable package.json, but a folder above it may.
  }
  return dirname(folder) === folder ? undefined : packageName(dirname(folder));
}

/**
 * The default name of the service. The working folder's package comes first, since `main` may be a launcher in a
 * package of its own.
 */
export function serviceOf({ cwd, main }: { cwd?: string; main?: string }): string {
  const name = (cwd && packageName(cwd)) || (main && (packageName(dirname(main)) ?? parse(main).name)) || '';
  return (
    name
      .replace(/^@/, '')
      .replace(/[^\w./-]/g, '_')
      .slice(0, 200) || 'node'
  );
}
