// Runs one scenario and prints its result. Arguments: name, seed, scale, and "sampled" or "plain".
const { LONG, SHORT } = require('./scenarios.cjs');

const [name, seed, scale, mode] = process.argv.slice(2);
const unsampled = () => ({ snapshot() {}, stop() {} });
const startSampling = mode === 'sampled' ? (options) => require('../..').startSampling(options) : unsampled;

Promise.resolve(
  (SHORT[name] ?? LONG[name]).run(Number(seed), Number(scale), startSampling, mode === 'sampled'),
).then(console.log);
