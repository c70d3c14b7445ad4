// Wraps the `emit` of responses in each way that tracing tools do, and prints the events that each wrapper saw.
const { EventEmitter, once } = require('node:events');
const http = require('node:http');

const { prototype } = http.ServerResponse;
const seen = [];

/** Returns a function that undoes it. */
function wrapEmit(owner, name) {
  const { emit } = owner;
  owner.emit = function (event, ...args) {
    const hadListeners = emit.call(this, event, ...args);
    if (this instanceof http.ServerResponse) seen.push(`${name} ${event} ${hadListeners}`);
    return hadListeners;
  };
  return () => (owner.emit = emit);
}

class OwnResponse extends http.ServerResponse {}

async function serve(options, onRequest = () => {}) {
  let closed;
  const server = http.createServer(options, (_, response) => {
    onRequest(response);
    closed = once(response, 'close');
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const request = http.get({ host: '127.0.0.1', port: server.address().port, agent: false });
  const [response] = await once(request, 'response');
  await once(response.resume(), 'end');
  await closed;
  server.close();
}

async function main() {
  wrapEmit(EventEmitter.prototype, 'first');
  await serve({});
  await serve({}, (response) => wrapEmit(response, 'instance'));
  await serve({}, (response) => Object.setPrototypeOf(response, Object.create(prototype)));
  wrapEmit(http.OutgoingMessage.prototype, 'parent');
  await serve({});
  await serve({ ServerResponse: OwnResponse }, () => wrapEmit(OwnResponse.prototype, 'subclass'));
  let unwrap;
  await serve({}, () => (unwrap = wrapEmit(prototype, 'class')));
  await serve({});
  unwrap();
  await serve({});
  delete prototype.emit;
  await serve({});
  console.log(seen.join('\n'));
}

main();
