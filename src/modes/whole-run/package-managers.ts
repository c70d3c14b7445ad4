/** Matches the script of npm, pnpm, Yarn or Corepack: the command itself, or the file in the package that it runs. */
const PACKAGE_MANAGER =
  /[\\/](npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack)$|[\\/]\.?(npm|pnpm|yarn|corepack)\b.*[\\/](bin|dist|releases)[\\/](npm|npx|pnpm|pnpx|yarn|corepack)[^\\/]*$/;

/** Every match holds one of these. Looking for them first spares most programs the compiling of the pattern. */
const NAME_PARTS = ['npm', 'npx', 'yarn', 'corepack'];

/** Such a process only starts the program, and is not sampled. */
export function isPackageManager(script = ''): boolean {
  return NAME_PARTS.some((part) => script.includes(part)) && PACKAGE_MANAGER.test(script);
}
