// How to start one of this package's scripts in a Node of its own, apart from the profiled program.
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { homeFolder } from '../base/location';

/** Set in a side process, which is never sampled and never starts another. */
export const SIDE_PROCESS_VARIABLE = 'PROFILER_INTERNAL_SIDE_PROCESS';

/** The variables without which Node might not start at all. */
const STARTING_VARIABLES = /^(LD_LIBRARY_PATH|SystemRoot)$/i;

export interface SideProcess {
  readonly args: string[];
  readonly options: { readonly cwd: string; readonly env: NodeJS.ProcessEnv; readonly windowsHide: true };
}

/** Whether `process.execPath` is a packaged program, which runs its built-in code whatever script it is given. */
function isPackagedProgram(): boolean {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
  const sea = require('node:sea') as typeof import('node:sea');
  return sea.isSea() || 'pkg' in process || '__nexe' in process || 'electron' in process.versions;
}

/**
 * The arguments and options for spawning `process.execPath`. `script` is a path from the folder of our code. The
 * process gets none of the host's flags, and of its variables only those that `passed` matches. Throws, with the
 * cause as its message, where no such process can run.
 */
export function sideProcess(script: string, nodeFlags: readonly string[], passed: RegExp): SideProcess {
  if (isPackagedProgram() || process.env[SIDE_PROCESS_VARIABLE])
    throw new Error('this executable is a packaged program, and not a plain Node');
  const home = homeFolder();
  if (!home) throw new Error('a bundler has moved the files of "profiler"');
  const path = join(home, script);
  if (!existsSync(path)) throw new Error('the files of "profiler" have been moved or deleted');
  // Under Yarn's Plug'n'Play, our dependencies can be found only through its loader.
  const loader = process.versions.pnp ? ['--require', require.resolve('pnpapi')] : [];
  const variables = Object.entries(process.env).filter(
    ([name]) => STARTING_VARIABLES.test(name) || passed.test(name),
  );
  // Node passes the host's NODE_V8_COVERAGE on to a child unless the child's variables include that name.
  const env = { ...Object.fromEntries(variables), NODE_V8_COVERAGE: '', [SIDE_PROCESS_VARIABLE]: '1' };
  return {
    args: [...nodeFlags, ...loader, path],
    options: { cwd: parse(path).root, env, windowsHide: true },
  };
}

/**
 * The internal object that `spawnSync`, `execSync` and `execFileSync` all call, once they have checked their options.
 * Throws under the permission model.
 */
export function spawnSyncBinding(): unknown {
  const { binding } = process as unknown as { binding: (name: string) => unknown };
  // Under --pending-deprecation, `binding` is a wrapper that warns, and its prototype is the real function.
  const wrapped = Object.getPrototypeOf(binding) as typeof binding;
  return (wrapped === Function.prototype ? binding : wrapped)('spawn_sync');
}
