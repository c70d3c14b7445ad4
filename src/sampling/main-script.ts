import { isAbsolute } from 'node:path';

/** Node makes a script's path absolute. Under `-e`, the same place holds an argument, which may be a secret. */
export function mainScript(): string | undefined {
  const [, path] = process.argv as (string | undefined)[];
  return path !== undefined && isAbsolute(path) ? path : undefined;
}
