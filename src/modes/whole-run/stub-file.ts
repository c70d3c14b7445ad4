// Node dies of a preload that it cannot find, and a deploy may delete this package at any time. So children and
// workers preload a copy of the stub, which lies outside the package and stays there after the run.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { packageFolder } from '../../sampling/location';
import { crc32 } from './notice-stream';

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

// Taken now, since a program's tests may replace them later.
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

/** False also once another release has taken our place. In a worker, its code would meet our loaded addon. */
export function packageIsThere(): boolean {
  try {
    return existsSync(packagedStub()) && readManifest() === firstManifest;
  } catch {
    // The permission model forbids the question.
    return false;
  }
}

/** Our folder in `parent`. Throws unless it is one in which no other user could put code for us to run. */
function ownFolder(parent: string): string {
  const uid = process.geteuid?.();
  const folder = join(parent, `profiler-stub-${uid ?? 'user'}`);
  // The stub holds no secret, and a child may become another user before it starts Node.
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
    // Named by its content, so that releases do not replace each other's.
    stub = { name: `profiler-stub-${crc32(code).toString(16)}.cjs`, code };
  }
  const path = join(folder, stub.name);
  // A power cut can leave a file empty.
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

/** What `write` returns for the first of our folders that it can write to. */
function inOwnFolder(write: (folder: string) => string): string | undefined {
  // The permission model lets us read this package, and perhaps nothing else.
  if (Object.hasOwn(process, 'permission')) return undefined;
  const { TMPDIR, TEMP } = process.env;
  // The folder that is cleaned out least often comes first.
  for (const parent of process.platform === 'win32' ? [TEMP] : ['/var/tmp', '/tmp', TMPDIR, '/dev/shm']) {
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
