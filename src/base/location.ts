// Where this package's files, the program's script and the working folder are.
import { dirname, isAbsolute, join, sep } from 'node:path';

/** Our build defines this in the command's joined file. Like this file, that lies one folder below `dist`. */
declare const IS_THE_COMMAND: true | undefined;

/** The files that the build puts this code in. */
const OWN_FILES = [`base${sep}location.js`, `modes${sep}preload.js`, `modes${sep}sampler.js`];

/** Whether a bundler has copied this code into a file of the app's. If so, paths to our other files do not work. */
export const isBundled =
  typeof IS_THE_COMMAND === 'undefined' &&
  (typeof __filename !== 'string' || !OWN_FILES.some((file) => __filename.endsWith(sep + file)));

const distFolder = () => dirname(__dirname);

/** Our `dist` folder. Undefined if a bundler has mixed our code with the app's. */
export const homeFolder = () => (isBundled ? undefined : distFolder());

export const registerPath = () => `${distFolder()}${sep}register.js`;

/** The folder of our package.json. */
export const packageFolder = () => dirname(distFolder());

/** Where the addon for a Node is, whether it was shipped or built on this machine. */
export function addonPath(abi = process.versions.modules): string {
  const { platform, arch } = process;
  return join(packageFolder(), 'prebuilds', `${platform}-${arch}`, `profiler.abi${abi}.node`);
}

/**
 * The program's script, whose path Node makes absolute. Under `-e` there is none: `argv[1]` is then an argument, which
 * may be a secret.
 */
export function mainScript(): string | undefined {
  const [, path] = process.argv as (string | undefined)[];
  return path !== undefined && isAbsolute(path) ? path : undefined;
}
