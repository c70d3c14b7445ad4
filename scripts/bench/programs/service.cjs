// A Fastify service whose route awaits twice and returns 20 records. It prints its port.
if (process.env.BENCH_TELEMETRY) require('./telemetry.cjs');
const fastify = require('fastify');
const compute = require('./compute.cjs');

const orders = Array.from({ length: 400 }, (_, id) => ({ id, user: id % 20, total: (id * 37) % 101 }));
const database = () => new Promise(setImmediate);
async function loadOrders(user) {
  await database();
  return orders.filter((order) => order.user === user);
}

const app = fastify();
if (process.env.BENCH_LABELS) {
  const { withLabels } = require('../../..');
  app.addHook('preHandler', ({ routeOptions, params }, _reply, done) => {
    withLabels({ route: routeOptions.url, user: params.id }, done);
  });
}
app.get('/users/:id', async (request) => {
  compute(Number(request.headers['x-work']));
  const found = await loadOrders(Number(request.params.id));
  await database();
  return { orders: found.sort((a, b) => a.total - b.total), count: found.length };
});

app.listen({ host: '127.0.0.1', port: 0 }).then(() => console.log(String(app.server.address().port)));
