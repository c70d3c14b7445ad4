// Tracked calls of every sort, with conditional captures starting and stopping among them.
const { once } = require('node:events');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { startSampling, track } = require('../..');
const { beginCall } = require('../../dist/tracking/track.js');
const { allocate, everything, mix, overflow } = require('./work.cjs');

const isSampled = Boolean(require('node:worker_threads').getEnvironmentData('profiler/register'));

const leaf = track('leaf', (seed) => allocate(seed, 0.05));
const descend = track('descend', async (seed, depth) => {
  await sleep(0);
  if (depth === 0) return leaf(seed);
  const [left, right] = await Promise.all([
    descend(seed + 1, depth - 1),
    Promise.any([descend(seed + 2, depth - 1)]),
  ]);
  return mix(left, right);
});

async function trackEverything(seed) {
  const server = http.createServer(async (request, response) => {
    const call = beginCall('http');
    call?.enter();
    response.on('close', () => call?.end(request.url));
    response.end(String(await descend(Number(request.url.slice(1)), 2)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const ask = track('ask', async (id) => {
    const request = http.get({ host: '127.0.0.1', port: server.address().port, path: `/${id}` });
    const [response] = await once(request, 'response');
    return Number((await response.toArray()).join(''));
  });

  const conditions = isSampled ? ['http>1ms', 'leaf>1000s', '>0.1ms'] : [];
  const samplers = conditions.map((until) => startSampling({ until, captures: 3, rate: 10_000 }));
  const results = await Promise.all([
    track('everything', everything)(seed, 1),
    ...[1, 2, 3].map((id) => ask(mix(seed, id) >>> 8)),
  ]);
  results.push(await track('overflow', overflow)(seed, 1));
  server.close();
  server.closeAllConnections();
  // Reading refuses a stream that tracking has damaged.
  for (const sampler of samplers) sampler.stop().callSites();
  return results.reduce(mix);
}

module.exports = { trackEverything };
