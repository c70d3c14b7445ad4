// Prints all that a program can see of its functions. Argument: bare, idle (tracked) or sampled (tracked too).
const { inspect } = require('node:util');
const profiler = require('../../..');

const mode = process.argv[2];
const track = mode === 'bare' ? (_, fn) => fn : profiler.track;
const turn = () => new Promise(setImmediate);
process.on('unhandledRejection', (error) => console.log(`unhandled: ${error.message}`));

function functions() {
  const method = track('method', function method(a, b) {
    return [this, a, b, arguments.length];
  });
  console.log(method.name, method.length, method.call({ id: 1 }, 1, 2, 3));
  const error = new Error('thrown');
  try {
    track('throws', () => {
      throw error;
    })();
  } catch (caught) {
    console.log(caught === error);
  }
  console.log(track('async', async () => {}).constructor.name, [...track('generator', function* () { yield 1; })()]);
  const strict = new Proxy({}, { get: (_, key) => { throw new Error(`no ${String(key)}`); } });
  console.log(track('proxy', () => strict)() === strict);
}

function likeness() {
  function count(step) {
    return (count.total += step);
  }
  count.total = 0;
  const tracked = track('count', count);
  tracked.total = 10;
  console.log(tracked(1), tracked.total, Object.keys(tracked), String(tracked), tracked);
  console.log('prototype' in track('arrow', () => {}), track('async', async function named() {}));

  const asked = [];
  track('getter', () => ({ get then() { return void asked.push('getter'); } }))();
  track('trap', () => new Proxy({}, { get: () => void asked.push('trap') }))();
  const { random } = Math;
  Math.random = () => asked.push('random') / 1e6;
  for (let left = 5000; left > 0; left--) tracked(1);
  Math.random = random;
  console.log(asked);
}

function classes() {
  class Shape {
    static sides = 4;
    constructor(size) {
      this.size = size;
      this.kind = new.target.name;
    }
  }
  const Tracked = track('Shape', Shape);
  class Square extends Tracked {}
  console.log(new Tracked(2), new Square(3), new Tracked() instanceof Shape, new Shape() instanceof Tracked, Tracked.sides);
  for (const misuse of [() => Tracked(), () => new (track('arrow', () => {}))()]) {
    try {
      misuse();
    } catch (error) {
      console.log(error.name);
    }
  }
}

async function promises() {
  const promise = Object.assign(turn(), { cancel: true });
  console.log(track('same', () => promise)() === promise, Object.keys(promise));

  const fail = track('fail', async (message) => {
    await turn();
    throw new Error(message);
  });
  fail('lost');
  fail('caught').catch((error) => console.log(error.message));
  track('at once', async () => Promise.reject(new Error('at once')))();
  const cached = turn().then(() => Promise.reject(new Error('handled elsewhere')));
  cached.catch(() => {});
  track('cached', () => cached)();
  await turn();
  await turn();

  const order = [];
  track('ticks', async () => void (await null))().then(() => order.push('call'));
  for (let chain = Promise.resolve(), tick = 0; tick < 5; tick++) chain = chain.then(() => order.push(tick));
  await turn();
  console.log(order);
}

async function thenables() {
  let runs = 0;
  class Query {
    where() {
      return this;
    }
    then(resolve, reject) {
      return turn().then(() => ++runs).then(resolve, reject);
    }
  }
  const query = track('query', () => new Query());
  const unused = query();
  await turn();
  console.log(runs, await query().where(), await query().then((value) => -value), await query().then(), inspect(unused));
  const failing = track('failing', () => ({ then: (...both) => Promise.reject(new Error('thenable')).then(...both) }));
  failing().then(() => {});
  console.log(await track('frozen', () => Object.freeze({ then: (resolve) => resolve('frozen') }))());

  class Lazy extends Promise {
    then(resolve) {
      resolve('lazy');
    }
  }
  console.log(await track('lazy', () => new Lazy(() => {}))());
  await turn();
}

async function main() {
  if (mode === 'sampled') profiler.startSampling();
  for (const part of [functions, likeness, classes, promises, thenables]) await part();
}

main();
