// Why the native engine does not run, and what would make it. The line on stderr and `profiler doctor` both say what is
// decided here. It is loaded only if the engine has failed, or PROFILER_ENGINE is set.
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { causeOf, codeOf } from '../base/messages';
import type { Engine } from './engine';
import { addonPath, isBundled, packageFolder } from '../base/location';
import { NATIVE_NODE_MAJORS, whyNoNativeEngine } from './native-targets';
import { isNodeTooOld, OLDEST_NODE, otherRuntime } from './runtime';

export interface Obstacle {
  /** Stable, unlike the texts. docs/reference/cli.md lists them. */
  readonly code: string;
  /** Each text is a clause, with no capital and no full stop. */
  readonly reason: string;
  readonly fix?: string;
}

const ENGINE_NAMES: readonly Engine['name'][] = ['native', 'v8-profiler-next', 'inspector'];
const REBUILD = '`npm rebuild profiler`';
const USE_OFFICIAL_NODE = 'use an official build of Node, from nodejs.org or the "node" images of Docker';

/** Each tool that node-gyp needs: its package, the variable that can name it, and its commands. */
const BUILD_TOOLS = [
  { name: 'g++', variable: 'CXX', commands: ['g++', 'c++'] },
  { name: 'make', variable: 'MAKE', commands: ['make'] },
  { name: 'python3', variable: 'PYTHON', commands: ['python3', 'python'] },
];
const INSTALLERS = { '/etc/alpine-release': 'apk add', '/etc/debian_version': 'apt-get install' };

/** False also if the permission model forbids looking. */
function exists(path: string): boolean {
  try {
    return existsSync(path);
  } catch {
    return false;
  }
}

function hasOtherAddons(): boolean {
  try {
    return readdirSync(dirname(addonPath())).some((name) => name.endsWith('.node'));
  } catch {
    return false;
  }
}

/** What to do about the tools that a build would lack. Undefined if they are all here. */
function missingToolsFix(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const isOnPath = (command: string) => folders.some((folder) => exists(join(folder, command)));
  const missing = BUILD_TOOLS.filter(
    ({ variable, commands }) => !process.env[variable] && !commands.some(isOnPath),
  ).map(({ name }) => name);
  if (missing.length === 0) return undefined;
  const installer = Object.entries(INSTALLERS).find(([file]) => exists(file))?.[1];
  const install = installer ? `run \`${installer} ${missing.join(' ')}\`` : `install ${missing.join(', ')}`;
  return `${install} and then ${REBUILD}, or install the package from a tarball, which needs no compiler`;
}

function notBuilt(): Obstacle {
  const reason = `the addon is not built for Node ${process.versions.node}`;
  if (exists(join(packageFolder(), 'tsconfig.json')))
    return { code: 'not-built', reason, fix: `run \`npm run build:addon\` in ${packageFolder()}` };
  const toolsFix = missingToolsFix();
  if (toolsFix)
    return { code: 'no-compiler', reason: `${reason}, and tools to build it are missing`, fix: toolsFix };
  // scripts/lib/addon.mjs makes this folder as a build begins.
  if (exists(join(packageFolder(), '.cache', 'addon', process.versions.modules))) {
    const fix = 'run `npm rebuild profiler --foreground-scripts` to see why; it needs g++ 12 or later';
    return { code: 'build-failed', reason: `${reason}, as its build failed`, fix };
  }
  if (hasOtherAddons()) {
    const fix = `run ${REBUILD} under this Node, with install scripts allowed`;
    return { code: 'not-built', reason: `${reason}, only for another Node`, fix };
  }
  return {
    code: 'scripts-skipped',
    reason: `${reason}, as the package's install script did not run`,
    fix: `allow it (npm 12: \`npm install-scripts approve profiler\`; pnpm: \`pnpm approve-builds\`), and run ${REBUILD} without ignore-scripts`,
  };
}

