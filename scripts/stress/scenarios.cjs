// Each scenario: Node's flags, how often it is drawn, and a program whose result sampling must not change.
const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const v8 = require('node:v8');
const { Worker } = require('node:worker_threads');
const { allocate, everything, mix, overflow, runWasm, shiftQueues } = require('./work.cjs');

const WORK = require.resolve('./work.cjs');

/** Resolves when they all run. They never end, and wait at times so that many fit on few cores. */
function startWorkers(count, seed) {
  const source = `
    const { everything } = require(${JSON.stringify(WORK)});
    const cell = new Int32Array(new SharedArrayBuffer(4));
    require('node:worker_threads').parentPort.postMessage('running');
    (async () => { for (let i = ${seed}; ; i++) Atomics.wait(cell, 0, 0, (await everything(i, 1)) % 20); })();`;
  const workers = Array.from({ length: count }, () => new Worker(source, { eval: true }));
  return Promise.all(workers.map((worker) => once(worker, 'message'))).then(() => workers);
}

async function terminateWorkers(count, seed, milliseconds) {
  // These are stopped while they still load, and perhaps while the sampler starts.
  const early = Array.from({ length: 4 }, () => new Worker('for (;;);', { eval: true }));
  const ended = early.map((worker, i) => sleep(mix(seed, i) % 120).then(() => worker.terminate()));
  const workers = await startWorkers(count, seed);
  await sleep(milliseconds);
  await Promise.all([...ended, ...workers.map((worker) => worker.terminate())]);
  return count;
}

async function debug(seed) {
  const session = new (require('node:inspector').Session)();
  session.connect();
  let pauses = 0;
  session.on('Debugger.paused', () =>
    session.post(++pauses % 4 === 0 ? 'Debugger.resume' : 'Debugger.stepOver'),
  );
  session.post('Debugger.enable');
  session.post('Debugger.setBreakpointByUrl', { urlRegex: 'work\\.cjs$', lineNumber: 6 });
  const result = await everything(seed, 1);
  session.disconnect();
  assert(pauses > 0);
  return result;
}

function resourcesInUse() {
  const timers = fs.existsSync('/proc/self/timers') ? fs.readFileSync('/proc/self/timers', 'utf8') : '';
  return [fs.readdirSync('/proc/self/fd').length, fs.readdirSync('/proc/self/task').length, timers];
}

async function startAndStop(seed, times, startSampling) {
  const cycle = (count) => {
    for (let i = 0; i < count; i++) {
      // Sampling memory ends with a full collection, which would take most of the time if every round did it.
      const memory = i % 9 === 0 ? undefined : false;
      const samplers = [10000, 300].slice(0, 1 + (i % 2)).map((rate) => startSampling({ rate, memory }));
      allocate(seed + i, 0.3);
      if (i % 7 === 0) samplers[0].snapshot();
      samplers.forEach((sampler) => sampler.stop());
    }
    globalThis.gc();
    return process.memoryUsage.rss();
  };
  cycle(2);
  const before = resourcesInUse();
  const [half, whole] = [cycle(times / 2), cycle(times / 2)];
  await sleep(50); // A thread that has been joined stays in /proc for a moment.
  assert.deepStrictEqual(resourcesInUse(), before, 'a descriptor, thread or timer was left behind');
  console.error(`resident after ${times / 2} starts: ${half >> 20} MB; after ${times}: ${whole >> 20} MB`);
  assert(whole - half < 24 << 20, 'memory keeps growing');
  return times;
}

// Loaded late, so that the other scenarios track nothing.
const trackEverything = (seed) => require('./tracking.cjs').trackEverything(seed);

/** Blocks between bursts of work, under frames of several sorts, so that signals meet both and the step between. */
async function workAndBlock(seed, rounds) {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const block = (depth) => {
    if (depth === 0) return Atomics.wait(cell, 0, 0, 0.1 + (seed % 40) / 10);
    if (depth % 3 === 0) return 'a'.replace(/a/, () => block(depth - 1));
    return depth % 3 === 1
      ? [1].map(() => block(depth - 1))
      : JSON.stringify({ toJSON: () => block(depth - 1) });
  };
  for (let round = 0; round < rounds; round++) {
    seed = await everything(seed, 1);
    for (let i = 0; i < 5; i++) block((seed = mix(seed, i)) % 12);
  }
  return seed;
}

