import { createRequire } from 'node:module';

/**
 * Loads one of Node's own modules on use, even from a bundle that has no `require`. Node 21 and 22.0 to 22.2 have no
 * `process.getBuiltinModule`.
 */
export const builtinModule: typeof process.getBuiltinModule = (name: string) =>
  // eslint-disable-next-line no-restricted-properties -- This is its one use.
  (process.getBuiltinModule?.(name) ?? createRequire(process.execPath)(name)) as object;
