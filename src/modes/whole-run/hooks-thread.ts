// Keeps `module.register` working. It starts Node's thread for loader hooks, whose options we cannot change. That
// thread preloads `profiler/register` again, and `module.register` throws if the name no longer leads to a file.
import { existsSync } from 'node:fs';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The real exports, whose `register` can be replaced.
import Module = require('node:module');
import { delimiter, resolve } from 'node:path';
import { emptyRegisterFolder } from './stub-file';

function registerCanBeFound(): boolean {
  try {
    // Node caches what it has resolved, even once the file is gone, so the file is checked too.
    return existsSync(Module.createRequire(resolve('preload.js')).resolve('profiler/register'));
  } catch {
    return false;
  }
}

/** Wraps `module.register`. If `profiler/register` cannot be found, the new thread finds an empty one in NODE_PATH. */
export function protectHooksThread(): void {
  const exported: { register: unknown } = Module;
  if (typeof exported.register !== 'function') return;
  exported.register = new Proxy(exported.register, {
    apply(register, self, args) {
      const folder = registerCanBeFound() ? undefined : emptyRegisterFolder();
      if (!folder) return Reflect.apply(register, self, args) as unknown;
      const { NODE_PATH } = process.env;
      try {
        process.env.NODE_PATH = NODE_PATH ? NODE_PATH + delimiter + folder : folder;
        return Reflect.apply(register, self, args) as unknown;
      } finally {
        if (NODE_PATH === undefined) delete process.env.NODE_PATH;
        else process.env.NODE_PATH = NODE_PATH;
      }
    },
  });
}
