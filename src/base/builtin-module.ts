// eslint-disable-next-line @typescript-eslint/no-require-imports -- Few Nodes need it.
const modules = () => require('node:module') as typeof import('node:module');

/**
 * Loads one of Node's own modules on use, even from a bundle that has no `require`. Node 21 and 22.0 to 22.2 have no
 * `process.getBuiltinModule`.
 */
export const builtinModule: typeof process.getBuiltinModule = (name: string) =>
  // eslint-disable-next-line no-restricted-properties -- This is its one use.
  (process.getBuiltinModule?.(name) ?? modules().createRequire(process.execPath)(name)) as object;
