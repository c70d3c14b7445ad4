// Finds a process's debugger among its listening sockets, from /proc alone. Asking each port in turn would send
// requests to the program's own servers.
import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import { idsIn, read } from '../processes';

export interface ListeningSocket {
  readonly inode: number;
  /** As a URL spells it. An address that stands for every interface is given as the loopback address. */
  readonly host: string;
  readonly port: number;
}

const LISTENING = '0A';
const ROW = /^ *\d+: (\w+):(\w+) \S+ (\w\w)(?: +\S+){5} +(\d+) .*\n/gm;

/** The kernel prints an address as 32-bit numbers in the machine's byte order. */
function hostIn(hexadecimal: string): string {
  const bytes = Buffer.from(hexadecimal, 'hex').swap32();
  const isAny = bytes.every((byte) => byte === 0);
  if (bytes.length === 4) return isAny ? '127.0.0.1' : bytes.join('.');
  return isAny ? '[::1]' : `[${bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:')}]`;
}

/** A table lists the listening sockets first. Reading on, through a busy server's connections, would be slow. */
function listeningRowsIn(table: string): string[][] {
  let fd: number;
  try {
    fd = openSync(table, 'r');
  } catch {
    // The kernel has no IPv6.
    return [];
  }
  const piece = Buffer.alloc(4096);
  let text = '';
  let rows: string[][] = [];
  for (let size; rows.every((row) => row[3] === LISTENING) && (size = readSync(fd, piece)) > 0;) {
    text += piece.toString('latin1', 0, size);
    rows = [...text.matchAll(ROW)];
  }
  closeSync(fd);
  return rows.filter((row) => row[3] === LISTENING);
}

/** Those of every process that shares our network. */
export function listeningSockets(): ListeningSocket[] {
  return ['/proc/self/net/tcp', '/proc/self/net/tcp6'].flatMap(listeningRowsIn).map((row) => ({
    inode: Number(row[4]),
    host: hostIn(row[1]),
    port: parseInt(row[2], 16),
  }));
}

/** What each descriptor stands for, such as `socket:[123]`, lowest descriptor first. */
function descriptorsOf(pid: number): Map<number, string> {
  const targets = new Map<number, string>();
  for (const fd of idsIn(`/proc/${pid}/fd`).sort((a, b) => a - b)) {
    try {
      targets.set(fd, readlinkSync(`/proc/${pid}/fd/${fd}`));
    } catch {
      // It was closed just now.
    }
  }
  return targets;
}

const targetOf = ({ inode }: ListeningSocket) => `socket:[${inode}]`;

/** Lowest descriptor first. */
export function socketsOf(pid: number): ListeningSocket[] {
  const sockets = new Map(listeningSockets().map((socket) => [targetOf(socket), socket]));
  return [...descriptorsOf(pid).values()].flatMap((target) => sockets.get(target) ?? []);
}

export function isListening({ inode }: ListeningSocket): boolean {
  return listeningSockets().some((socket) => socket.inode === inode);
}

const EVENT_LOOP = 'anon_inode:[eventpoll]';

export function eventLoopCountOf(pid: number): number {
  return [...descriptorsOf(pid).values()].filter((target) => target === EVENT_LOOP).length;
}

/** For each event loop of a process, what it watches. */
function loopsIn(pid: number, descriptors: ReadonlyMap<number, string>): (string | undefined)[][] {
  return [...descriptors]
    .filter(([, target]) => target === EVENT_LOOP)
    .map(([fd]) => [...read(`/proc/${pid}/fdinfo/${fd}`).matchAll(/^tfd: +(\d+)/gm)])
    .map((watched) => watched.map(([, fd]) => descriptors.get(Number(fd))));
}

/**
 * Notices a debugger that opens after this is made. Its socket is new, and is either on the expected port or watched
 * by a new event loop. Every loop has a pipe of its own, by which the old ones are known.
 */
export class DebuggerWatch {
  readonly #oldPipes: Set<string | undefined>;
  readonly #ruledOut: Set<number>;

  constructor(
    private readonly pid: number,
    private readonly expectedPort: number,
  ) {
    this.#oldPipes = new Set([...descriptorsOf(pid).values()].filter((target) => target.startsWith('pipe:')));
    this.#ruledOut = new Set(listeningSockets().map(({ inode }) => inode));
  }

  /** The sockets that may be the debugger's. */
  look(): ListeningSocket[] {
    const fresh = listeningSockets().filter(({ inode }) => !this.#ruledOut.has(inode));
    if (fresh.length === 0) return [];
    const descriptors = descriptorsOf(this.pid);
    const own = new Set(descriptors.values());
    const loops = loopsIn(this.pid, descriptors);
    return fresh.filter((socket) => {
      const loop = loops.find((watched) => watched.includes(targetOf(socket)));
      const isOwn = own.has(targetOf(socket));
      if (isOwn && socket.port === this.expectedPort) return true;
      // A socket listens a moment before its loop watches it, so one with no loop yet gets another look.
      if (isOwn && !loop) return false;
      if (loop && !loop.some((target) => this.#oldPipes.has(target))) return true;
      this.ruleOut(socket);
      return false;
    });
  }

  ruleOut({ inode }: ListeningSocket): void {
    this.#ruledOut.add(inode);
  }
}
