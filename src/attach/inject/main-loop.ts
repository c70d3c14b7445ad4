// Reads libuv's main event loop from another process's memory, without stopping it. The structures are found by their
// shape and not by symbols, so a stripped Node can be read too.
import { openSync, readSync } from 'node:fs';
import { partitionPoint } from '../../base/search';
import { type Mapping, mappingsOf } from './images';

// Offsets in uv_loop_t and uv_signal_t. They are part of libuv 1's binary interface on 64-bit Linux.
const LOOP = { handles: 16, pollDescriptor: 64, time: 544 };
const HANDLE = { loop: 8, type: 16, link: 32, signal: 104, left: 112, right: 120, size: 128 };
const UV_SIGNAL = 16;
const WORD = 8;
/** Node's static variables take under 1 MB. What follows them in the same mapping may be a whole heap. */
const MOST_STATIC_BYTES = 4 * 2 ** 20;

/** A word that is too large to be exact is no address in a process's own memory. */
const wordIn = (bytes: Buffer, offset: number) =>
  bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;

export class MainLoop {
  readonly #memory: number;
  readonly #pid: number;
  #address = 0;
  /** The static variables of the file that holds libuv. */
  #statics: Mapping[] = [];

  private constructor(pid: number) {
    this.#pid = pid;
    this.#memory = openSync(`/proc/${pid}/mem`, 'r');
  }

  /** Throws if we may not read the process's memory. Undefined if it holds no loop. */
  static of(pid: number): MainLoop | undefined {
    const loop = new MainLoop(pid);
    for (const statics of staticsByFile(mappingsOf(pid))) {
      for (const { at, word } of loop.#pointersIn(statics)) {
        // A loop's list of handles begins with a link to a handle, and every handle points to its loop.
        const address = at - LOOP.handles;
        if (loop.#word(word - HANDLE.link + HANDLE.loop) !== address || loop.#word(word + WORD) !== at)
          continue;
        [loop.#address, loop.#statics] = [address, statics];
        return loop;
      }
    }
    return undefined;
  }

  /** The descriptor on which the loop waits for events. */
  get pollDescriptor(): number {
    return this.#bytes(this.#address + LOOP.pollDescriptor, 4).readInt32LE();
  }

  /** The loop's own clock, which moves only as the loop turns or a timer is set. */
  get time(): number {
    return this.#word(this.#address + LOOP.time);
  }

  /** Whether the program listens for a signal. libuv keeps such listeners in a tree, whose root is a static variable. */
  listensFor(signal: number): boolean {
    const addresses = new Set(Array.from(this.#pointersIn(this.#statics), ({ word }) => word));
    for (const address of addresses) {
      const handle = this.#bytes(address, HANDLE.size);
      if (handle.readInt32LE(HANDLE.type) !== UV_SIGNAL || wordIn(handle, HANDLE.loop) !== this.#address)
        continue;
      if (handle.readInt32LE(HANDLE.signal) === signal) return true;
      addresses.add(wordIn(handle, HANDLE.left)).add(wordIn(handle, HANDLE.right));
    }
    return false;
  }

  /** Each word that points to writable memory, with its own address. */
  *#pointersIn(statics: readonly Mapping[]): Generator<{ at: number; word: number }> {
    const writable = mappingsOf(this.#pid).filter((mapping) => mapping.isWritable);
    for (const { start, end } of statics) {
      const bytes = this.#bytes(start, Math.min(end - start, MOST_STATIC_BYTES));
      for (let offset = 0; offset < bytes.length; offset += WORD) {
        const word = wordIn(bytes, offset);
        if (word > 0 && word % WORD === 0 && isInAny(writable, word)) yield { at: start + offset, word };
      }
    }
  }

  #word(address: number): number {
    return wordIn(this.#bytes(address, WORD), 0);
  }

  /** Zeros where nothing is mapped. */
  #bytes(address: number, size: number): Buffer {
    const bytes = Buffer.alloc(size);
    try {
      if (address > 0) readSync(this.#memory, bytes, 0, size, address);
    } catch {
      // The word only looked like a pointer, or the process has ended.
    }
    return bytes;
  }
}

/** For each mapped file, its writable part and the unnamed memory just after it, where the variables that start as zero lie. */
function staticsByFile(mappings: readonly Mapping[]): Mapping[][] {
  return mappings.flatMap((mapping, index) => {
    if (!mapping.isWritable || !mapping.path.startsWith('/') || mapping.path.endsWith('.node')) return [];
    const next = mappings.at(index + 1);
    const isItsOwn = next?.start === mapping.end && next.isWritable && !next.path.startsWith('/');
    return [isItsOwn ? [mapping, next] : [mapping]];
  });
}

function isInAny(sorted: readonly Mapping[], address: number): boolean {
  const index = partitionPoint(sorted.length, (at) => sorted[at].end <= address);
  return index < sorted.length && sorted[index].start <= address;
}
