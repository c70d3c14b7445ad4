// A server that blocks its loop in several ways, asks itself for each, and prints how long each took by its own clock.
const { execSync } = require('node:child_process');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { track, withLabels } = require('profiler');

const LENGTH_MS = 200;
const clocked = {};

function burn(ms) {
  const until = performance.now() + ms;
  let sum = 0;
  while (performance.now() < until) for (let step = 0; step < 2000; step++) sum += Math.sqrt(step);
  return sum;
}

function syncLoop() {
  burn(LENGTH_MS);
}

async function microtaskChain() {
  for (const until = performance.now() + LENGTH_MS; performance.now() < until; await null) burn(0.1);
}

function childProcess() {
  execSync(`sleep ${LENGTH_MS / 1000}`);
}

const shortCall = track('short', () => burn(1));
function manyCallbacks() {
  return new Promise((resolve) => {
    for (let count = 0; count < LENGTH_MS; count++) process.nextTick(shortCall);
    process.nextTick(resolve);
  });
}

/** As long as the others and never idle, but the loop turns throughout. A busy machine may still stretch a turn. */
async function shortTurns() {
  clocked.longestTurn = 0;
  for (let [turn, last] = [0, performance.now()]; turn < LENGTH_MS; turn++) {
    burn(1);
    await new Promise(setImmediate);
    clocked.longestTurn = Math.max(clocked.longestTurn, -last + (last = performance.now()));
  }
}

const routes = { syncLoop: track('long', syncLoop), microtaskChain, childProcess, manyCallbacks, shortTurns };
const now = () => performance.timeOrigin + performance.now();

const server = http.createServer(async (request, response) => {
  const route = request.url.slice(1);
  await sleep(20);
  const from = now();
  await withLabels({ route }, routes[route]);
  clocked[route] = { from, to: now() };
  await sleep(20);
  response.end();
});

burn(LENGTH_MS);
server.listen(0, '127.0.0.1', async () => {
  await sleep(600);
  for (const route of Object.keys(routes)) {
    const target = { host: '127.0.0.1', port: server.address().port, path: `/${route}`, agent: false };
    await new Promise((resolve) => http.get(target, (response) => response.resume().on('end', resolve)));
  }
  server.close();
  console.log(JSON.stringify(clocked));
});
