import { isAbsolute, join } from 'node:path';

/** A bundler moves this code into a file of the app's, from where no path to our other files holds. */
export const isBundled =
  typeof __filename !== 'string' || !/[\\/](sampling[\\/]location|modes[\\/]preload)\.js$/.test(__filename);

/** The folder of all our code. Undefined where a bundler has mixed it with the app's. */
export const homeFolder = () => (isBundled ? undefined : join(__dirname, '..'));

export const registerPath = () => join(__dirname, '..', 'register.js');

/** The folder of our package.json. */
export const packageFolder = () => join(__dirname, '..', '..');

/** Empty if the folder has been deleted. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '';
  }
}

/** Node makes a script's path absolute. Under `-e`, the same place holds an argument, which may be a secret. */
export function mainScript(): string | undefined {
  const [, path] = process.argv as (string | undefined)[];
  return path !== undefined && isAbsolute(path) ? path : undefined;
}