/** Queues jobs of every type from many stacks, with work and collections between a job's start and its end. */
async function fillThePool(seed, rounds, between = () => {}) {
  const [{ pbkdf2, randomFill }, { lookup }] = [require('node:crypto'), require('node:dns')];
  const { promisify } = require('node:util');
  const from = async (depth, queue) => (depth === 0 ? queue() : (await depth, await from(depth - 1, queue)));
  const jobs = [
    async () => (await fs.promises.readFile(WORK)).length,
    async () => (await promisify(fs.readFile)(WORK)).length,
    async () => (await promisify(pbkdf2)('secret', 'salt', 200, 8, 'sha1'))[0],
    async () => (await promisify(randomFill)(Buffer.alloc(64))).length,
    async () => (await promisify(lookup)('localhost', 4)).length,
  ];
  for (let round = 0; round < rounds; round++) {
    const queued = Array.from({ length: 20 }, (_, i) => from(mix(seed, i) % 90, jobs[i % jobs.length]));
    between(round);
    seed = allocate(seed, 1);
    seed = (await Promise.all(queued)).reduce(mix, seed);
  }
  return seed;
}

/** Samplers begin and end while jobs are queued and running. */
async function startAndStopAmongJobs(seed, rounds, startSampling) {
  const samplers = [];
  const result = await fillThePool(seed, rounds, (round) => {
    if (mix(seed, round) % 3 > 0) for (const sampler of samplers.splice(0, 2)) sampler.stop();
    if (mix(seed, -round) % 2 > 0)
      samplers.push(startSampling({ rate: round % 2 ? 10000 : 300, memory: false }));
  });
  for (const sampler of samplers) sampler.stop();
  return result;
}

/** Requests in spans of the real SDK, which overlap, queue jobs, overflow the stack and are renamed as they end. */
async function traceRequests(seed, count) {
  const provider = new (require('@opentelemetry/sdk-trace-node').NodeTracerProvider)();
  provider.register();
  const tracer = provider.getTracer('stress');
  const request = (number) =>
    tracer.startActiveSpan('request', async (span) => {
      const queued = await tracer.startActiveSpan('queue', () => fillThePool(number, 1));
      span.updateName(`request ${number}`).end();
      return number % 4 === 0 ? mix(queued, await overflow(number, 1)) : queued;
    });
  const results = await Promise.all(Array.from({ length: count }, (_, i) => request(seed + i)));
  return results.reduce(mix);
}

const attaching = (mode) => ({
  repeats: true,
  startsItself: true,
  run: (seed, scale, _, isSampled) =>
    require('./attach.cjs').attachAtRandom(seed, 20 + 400 * scale, isSampled ? mode : undefined),
});

const mixed = (rounds) => (seed) => everything(seed, rounds);

