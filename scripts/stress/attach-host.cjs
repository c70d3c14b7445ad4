// Seeded work while workers start, end and are terminated. Arguments: seed and rounds.
const { once } = require('node:events');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const { isMainThread, Worker, workerData } = require('node:worker_threads');
const { everything, mix } = require('./work.cjs');

async function churn(seed, isOver) {
  while (!isOver()) {
    const worker = new Worker(__filename, { workerData: (seed = mix(seed, 1)) });
    const ended = once(worker, 'exit');
    if (seed % 2 === 0) await sleep(seed % 300).then(() => worker.terminate());
    await ended;
  }
}

async function host(seed, rounds) {
  let round = 0;
  const churning = [1, 2].map((lane) => churn(seed + lane, () => round >= rounds));
  for (; round < rounds; round++) {
    seed = await everything(seed, 1);
    // At times it is idle, so that clients also meet a thread that waits.
    await (seed % 8 === 0 ? sleep(seed % 50) : nextTurn());
  }
  await Promise.all(churning);
  console.log(seed);
}

if (isMainThread) host(...process.argv.slice(2).map(Number));
else everything(workerData, 1);
