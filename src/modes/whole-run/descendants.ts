import { realpathSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { fileURLToPath } from 'node:url';
import { registerPath } from '../../base/location';
import { followChildren } from './children';
import type { ThreadRun } from './handover';
import { protectHooksThread } from './hooks-thread';
import { isStub, takePreloads } from './preload-flags';
import { isSampling } from './run';
import { followWorkers } from './workers';

function isOwnPreload(target: string): boolean {
  if (target === 'profiler/register' || isStub(target)) return true;
  try {
    const path = target.startsWith('file:') ? fileURLToPath(target) : target;
    return (
      /register(\.js)?$/.test(path) &&
      realpathSync(path.replace(/(\.js)?$/, '.js')) === realpathSync(registerPath())
    );
  } catch {
    return false;
  }
}

/** Makes this thread's workers and child processes join the run. */
export function followDescendants(threadRun: ThreadRun): void {
  // Our flag is removed in every mode. A child that inherited it would crash in another folder, or once the package is
  // gone.
  const taken = takePreloads(isOwnPreload);
  if (taken.includes('profiler/register')) protectHooksThread();
  followChildren(threadRun.run);
  if (taken.length > 0 || isSampling(threadRun.run)) followWorkers(threadRun);
  // An ES module may already have imported what we have just wrapped, so its bindings are updated.
  syncBuiltinESMExports();
}
