// Serves a fixed load from another process, and prints its throughput. Arguments: requests, and any of
// "hooks", "labels" and "detours".
const { createHook, executionAsyncResource } = require('node:async_hooks');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const fastify = require('fastify');

const requests = Number(process.argv[2]);
const hasDetours = process.argv.includes('detours');
if (process.argv.includes('hooks'))
  createHook({ init() {}, before: executionAsyncResource, after() {} }).enable();

const orders = Array.from({ length: 400 }, (_, id) => ({ id, user: id % 20, total: (id * 37) % 101 }));
const database = () => new Promise(setImmediate);
async function loadOrders(user) {
  await database();
  return orders.filter((order) => order.user === user);
}

function detour() {
  for (const end = performance.now() + 40; performance.now() < end;) JSON.stringify(orders);
}

let handled = 0;
const app = fastify();
if (process.argv.includes('labels')) {
  const { withLabels } = require('../..');
  app.addHook('preHandler', ({ routeOptions, params }, _reply, done) => {
    withLabels({ route: routeOptions.url, user: params.id }, done);
  });
}
app.get('/users/:id', async (request) => {
  if (hasDetours && ++handled % 200 === 0) detour();
  const found = await loadOrders(Number(request.params.id));
  await database();
  return { orders: found.sort((a, b) => a.total - b.total), count: found.length };
});

let warm;
let served = 0;
app.server.on('request', () => {
  if (++served === Math.ceil(requests / 3))
    warm = { served, cpu: process.cpuUsage(), time: performance.now() };
  if (served < requests) return;
  const { user, system } = process.cpuUsage(warm.cpu);
  const count = served - warm.served;
  const perSecond = (1000 * count) / (performance.now() - warm.time);
  console.log(JSON.stringify({ perSecond, cpuMicros: (user + system) / count }));
});

app.listen({ host: '127.0.0.1', port: 0 }).then(async () => {
  // Under another name for Node, the load is not sampled along with the service.
  const shell = ['-c', 'exec "$@"', 'sh', process.execPath];
  const options = { execPath: '/bin/sh', execArgv: shell, env: {} };
  const [code] = await once(
    fork(join(__dirname, 'load.cjs'), [app.server.address().port, requests], options),
    'exit',
  );
  process.exitCode = code;
  await app.close();
});
