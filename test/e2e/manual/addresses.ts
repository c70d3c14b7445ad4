// Keeps a page from using a port that is taken, and from sending anything to an address that it only shows.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

const PORT = /(?<=listen\(|\bport\W{1,6}|localhost:|127\.0\.0\.1:)\d{4,5}\b/gi;
const OTHER_MACHINE = /\bhttps?:\/\/(?!(?:localhost|127\.0\.0\.1)[:/])[\w.:@-]+/g;

export const portsIn = (text: string): string[] => text.match(PORT) ?? [];

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** The page with free ports, and with other machines replaced by a server that accepts anything. */
export async function withLocalAddresses(page: string): Promise<string> {
  const sink = createServer((request, response) => request.resume().on('end', () => response.end()));
  const sinkPort = await listen(sink);
  onTestFinished(() => void sink.close());

  const holders = new Map(portsIn(page).map((shown) => [shown, createServer()]));
  const free = new Map<string, number>();
  for (const [shown, holder] of holders) free.set(shown, await listen(holder));
  for (const holder of holders.values()) await once(holder.close(), 'close');
  return page
    .replace(PORT, (shown) => String(free.get(shown)))
    .replace(OTHER_MACHINE, `http://127.0.0.1:${sinkPort}`);
}

/** Asks the kernel, since a trial connection would be in the server's profile. */
export function isListening(port: string): boolean {
  const hex = Number(port).toString(16).toUpperCase().padStart(4, '0');
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter((table) => existsSync(table))
    .some((table) => new RegExp(`:${hex} 0+:0000 0A `).test(readFileSync(table, 'utf8')));
}
