// The little of WebSocket that Node's debugger speaks: whole text frames. Node's own client takes longer to load than
// all the rest of an injection, during which the target's port would be open.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

const WHOLE_TEXT = 0x81;
const CLOSE = 0x88;
const MASKED = 0x80;
/** In place of a frame's length, these say that the length follows in 2 or in 8 bytes. */
const [SHORT_LENGTH, LONG_LENGTH] = [126, 127];

/** Rejects if the other side does not take the connection. */
export async function openWebSocket(url: string): Promise<Socket> {
  const request = get(url, {
    agent: false,
    headers: {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': '13',
      'Sec-WebSocket-Key': randomBytes(16).toString('base64'),
    },
  });
  request.on('response', () => request.emit('error', new Error('its debugger refused the connection')));
  const [, socket] = (await once(request, 'upgrade')) as [unknown, Socket];
  return socket.setNoDelay();
}

/** A client must mask what it sends. A mask of zeros leaves the text as it is. */
export function frameOf(text: string): Buffer {
  const payload = Buffer.from(text);
  const head = Buffer.alloc(14);
  head.set([WHOLE_TEXT, MASKED | LONG_LENGTH]);
  head.writeBigUInt64BE(BigInt(payload.length), 2);
  return Buffer.concat([head, payload]);
}

/** Calls `onText` for each text frame. Hangs up as soon as it is asked to, as the target's main thread waits for that. */
export function readFrames(socket: Duplex, onText: (text: string) => void): void {
  let unread = Buffer.alloc(0);
  socket.on('data', (bytes: Buffer) => {
    unread = Buffer.concat([unread, bytes]);
    while (unread.length >= 2) {
      const start = unread[1] === LONG_LENGTH ? 10 : unread[1] === SHORT_LENGTH ? 4 : 2;
      if (unread.length < start) return;
      const lengthBytes = Math.min(start - 2, 4);
      const end = start + (lengthBytes ? unread.readUIntBE(start - lengthBytes, lengthBytes) : unread[1]);
      if (unread.length < end) return;
      if (unread[0] === WHOLE_TEXT) onText(unread.toString('utf8', start, end));
      if (unread[0] === CLOSE) socket.destroy();
      unread = unread.subarray(end);
    }
  });
}