/** By the words of glibc's loader and musl's. */
function notLoaded(cause: string): Obstacle {
  const reason = `the addon did not load (${cause})`;
  if (/(undefined symbol: |relocating .*: )(_ZN\w?2v8|napi_|uv_)|Dynamic loading not supported/.test(cause))
    return { code: 'node-build', reason, fix: USE_OFFICIAL_NODE };
  if (/failed to map segment|Operation not permitted/.test(cause))
    return {
      code: 'not-loaded',
      reason,
      fix: 'install the package on a file system that is not mounted noexec',
    };
  if (cause.includes('Permission denied'))
    return { code: 'not-loaded', reason, fix: 'let this user read that file' };
  const fix = missingToolsFix() ?? `build it for this machine with ${REBUILD}, with install scripts allowed`;
  return { code: 'not-loaded', reason, fix };
}

/** By the words of native/layout/v8_layout.cc, native/engine/isolate_probe.cc and native/platform/linux/. */
function notStarted(reason: string): Obstacle {
  if (/V8|v8dbg_/.test(reason)) return { code: 'node-build', reason, fix: USE_OFFICIAL_NODE };
  if (reason.includes('may not read its own memory'))
    return { code: 'sandbox', reason, fix: 'allow process_vm_readv or pipes in the sandbox' };
  const call = /^(\w+) failed: /.exec(reason)?.[1];
  if (call === 'timer_create' && reason.includes('temporarily unavailable'))
    return { code: 'sandbox', reason, fix: 'raise the limit on pending signals (`ulimit -i`)' };
  return call
    ? { code: 'sandbox', reason, fix: `allow ${call} in the sandbox` }
    : { code: 'not-started', reason };
}

/** For a runtime that no build of the addon could serve. */
function unsupportedTarget(): Obstacle | undefined {
  const [newest] = NATIVE_NODE_MAJORS.slice(-1);
  const runtime = otherRuntime();
  if (runtime)
    return { code: 'runtime', reason: `there is no native engine for ${runtime}`, fix: 'use Node' };
  const { platform, arch, versions } = process;
  const platformReason = whyNoNativeEngine({ platform, arch, versions: { node: String(newest) } });
  if (platformReason) {
    const where = { win32: 'WSL 2 or a Linux container', linux: 'x64 or arm64' }[platform as string];
    const fix = `for exact call sites, run the program on ${where ?? 'Linux, as in a container'}`;
    return { code: 'platform', reason: platformReason, fix };
  }
  const reason = whyNoNativeEngine();
  if (!reason) return undefined;
  if (isNodeTooOld()) return { code: 'node-version', reason, fix: `use Node ${OLDEST_NODE} or later` };
  const next = NATIVE_NODE_MAJORS.find((major) => major > parseInt(versions.node));
  const fix = next ? `use Node ${next}` : `use Node ${newest}, or look for a newer release of profiler`;
  return { code: 'node-version', reason, fix };
}

/** `failure` is what the engine threw, if it was tried. */
export function obstacleOf(failure: unknown): Obstacle {
  const unsupported = unsupportedTarget();
  if (unsupported) return unsupported;
  if (isBundled) {
    return {
      code: 'bundled',
      reason: 'a bundler inlined this package without its addon',
      fix: 'mark "profiler" as external (esbuild: --external:profiler) and install it beside the bundle',
    };
  }
  switch (codeOf(failure)) {
    case 'ERR_DLOPEN_DISABLED':
      return {
        code: 'addons-disabled',
        reason: 'Node was told to load no addons',
        fix: 'pass --allow-addons under the permission model, and leave out --no-addons',
      };
    case 'MODULE_NOT_FOUND':
      return notBuilt();
    case 'ERR_DLOPEN_FAILED':
      return notLoaded(causeOf(failure));
    default:
      return notStarted(causeOf(failure));
  }
}

/** The warning for a value of PROFILER_ENGINE that names no engine. */
export function whyEngineIsIgnored(name: string | undefined): string | undefined {
  if (!name || ENGINE_NAMES.some((known) => known === name)) return undefined;
  return `PROFILER_ENGINE must be one of ${ENGINE_NAMES.join(', ')}, not ${JSON.stringify(name)}. It is ignored.`;
}

export function chosenEngine(name: string): Obstacle {
  return { code: 'chosen', reason: `PROFILER_ENGINE is ${name}`, fix: 'unset PROFILER_ENGINE' };
}

/** The reason and the fix as one clause. */
export function explain({ reason, fix }: Obstacle): string {
  return fix ? `${reason}; ${fix}` : reason;
}
