// Seeded work for the stress scenarios. Each function returns a number that must not depend on sampling.
// There is no zlib here: Node itself aborts if a worker is terminated while it sets up a zlib stream.

const mix = (hash, value) => (Math.imul(hash ^ value, 0x9e3779b1) >>> 3) + 1;

function allocate(seed, rounds) {
  const kept = new Array(3000).fill(null);
  let hash = seed;
  for (let i = 0; i < rounds * 1000; i++) {
    hash = mix(hash, kept[hash % kept.length]?.read() ?? i);
    const text = `item ${hash}`;
    kept[hash % kept.length] = { list: [hash, text], read: () => text.length + i };
  }
  return hash;
}

/** V8 moves the start of an array that loses its first elements, and frees dead buffers on other threads. */
function shiftQueues(seed, rounds) {
  const makeQueue = (n) => new Array(200 + (n % 900)).fill(n % 3 === 0 ? n / 7 : n);
  const queues = Array.from({ length: 300 }, (_, i) => makeQueue(mix(seed, i)));
  let hash = seed;
  for (let i = 0; i < rounds * 1000; i++) {
    const queue = queues[hash % queues.length];
    hash = mix(hash, i % 5 === 0 ? queue.splice(0, 2).length : queue.shift());
    if (i % 7 === 0) queue.push(Buffer.alloc(hash % 9000).length);
    if (i % 50 === 0) queues[hash % queues.length] = makeQueue(hash);
  }
  return hash;
}

function callEverything(seed, rounds) {
  const proxy = new Proxy({}, { get: (_, key) => key.length });
  let hash = seed;
  for (let i = 0; i < rounds * 6; i++) {
    const numbers = Array.from({ length: 60 }, (_, n) => mix(hash, n) % 1000).sort((a, b) => a - b);
    const text = JSON.stringify({ numbers, toJSON: () => numbers }).replace(/\d(\d)/g, (_, digit) => digit);
    hash = mix(hash, JSON.parse(`"${text}"`).length + proxy[text] + Math.max(...numbers));
    hash = mix(hash, Math.floor(Math.tan(hash) % 7) + Buffer.from(text).toString('base64').length);
    try {
      Reflect.apply(null, null, []);
    } catch (error) {
      hash = mix(hash, error.name.length);
    }
  }
  return hash;
}

/** Compiles fresh functions, makes them hot, then changes the types under them. */
function compileAndDeoptimize(seed, rounds) {
  let hash = seed;
  for (let i = 0; i < rounds; i++) {
    const hot = new Function(
      'mix',
      `const field = (o) => o.a + ${hash % 97};
       return (o, spoil) => { let h = 0; for (let n = 0; n < 2000; n++) { h = mix(h, field(o)); if (n === 1500) spoil(o); } return h; }`,
    )(mix);
    for (let n = 0; n < 6; n++)
      hash = mix(
        hash,
        hot({ a: n }, () => {}),
      );
    hash = mix(
      hash,
      hot({ a: 1 }, (o) => Object.defineProperty(o, 'a', { get: () => 2.5 })),
    );
  }
  return hash;
}

function overflow(seed, rounds) {
  const down = (n) => (n % 50 === 0 ? [n].map((next) => down(next + 1))[0] : down(n + 1) + 1);
  let caught = seed;
  for (let i = 0; i < rounds; i++) {
    try {
      down(1);
    } catch {
      caught++;
    }
  }
  return caught;
}

async function awaitChains(seed, rounds) {
  async function* produce(count) {
    for (let i = 0; i < count; i++) yield await chain(i);
  }
  const chain = async (depth) => (depth === 0 ? allocate(await seed, 0.05) : (await chain(depth - 1)) + 1);
  let hash = seed;
  for (let i = 0; i < rounds; i++) {
    const results = await Promise.all([chain(30), Promise.any([chain(3)]), chain(2).then((x) => x + 1)]);
    for await (const value of produce(5)) hash = mix(hash, value + results[i % 3]);
    await new Promise(setImmediate);
  }
  return hash;
}

// (func (export "run") (param $n i32) (result i32)): adds up the import's answers for n, n - 1, ... 1.
const WASM = Uint8Array.from([
  ...[0, 97, 115, 109, 1, 0, 0, 0],
  ...[1, 6, 1, 96, 1, 127, 1, 127],
  ...[2, 7, 1, 1, 109, 1, 102, 0, 0],
  ...[3, 2, 1, 0],
  ...[7, 7, 1, 3, 114, 117, 110, 0, 1],
  ...[
    10, 29, 1, 27, 1, 1, 127, 3, 64, 32, 0, 16, 0, 32, 1, 106, 33, 1, 32, 0, 65, 1, 107, 34, 0, 13, 0, 11, 32,
    1, 11,
  ],
]);

function runWasm(seed, rounds) {
  let hash = seed;
  for (let i = 0; i < rounds; i++) {
    const imports = { m: { f: (n) => mix(seed, n) } };
    hash = mix(hash, new WebAssembly.Instance(new WebAssembly.Module(WASM), imports).exports.run(50000));
  }
  return hash;
}

async function everything(seed, rounds) {
  const synchronous = [allocate, callEverything, compileAndDeoptimize].map((work) => work(seed, rounds));
  return synchronous.reduce(mix, await awaitChains(seed, rounds));
}

module.exports = { allocate, everything, mix, overflow, runWasm, shiftQueues };
