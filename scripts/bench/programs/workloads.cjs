// Each sets itself up, unprofiled, and gives the work to profile. The amount is fixed, so CPU times compare.
const { once } = require('node:events');
const { dirname, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { peer } = require('./profilers.cjs');

function compiler() {
  const ts = peer('typescript');
  const rxjs = dirname(require.resolve('rxjs/package.json', { paths: [process.env.BENCH_FOLDER] }));
  const options = {
    strict: true,
    noEmit: true,
    target: ts.ScriptTarget.ES2020,
    moduleResolution: 2,
    types: [],
  };
  return () => ts.getPreEmitDiagnostics(ts.createProgram([join(rxjs, 'src/index.ts')], options)).length;
}

async function fastify() {
  const { fork } = require('node:child_process');
  const app = peer('fastify')();
  const orders = Array.from({ length: 400 }, (_, id) => ({ id, user: id % 20, total: (id * 37) % 101 }));
  const loadOrders = async (user) => (await orders).filter((order) => order.user === user);
  app.get('/users/:id', async (request) => {
    const found = await loadOrders(Number(request.params.id));
    return { orders: found.sort((a, b) => a.total - b.total), count: found.length };
  });
  await app.listen({ host: '127.0.0.1', port: 0 });
  return async () => {
    const client = fork(join(__dirname, 'send-requests.mjs'), [app.server.address().port, 30_000], {
      execArgv: [],
    });
    const [code] = await once(client, 'exit');
    if (code !== 0) throw new Error('The load failed.');
    await app.close();
  };
}

function recursion() {
  const spin = (steps) => Array.from({ length: steps }, (_, i) => i).length;
  const descend = (depth) => (depth === 0 ? spin(2000) : descend(depth - 1) + 1);
  return () => {
    for (let i = 0; i < 5000; i++) descend(2000 + (i % 1000));
  };
}

function compilerFor(seconds) {
  const check = compiler();
  return () => {
    for (const end = Date.now() + 1000 * seconds; Date.now() < end;) check();
  };
}

/** Holds about this many megabytes of small objects. */
function heapOf(megabytes) {
  globalThis.held = [];
  while (process.memoryUsage().heapUsed < megabytes * 2 ** 20) {
    globalThis.held.push(Array.from({ length: 100_000 }, (_, i) => ({ i, next: null })));
  }
  return () => {};
}

module.exports = {
  compiler,
  fastify,
  recursion,
  idle: (milliseconds) => () => sleep(Number(milliseconds)),
  compilerFor,
  heapOf,
  knownAnswer: (name) => require('./known-answers.cjs').prepare(name),
};
