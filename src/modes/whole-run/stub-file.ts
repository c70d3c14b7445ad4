// Node exits if it cannot find a preload, and a deploy may delete this package at any time. So children and workers
// preload a copy of the stub, which lies outside the package and stays there after the run.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { packageFolder } from '../../base/location';
import { plainCrc32 } from '../../wire/plain-crc32';

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

// Saved at load, since the program's tests may replace them later.
const { existsSync, lstatSync, readFileSync, statSync } = fs;
const realpathSync = fs.realpathSync.native;

let stub: { readonly name: string; readonly code: Buffer } | undefined;

export const packagedStub = () => join(packageFolder(), 'dist', 'modes', 'profiler-stub.js');

function readManifest(): string | undefined {
  try {
    return readFileSync(join(packageFolder(), 'package.json'), 'utf8');
  } catch {
    return undefined;
  }
}

const firstManifest = readManifest();

/**
 * Whether this package is still on disk. Another release in its place does not count, since in a worker that release's
 * code would meet the addon that we have loaded.
 */
export function packageIsThere(): boolean {
  try {
    return existsSync(packagedStub()) && readManifest() === firstManifest;
  } catch {
    // The permission model forbids the check.
    return false;
  }
}

/** Makes our folder in `parent`. Throws if another user could put code there for us to run. */
function ownFolder(parent: string): string {
  const uid = process.geteuid?.();
  const folder = join(parent, `profiler-stub-${uid ?? 'user'}`);
  // Anyone may read the folder. The stub holds no secret, and a child may become another user before it starts Node.
  if (!existsSync(folder) && fs.mkdirSync(folder, { recursive: true, mode: 0o755 }))
    fs.chmodSync(folder, 0o755);
  const [outer, inner] = [statSync(parent), lstatSync(folder)];
  const isInSafeParent = !(outer.mode & WRITABLE_BY_OTHERS) || outer.mode & STICKY;
  const isOwn = inner.isDirectory() && inner.uid === uid && !(inner.mode & WRITABLE_BY_OTHERS);
  if (uid !== undefined && !(isInSafeParent && isOwn)) throw new Error(`Another user can change ${folder}`);
  return folder;
}

function copyInto(folder: string): string {
  if (!stub) {
    const code = readFileSync(packagedStub());
    // The copy is named by its content, so that two releases do not replace each other's.
    stub = { name: `profiler-stub-${plainCrc32(code).toString(16)}.cjs`, code };
  }
  const path = join(folder, stub.name);
  // The size is checked, since a power cut can leave a file empty.
  if (statSync(path, { throwIfNoEntry: false })?.size === stub.code.length) return path;
  const draft = `${path}.${process.pid}-${threadId}-${process.hrtime.bigint()}`;
  try {
    fs.writeFileSync(draft, stub.code, { flag: 'wx', flush: true });
    fs.chmodSync(draft, 0o644);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return path;
}

/** Calls `write` with our folder in each temporary folder in turn, and returns the first result that it gives. */
function inOwnFolder(write: (folder: string) => string): string | undefined {
  // Under the permission model, a child may be able to read this package and nothing else, so no copy is made.
  if (Object.hasOwn(process, 'permission')) return undefined;
  const { TMPDIR, TEMP, TMP } = process.env;
  // The folder that is cleaned out least often comes first.
  for (const parent of process.platform === 'win32'
    ? [TEMP, TMP]
    : ['/var/tmp', '/tmp', TMPDIR, '/dev/shm']) {
    try {
      if (parent) return write(ownFolder(realpathSync(parent)));
    } catch {
      // The next may be writable.
    }
  }
  return undefined;
}

/** The path of the copy, which is made if it is missing. Undefined if there is no safe place for it. */
export const copiedStub = () => inOwnFolder(copyInto);

/** A folder for NODE_PATH, in which `profiler/register` is an empty module. */
export function emptyRegisterFolder(): string | undefined {
  return inOwnFolder((folder) => {
    fs.mkdirSync(join(folder, 'profiler'), { recursive: true, mode: 0o755 });
    fs.writeFileSync(join(folder, 'profiler', 'register.js'), '', { mode: 0o644 });
    return folder;
  });
}