const SHORT = {
  plain: { weight: 30, run: mixed(4) },
  compaction: { weight: 8, flags: ['--stress-compaction'], run: mixed(1) },
  gcInterval: { weight: 20, flags: ['--gc-interval=3000'], run: mixed(2) },
  deoptimizing: { weight: 15, flags: ['--deopt-every-n-times=997', '--always-sparkplug'], run: mixed(1) },
  flushing: {
    weight: 15,
    flags: ['--expose-gc', '--stress-flush-code', '--flush-baseline-code'],
    async run(seed) {
      for (let i = 0; i < 3; i++, globalThis.gc()) seed = await everything(seed, 1);
      return seed;
    },
  },
  queues: { weight: 10, flags: ['--gc-interval=3000'], run: (seed) => shiftQueues(seed, 40) },
  queuesWithCompaction: { weight: 4, flags: ['--stress-compaction'], run: (seed) => shiftQueues(seed, 10) },
  pool: { weight: 10, flags: ['--gc-interval=3000'], run: (seed) => fillThePool(seed, 10) },
  poolWithCompaction: { weight: 3, flags: ['--stress-compaction'], run: (seed) => fillThePool(seed, 3) },
  traces: { weight: 8, traces: true, flags: ['--gc-interval=3000'], run: (seed) => traceRequests(seed, 6) },
  overflow: { weight: 15, run: (seed) => overflow(seed, 6) },
  longScripts: {
    weight: 3,
    flags: ['--max-semi-space-size=1'],
    // The collector copies a long script while scavenges go on. Using it as a key makes V8 swap it for an equal string.
    run(seed) {
      for (let i = 0; i < 6; i++) {
        const source = `(work, seed) => work(seed, 1) + 1 // ${String(i).repeat(2 << 20)}`;
        seed = (0, eval)(source)(allocate, seed);
        seed = allocate(mix(seed, Object.keys({ [source]: 0 }).length), 1);
      }
      return seed;
    },
  },
  wasm: { weight: 15, run: (seed) => runWasm(seed, 10) },
  jitless: { weight: 15, flags: ['--jitless'], run: mixed(1) },
  debugger: { weight: 5, run: debug },
  heapSnapshot: {
    weight: 1,
    async run(seed) {
      await once(v8.getHeapSnapshot().resume(), 'end');
      return everything(seed, 1);
    },
  },
  tracking: { weight: 10, run: trackEverything },
  trackingWithGc: { weight: 10, flags: ['--gc-interval=3000'], run: trackEverything },
  trackingWithCompaction: { weight: 2, flags: ['--stress-compaction'], run: trackEverything },
  terminateTracking: {
    weight: 1,
    async run(seed) {
      const source = `
        const { trackEverything } = require(${JSON.stringify(require.resolve('./tracking.cjs'))});
        const { parentPort } = require('node:worker_threads');
        (async () => { for (let i = ${seed}; ; i++) parentPort.postMessage(await trackEverything(i)); })();`;
      const worker = new Worker(source, { eval: true });
      const [first] = await once(worker, 'message');
      await sleep(mix(seed, 1) % 50);
      await worker.terminate();
      return first;
    },
  },
  terminate: { weight: 1, run: (seed) => terminateWorkers(2, seed, 30) },
  exitWithWorkers: {
    weight: 2,
    async run(seed) {
      await startWorkers(2, seed);
      console.log(allocate(seed, 5));
      process.exit(7);
    },
  },
};

/** `scale` is 1 for a full run. Those that take the most signals are repeated in each round. */
const LONG = {
  sustained: { repeats: true, run: (seed, scale) => everything(seed, 6000 * scale) },
  blocking: { repeats: true, run: (seed, scale) => workAndBlock(seed, 2000 * scale) },
  fiftyWorkers: { run: (seed, scale) => terminateWorkers(scale < 1 ? 8 : 50, seed, 20_000 * scale) },
  spawnFromLargeProcess: {
    run(seed, scale) {
      const ballast = Array.from({ length: Math.ceil(32 * scale) }, () => Buffer.alloc(64 << 20, 1));
      const outputs = Array.from({ length: 30 }, (_, i) => spawnSync('echo', [String(seed + i)]).stdout);
      return outputs.map(Number).reduce(mix, ballast.length);
    },
  },
  startsAndStopsAmongJobs: {
    startsItself: true,
    run: (seed, scale, startSampling) => startAndStopAmongJobs(seed, 3000 * scale, startSampling),
  },
  attachToStandby: attaching('standby'),
  attachToContinuous: attaching('continuous'),
  startsAndStops: {
    // V8 would otherwise grow its young generation by more than any leak.
    flags: ['--expose-gc', '--max-semi-space-size=2'],
    startsItself: true,
    run: (seed, scale, startSampling) => startAndStop(seed, 10_000 * scale, startSampling),
  },
};

module.exports = { LONG, SHORT };
