// Seeded work while workers start, end and are terminated, until stdin closes. Its argument is the seed.
const { once } = require('node:events');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const { isMainThread, Worker, workerData } = require('node:worker_threads');
const { everything, mix } = require('./work.cjs');

/** The same rounds are repeated, and must give the same result each time. */
const ROUNDS = 20;

async function churn(seed, isOver) {
  while (!isOver()) {
    const worker = new Worker(__filename, { workerData: (seed = mix(seed, 1)) });
    const ended = once(worker, 'exit');
    if (seed % 2 === 0) await sleep(seed % 300).then(() => worker.terminate());
    await ended;
  }
}

async function host(first) {
  let isOver = false;
  process.stdin.resume().on('end', () => (isOver = true));
  const churning = [1, 2].map((lane) => churn(first + lane, () => isOver));
  const results = new Set();
  do {
    let seed = first;
    for (let round = 0; round < ROUNDS; round++) {
      seed = await everything(seed, 1);
      // At times it is idle, so that clients also meet a thread that waits.
      await (seed % 8 === 0 ? sleep(seed % 50) : nextTurn());
    }
    results.add(seed);
  } while (!isOver);
  await Promise.all(churning);
  console.log(...results);
}

if (isMainThread) host(Number(process.argv[2]));
else everything(workerData, 1);
