// Prints what a handler can see of its request and response, with as many listeners as Node allows in silence.
const { once } = require('node:events');
const http = require('node:http');
const http2 = require('node:http2');
const fastify = require('fastify');

const host = '127.0.0.1';
process.on('warning', ({ name }) => console.log(name));

function handle(request, response) {
  for (const emitter of [request, response]) {
    console.log(emitter.listenerCount('close'), Object.keys(emitter), Object.getOwnPropertySymbols(emitter));
    while (emitter.listenerCount('close') < 10) emitter.on('close', () => {});
  }
  if (request.url === '/bare') response.removeAllListeners('close');
  response.end();
}

async function get(port, path) {
  const [response] = await once(http.get({ host, port, path, agent: false }), 'response');
  await once(response.resume(), 'end');
}

async function main() {
  const app = fastify().get('/*', (request, reply) => handle(request.raw, reply.hijack().raw));
  await app.listen({ host, port: 0 });
  for (const path of ['/', '/bare']) await get(app.server.address().port, path);
  await app.close();

  const server = http2.createServer(handle);
  await once(server.listen(0, host), 'listening');
  const session = http2.connect(`http://${host}:${server.address().port}`);
  await once(session.request({ ':path': '/bare' }).resume(), 'end');
  session.close();
  server.close();
}

main();
