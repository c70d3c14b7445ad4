// The files that a process has mapped, and which Node they are. The process's executable is never run to find out:
// it may be a packaged program, which would start a second copy of the service.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { read } from '../processes';

export interface Mapping {
  readonly start: number;
  readonly end: number;
  readonly isWritable: boolean;
  /** Empty for memory that no file backs. */
  readonly path: string;
}

/** Node's debugger introduces itself with this and its version, so only a Node that has a debugger holds it. */
const DEBUGGER_NAME = 'node.js/v';
const VERSION = /^\d+\.\d+\.\d+/;
const LONGEST_VERSION = 16;
const PIECE_BYTES = 2 ** 20;

export function mappingsOf(pid: number): Mapping[] {
  const lines = read(`/proc/${pid}/maps`).matchAll(/^(\w+)-(\w+) .(.).. \S+ \S+ \S+ *(.*)$/gm);
  return [...lines].map(([, start, end, writable, path]) => ({
    start: parseInt(start, 16),
    end: parseInt(end, 16),
    isWritable: writable === 'w',
    path,
  }));
}

function versionInFile(path: string): string | undefined {
  const fd = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(PIECE_BYTES + DEBUGGER_NAME.length + LONGEST_VERSION);
    // The pieces overlap, so that each name is whole in the piece in which it starts.
    for (let offset = 0; ; offset += PIECE_BYTES) {
      const piece = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
      if (piece.length === 0) return undefined;
      for (let at = -1; (at = piece.indexOf(DEBUGGER_NAME, at + 1)) >= 0 && at < PIECE_BYTES;) {
        const from = at + DEBUGGER_NAME.length;
        const version = VERSION.exec(piece.toString('latin1', from, from + LONGEST_VERSION));
        if (version) return version[0];
      }
    }
  } finally {
    closeSync(fd);
  }
}

/** By the file's identity. The processes of a cluster share one file of over 100 MB. */
const versions = new Map<string, string | undefined>();

function versionIn(path: string): string | undefined {
  try {
    const { dev, ino, mtimeMs } = statSync(path);
    const identity = [dev, ino, mtimeMs].join();
    if (!versions.has(identity)) versions.set(identity, versionInFile(path));
    return versions.get(identity);
  } catch {
    return undefined;
  }
}

/** The version of the Node that a process runs. Undefined if it runs none, or one built without a debugger. */
export function nodeVersionOf(pid: number): string | undefined {
  // Distributions put Node in a library. A program that was started through its loader is mapped as a library is.
  const libraries = mappingsOf(pid).filter(({ path }) => /^(node|libnode\.so.*)$/.test(basename(path)));
  const paths = new Set(libraries.map(({ path }) => `/proc/${pid}/root${path}`));
  for (const path of [`/proc/${pid}/exe`, ...paths]) {
    const version = versionIn(path);
    if (version) return version;
  }
  return undefined;
}
