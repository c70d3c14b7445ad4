// Gives other threads one kind of work at a time, and saves a recording of each.
const { pbkdf2 } = require('node:crypto');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { isMainThread, Worker } = require('node:worker_threads');
const { startSampling } = require(process.env.PACKAGE_UNDER_TEST);

const kept = [];
const keep = (i) => kept.push({ i, pair: [i, i] });

function collect() {
  for (let i = 0; i < 500_000; i++) keep(i);
  for (let i = 0; i < 3; i++) globalThis.gc();
}

async function compile() {
  for (let i = 0; i < 30; i++) {
    const hot = new Function(`let x = ${i}; for (let k = 0; k < 5000; k++) x = (x * 31 + k) | 0; return x;`);
    for (let call = 0; call < 100; call++) hot();
    await sleep(1);
  }
}

async function record(name, work) {
  const sampler = startSampling();
  await work();
  // A task counts once it has ended.
  await sleep(100);
  sampler.stop().save(`${name}.prof`);
}

async function main() {
  await record('compile', compile);
  await record('pool', () => promisify(pbkdf2)('a', 'b', 500_000, 32, 'sha512'));
  await record('collect', async () => {
    // A thread that starts and stops its own sampler must not end the timing.
    await once(new Worker(__filename), 'exit');
    collect();
  });
  console.log('{}');
}

if (isMainThread) main();
else startSampling().stop();
