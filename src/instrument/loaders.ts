// Hooks the rewriter into both of Node's module systems.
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
    // Continuous mode has no final report to name a missed target, so the warning is printed now.
    else if (!request.output) say(`Targets in ES modules may go untracked. ${reason}`);
    // A loader that registers later, such as tsx, may read files itself and skip our hook. So we register again after
    // it.
    afterMethod(Module, 'register', () => register(hooks, { data: request }));
  }
}
