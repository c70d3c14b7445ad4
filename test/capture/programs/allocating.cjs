// Samples the allocations of the scene that the argument names, into out.prof.
const assert = require('node:assert');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { Script } = require('node:vm');
const { Worker } = require('node:worker_threads');
const { startSampling, withLabels } = require(process.env.PACKAGE_UNDER_TEST);
const { discard, keep, threeSites } = require('./known-bytes.cjs');

const MB = 1e6;
const start = (memoryEvery = '10KB') => startSampling({ memoryEvery });
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

class Order {
  id = 1;
}
class RushOrder extends Order {
  due = 2;
}

const MAKERS = {
  instances: () => many(50_000, () => new Order()),
  subclassInstances: () => many(50_000, () => new RushOrder()),
  strings: () => many(2000, (i) => Buffer.alloc(1000, i).toString('latin1')),
  closures: () => many(50_000, (i) => () => i),
  maps: () => many(10_000, (i) => new Map().set(i, i)),
  keptBuffers: () => many(1000, () => Buffer.allocUnsafeSlow(10_000)),
  keptTypedArrays: () => many(1000, () => new Float64Array(2500)),
  oneLargeBuffer: () => Buffer.alloc(30 * MB),
  droppedBuffers: () => void many(1000, () => Buffer.alloc(10_000)),
};

async function awaited() {
  await sleep(1);
  keep(10 * MB);
}
async function awaiter() {
  await awaited();
}

function inspectorProfiler() {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('HeapProfiler.startSampling', { samplingInterval: 10_000 });
  const bytesUnder = (node, isInside = node.callFrame.functionName === 'keep') =>
    node.children.reduce((sum, child) => sum + bytesUnder(child, isInside || undefined), isInside ? node.selfSize : 0);
  return () => {
    let bytes;
    session.post('HeapProfiler.stopSampling', (_, { profile }) => (bytes = bytesUnder(profile.head)));
    return bytes;
  };
}

const SCENES = {
  tiers() {
    // Optimized code from before the start has its allocations folded.
    threeSites(100_000);
    const sampler = start();
    threeSites(400_000);
    sampler.stop().save('out.prof');
  },
  async kinds() {
    const sampler = start();
    globalThis.made = Object.values(MAKERS).map((make) => make());
    discard(20 * MB);
    await withLabels({ job: 'import' }, awaiter);
    sampler.stop().save('out.prof');
  },
  queues() {
    const sampler = start('4KB');
    const makeQueue = (first) => new Array(1000).fill(first);
    const queues = many(1000, (i) => makeQueue(i % 2 ? i : i + 0.5));
    // V8 moves the start of an array only while it is not marking, sweeping or compiling.
    for (let round = 0; round < 24; round++) {
      queues.forEach((queue, i) => many(1 + (i % 3), () => assert.equal(queue.shift(), i % 2 ? i : i + 0.5)));
      globalThis.gc({ type: round % 6 === 5 ? 'major' : 'minor' });
    }
    globalThis.made = queues.slice(500);
    queues.length = 0;
    sampler.stop().save('out.prof');
  },
  overlap() {
    const coarse = start('50KB');
    discard(40 * MB);
    const fine = start('5KB');
    const plain = startSampling();
    discard(40 * MB);
    fine.stop().save('fine.prof');
    discard(40 * MB);
    coarse.stop().save('out.prof');
    plain.stop().save('plain.prof');
  },
  restarts() {
    for (let i = 0; i < 20; i++) {
      const sampler = start(i % 2 ? '64MB' : '4KB');
      discard(MB);
      sampler.stop();
    }
    const sampler = start();
    keep(10 * MB);
    sampler.stop().save('out.prof');
  },
  reloaded() {
    const first = start();
    for (const path of Object.keys(require.cache)) delete require.cache[path];
    const second = require(process.env.PACKAGE_UNDER_TEST).startSampling({ memoryEvery: '10KB' });
    keep(10 * MB);
    globalThis.made = MAKERS.keptBuffers();
    second.stop().save('second.prof');
    keep(10 * MB);
    first.stop().save('out.prof');
  },
  async transfer() {
    const sampler = start();
    const source = `require('node:worker_threads').parentPort.on('message', (sent) => (globalThis.held = sent))`;
    const workers = many(2, () => new Worker(source, { eval: true }));
    const send = (worker, buffer) => worker.postMessage(buffer, [buffer]);
    const heldElsewhere = () => send(workers[0], new ArrayBuffer(20 * MB));
    const freedElsewhere = () => send(workers[1], new ArrayBuffer(20 * MB));
    heldElsewhere();
    freedElsewhere();
    await once(workers[1], 'online');
    await workers[1].terminate();
    sampler.stop().save('out.prof');
    await workers[0].terminate();
  },
  /** The letters are steps: `o` starts or stops our sampler, and `i` the inspector's. Each is followed by 10 MB. */
  inspector(steps) {
    let [ours, stopTheirs, theirBytes] = [];
    for (const step of steps) {
      if (step === 'o') ours = ours ? ours.stop().save('out.prof') : start();
      else if (stopTheirs) theirBytes = stopTheirs();
      else stopTheirs = inspectorProfiler();
      keep(10 * MB);
    }
    return { theirBytes };
  },
  flags(tagOfFlags) {
    const atFirst = eval(tagOfFlags);
    startSampling().stop();
    const isSameAfterPlain = eval(tagOfFlags) === atFirst;
    const cachedData = new Script('1 + 1').createCachedData();
    start().stop();
    const { cachedDataRejected } = new Script('2 + 2', { cachedData });
    return { isSameAfterPlain, cachedDataRejected, isSameAfterMemory: eval(tagOfFlags) === atFirst };
  },
  exit() {
    start();
    keep(10 * MB);
    console.log('{}');
    process.exit();
  },
};

const [scene, argument] = process.argv.slice(2);
Promise.resolve(SCENES[scene](argument)).then((result = {}) => console.log(JSON.stringify(result)));
