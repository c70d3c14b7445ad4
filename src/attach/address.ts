// Connects to a listener's abstract address: a zero byte, its name, and zeros up to the address's full size.
import { connect, Socket } from 'node:net';
import { getSystemErrorName } from 'node:util';
import { loadAddon } from '../sampling/addon';

export const ADDRESS_BYTES = 108;
/**
 * libuv 1.48 to 1.50 refuse zeros after the first byte. Leaving the zeros out is no way round: they then connect
 * to a shorter address, which is another one.
 */
export const libuvRefusesAddress = /^1\.(48|49|50)\./.test(process.versions.uv);

function connectByAddon(name: string): Socket | undefined {
  let fd: number;
  try {
    fd = loadAddon().connectToListener(name);
  } catch {
    return undefined;
  }
  if (fd >= 0) return new Socket({ fd, readable: true, writable: true });
  const code = getSystemErrorName(fd);
  return new Socket().destroy(Object.assign(new Error(`connect ${code}`), { code }));
}

/** The socket emits any failure to connect. Undefined if this Node needs the addon to connect, and cannot load it. */
export function connectToListener(name: string): Socket | undefined {
  if (libuvRefusesAddress) return connectByAddon(name);
  return connect({ path: `\0${name}`.padEnd(ADDRESS_BYTES, '\0') });
}
