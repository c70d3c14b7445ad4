// Runs a whole program under a profiler that has no preload or flag of its own.
const { PROFILERS } = require('./profilers.cjs');

const stop = PROFILERS[process.env.BENCH_PROFILER]()();
// Datadog's profiler has a listener of its own, which throws the profile away.
process.prependListener('exit', () => stop()(process.env.BENCH_OUTPUT));
