// Serves each request by a route of its own, which it then drops. Prints the bytes of heap that a route leaves.
const { once } = require('node:events');
const http = require('node:http');

/** A long pattern makes a leak stand out. */
const PADDING = 'x'.repeat(4000);
let routes = 0;

// What `--track http` reads of an Express request.
const server = http.createServer((request, response) => {
  Object.assign(request, { originalUrl: '/', route: { path: Buffer.from(`/${routes++}/${PADDING}`).toString() } });
  response.end();
});

async function heapAfter(requests) {
  while (requests--) {
    const [response] = await once(http.get({ host: '127.0.0.1', port: server.address().port }), 'response');
    await once(response.resume(), 'end');
  }
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

server.listen(0, '127.0.0.1', async () => {
  const before = await heapAfter(1100);
  console.log(((await heapAfter(1000)) - before) / 1000);
  server.close();
});
