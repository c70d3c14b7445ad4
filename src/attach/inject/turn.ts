// Only one injection at a time may work on a process. A second would take the first one's debugger for the operator's,
// or send a signal that opens the port again just after the first has closed it.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../base/messages';
import { ADDRESS_BYTES } from '../address';
import { type Order, Refused } from './order';

const LONGEST_WAIT_MS = 10_000;
const TRY_EVERY_MS = 50;

/** The turn is an abstract socket's name, which the kernel takes back when our process ends. */
export async function takeTurn({ pid, startTick }: Order, stop: AbortSignal): Promise<void> {
  // The name is padded, since releases of libuv disagree on the address of a shorter one.
  const path = `\0profiler injects ${pid} ${startTick}`.padEnd(ADDRESS_BYTES, '.');
  for (const end = performance.now() + LONGEST_WAIT_MS; performance.now() < end;) {
    try {
      await once(createServer((socket) => socket.destroy()).listen(path), 'listening');
      return;
    } catch (error) {
      if (codeOf(error) !== 'EADDRINUSE') throw error;
    }
    await sleep(TRY_EVERY_MS, undefined, { signal: stop });
  }
  throw new Refused('taken');
}
