// A Fastify service that labels its requests, loads itself, and prints the time that each tenant's work took.
const { setTimeout: sleep } = require('node:timers/promises');
const { Agent, request } = require('node:http');
const { json } = require('node:stream/consumers');
const fastify = require('fastify');
const { withLabels } = require('../../..');

const clocked = { small: 0, large: 0 };
function compute(tenant, rounds) {
  const start = performance.now();
  let x = 1;
  for (let i = 0; i < rounds; i++) x = Math.sqrt(x + i);
  globalThis.sink = x;
  clocked[tenant] += performance.now() - start;
}
const forSmall = () => compute('small', 1e5);
const forLarge = () => compute('large', 3e5);

const app = fastify();
app.addHook('preHandler', (request, _reply, done) => {
  withLabels({ route: request.routeOptions.url, tenant: request.headers['x-tenant'] }, done);
});
async function handle({ headers }) {
  const work = headers['x-tenant'] === 'small' ? forSmall : forLarge;
  work();
  await sleep(Math.random() * 3);
  work();
  await null;
  work();
  return {};
}
app.get('/orders/:id', handle);
app.post('/cart', handle);

const agent = new Agent({ keepAlive: true });
async function client(port, first) {
  for (let turn = first; turn < first + 16; turn++) {
    const [method, path, body] = turn % 4 < 2 ? ['GET', `/orders/${turn}`] : ['POST', '/cart', '{}'];
    const headers = { 'x-tenant': turn % 2 ? 'small' : 'large', 'content-type': 'application/json' };
    const options = { host: '127.0.0.1', port, agent, method, path, headers };
    await json(await new Promise((resolve) => request(options, resolve).end(body)));
  }
}

app.listen({ host: '127.0.0.1', port: 0 }).then(async () => {
  await Promise.all([0, 1, 2, 3, 4, 5].map((first) => client(app.server.address().port, first)));
  console.log(JSON.stringify(clocked));
  agent.destroy();
  await app.close();
});
