// Runs one scenario and prints its result. Arguments: name, seed, scale, and "sampled" or "plain".
const { LONG, SHORT } = require('./scenarios.cjs');

const [name, seed, scale, mode] = process.argv.slice(2);
const unsampled = () => ({ snapshot() {}, stop() {} });
const memoryEvery = process.env.PROFILER_MEMORY_EVERY;
const sampled = (options) => require('../..').startSampling({ memoryEvery, ...options });
const startSampling = mode === 'sampled' ? sampled : unsampled;

Promise.resolve(
  (SHORT[name] ?? LONG[name]).run(Number(seed), Number(scale), startSampling, mode === 'sampled'),
).then(console.log);
