// Keeps a service saturated: each connection sends its next request as soon as it has an answer. It parses nothing
// and reuses its buffers, so a request costs it far less than it costs the service.
import { once } from 'node:events';
import { connect } from 'node:net';

const CONNECTIONS = 20;
const USERS = 20;
/** A good answer ends with its count of orders, and an error with a quoted message. */
const LAST_BYTES = Buffer.from('0}');
const PATIENCE_MS = 30_000;

const readBuffer = Buffer.alloc(1 << 16);

export class Load {
  #sockets;
  #onAnswer;
  #onFailure;

  static async open(port) {
    const load = new Load(port);
    await Promise.all(load.#sockets.map((socket) => once(socket, 'connect')));
    return load;
  }

  constructor(port) {
    this.#sockets = Array.from({ length: CONNECTIONS }, (_, index) => {
      const callback = (length, bytes) => {
        if (bytes[length - 2] === LAST_BYTES[0] && bytes[length - 1] === LAST_BYTES[1]) this.#onAnswer(index);
      };
      const onread = { buffer: readBuffer, callback };
      return connect({ port, host: '127.0.0.1', noDelay: true, onread })
        .on('error', (error) => this.#onFailure?.(error))
        .on('end', () => this.#onFailure?.(new Error('the service closed a connection')));
    });
  }

  /**
   * Sends requests for `ms` milliseconds or until there were `most`, and waits for the last answers. `work` is how
   * many steps of computing each asks for. The latencies leave out each connection's first, which meets cold caches.
   */
  run({ ms = Infinity, most = Infinity, work = 0 }) {
    const requests = Array.from({ length: USERS }, (_, user) =>
      Buffer.from(`GET /users/${user} HTTP/1.1\r\nHost: localhost\r\nX-Work: ${work}\r\n\r\n`),
    );
    const sentAt = new Float64Array(CONNECTIONS);
    const latencies = [];
    const began = performance.now();
    let [sent, answered, watchdog] = [0, 0];
    const send = (index, now) => {
      sentAt[index] = now;
      this.#sockets[index].write(requests[sent++ % USERS]);
    };
    return new Promise((resolve, reject) => {
      let answeredBefore = 0;
      watchdog = setInterval(() => {
        if (answered === answeredBefore) reject(new Error('the service gives no good answers'));
        answeredBefore = answered;
      }, PATIENCE_MS);
      this.#onFailure = reject;
      this.#onAnswer = (index) => {
        const now = performance.now();
        answered++;
        if (sentAt[index] !== began) latencies.push(now - sentAt[index]);
        if (now - began < ms && sent < most) send(index, now);
        else if (answered === sent) resolve({ requests: answered, ms: now - began, latencies });
      };
      for (let index = 0; index < CONNECTIONS; index++) send(index, began);
    }).finally(() => clearInterval(watchdog));
  }

  close() {
    for (const socket of this.#sockets) socket.destroy();
  }
}
