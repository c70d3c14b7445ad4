const { setTimeout: sleep } = require('node:timers/promises');
const { Piscina } = require('piscina');
const { waitAtGate } = require('./gate');

async function main() {
  waitAtGate();
  // As a daemon does. The workers start afterwards, where no package can be found by its name.
  process.chdir('/');
  const pool = new Piscina({
    filename: require.resolve('./task'),
    minThreads: 2,
    maxThreads: 2,
    resourceLimits: { maxOldGenerationSizeMb: 128 },
  });
  console.log(await Promise.all(['a', 'bc', 'def', 'ghij'].map((text) => pool.run(text))));
  await pool.run('', { name: 'fail' }).catch((error) => console.log(error.message));

  // Aborting a task terminates its worker.
  const started = new Int32Array(new SharedArrayBuffer(4));
  const controller = new AbortController();
  const endless = pool.run(started, { name: 'spin', signal: controller.signal });
  while (Atomics.load(started, 0) === 0) await sleep(10);
  controller.abort();
  await endless.catch((error) => console.log(error.name));

  console.log(await pool.run('after the abort'));
  await pool.destroy();
}

main();
