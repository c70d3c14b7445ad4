// Puts the rewriter in the way of both of Node's module systems.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- `registerHooks` is not there on every Node.
import Module = require('node:module');
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { say } from '../base/messages';
import { needsHooksThread, whyImportsAreUntracked } from './loader-support';
import { afterMethod, aroundCompile, loadHook } from './pass-through';
import { ModuleRewriter } from './rewriter';
import { installRuntime } from './runtime';
import type { TrackRequest } from './status';

export function trackFunctions(request: TrackRequest): void {
  const rewriter = new ModuleRewriter(request);
  installRuntime();
  aroundCompile({ before: (source, path, format) => rewriter.rewrite(source, path, format) });
  if (request.targets.every((target) => /\.cjs:[^:]*$/.test(target))) return;
  if (!needsHooksThread()) {
    const { registerHooks } = Module as unknown as { registerHooks: (hooks: object) => void };
    registerHooks({ load: loadHook((url, loaded) => rewriter.rewriteLoaded(url, loaded)) });
  } else {
    const hooks = pathToFileURL(join(__dirname, 'thread-hooks.js')).href;
    const register = Module.register.bind(Module);
    const reason = whyImportsAreUntracked();
    if (reason === undefined) register(hooks, { data: request });
    // Where the recording rotates, no report will tell of a target that was missed.
    else if (!request.output) say(`Targets in ES modules may go untracked. ${reason}`);
    // A later loader, such as tsx, may read a file by itself. Only a hook that is later still sees the result.
    afterMethod(Module, 'register', () => register(hooks, { data: request }));
  }
}
