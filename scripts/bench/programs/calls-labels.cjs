// Prints what one call costs, in nanoseconds of CPU. Arguments: a key of WRAPPERS, sync or async, and "sampled".
const { AsyncLocalStorage } = require('node:async_hooks');
const { startSampling, withLabels } = require('../../..');

const [wrapper, shape, sampled] = process.argv.slice(2);
const SLICES = 100;
const CALLS = shape === 'async' ? 2000 : 20_000;
const tenants = Array.from({ length: 50 }, (_, id) => `tenant-${id}`);

let sum = 0;
const work =
  shape === 'async'
    ? async () => {
        await null;
        return ++sum;
      }
    : () => ++sum;

const storage = new AsyncLocalStorage();
const labelsOf = (call) => ({ route: '/orders/:id', tenant: tenants[call % tenants.length] });
const WRAPPERS = {
  bare: () => work,
  storage: () => (call) => storage.run(labelsOf(call), work),
  labels: () => (call) => withLabels(labelsOf(call), work),
};

async function measure() {
  if (sampled) startSampling();
  const fn = WRAPPERS[wrapper]();
  const slices = [];
  for (let slice = 0; slice < SLICES; slice++) {
    const before = process.cpuUsage();
    if (shape === 'async') for (let call = 0; call < CALLS; call++) await fn(call);
    else for (let call = 0; call < CALLS; call++) fn(call);
    const { user, system } = process.cpuUsage(before);
    slices.push((1000 * (user + system)) / CALLS);
  }
  return slices.sort((a, b) => a - b)[SLICES / 2];
}

measure().then(console.log);
