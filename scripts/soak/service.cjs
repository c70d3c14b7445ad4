// A small shop's API on two cluster workers. Its cache is bounded and turns over, so that objects grow old and die.
const cluster = require('node:cluster');

const WORKERS = 2;
const CACHED_ORDERS = 2000;

function primary() {
  const workers = Array.from({ length: WORKERS }, () => cluster.fork());
  let listening = 0;
  cluster.on('listening', (_, { port }) => {
    if (++listening === WORKERS) process.send({ port, workers: workers.map((worker) => worker.process.pid) });
  });
  cluster.on('message', (_, message) => process.connected && process.send(message));
  cluster.on('exit', (_, code) => (process.exitCode ||= code ?? 1));
  process.on('disconnect', () => cluster.disconnect());
}

function orderOf(id) {
  const lines = Array.from({ length: 20 + (id % 40) }, (_, index) => ({
    sku: `sku-${(id * 7919 + index * 104729) % 100000}`,
    title: `Item ${index} of order ${id}`,
    cents: (id * 31 + index * 977) % 10000,
  }));
  return { id, lines, cents: lines.reduce((sum, line) => sum + line.cents, 0) };
}

function worker() {
  const { createHash } = require('node:crypto');
  const { constants, PerformanceObserver } = require('node:perf_hooks');
  const { setImmediate: nextTurn } = require('node:timers/promises');
  const { withLabels } = require('../../dist/index.js');
  const app = require('fastify')();
  const cache = new Map();

  async function load(id) {
    await nextTurn();
    if (!cache.has(id)) cache.set(id, orderOf(id));
    const order = cache.get(id);
    if (cache.size > CACHED_ORDERS) cache.delete(cache.keys().next().value);
    return order;
  }

  const route = (method, url, handle) =>
    app.route({
      method,
      url,
      handler: (request) =>
        withLabels({ route: url, tenant: request.headers['x-tenant'] }, () => handle(request)),
    });
  route('GET', '/orders/:id', ({ params }) => load(Number(params.id)));
  route('GET', '/search/:id', async ({ params }) => {
    const orders = await Promise.all([1, 2, 3, 4].map((step) => load(Number(params.id) + step)));
    const lines = orders.flatMap((order) => order.lines).filter((line) => /[1-5]$/.test(line.sku));
    return lines.sort((a, b) => a.title.localeCompare(b.title)).slice(0, 10);
  });
  route('POST', '/checkout/:id', async ({ params, body }) => {
    const order = structuredClone(await load(Number(params.id)));
    return { ...body, receipt: createHash('sha256').update(JSON.stringify(order)).digest('hex') };
  });

  new PerformanceObserver((list) => {
    const full = list
      .getEntries()
      .filter(({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR);
    if (full.length > 0 && process.connected) process.send({ fullCollections: full.length });
  }).observe({ entryTypes: ['gc'] });
  void app.listen({ port: 0, host: '127.0.0.1' });
}

if (cluster.isPrimary) primary();
else worker();
