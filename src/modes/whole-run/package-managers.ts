/** Matches the script of npm, pnpm, Yarn or Corepack: the command itself, or the file in the package that it runs. */
const PACKAGE_MANAGER =
  /[\\/](npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack)$|[\\/]\.?(npm|pnpm|yarn|corepack)\b.*[\\/](bin|dist|releases)[\\/](npm|npx|pnpm|pnpx|yarn|corepack)[^\\/]*$/;

/** Such a process only starts the program, and is not sampled. */
export function isPackageManager(script: string | undefined): boolean {
  return PACKAGE_MANAGER.test(script ?? '');
}
