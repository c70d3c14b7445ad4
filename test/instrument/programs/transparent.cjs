// Prints all that a program can see of functions that are targets. The file is not in strict mode.
const { inspect, types } = require('node:util');
const { Worker } = require('node:worker_threads');
const { once } = require('node:events');

const turn = () => new Promise(setImmediate);
process.on('unhandledRejection', (error) => console.log(`unhandled: ${error.message}`));

function asksCaller() {
  return [asksCaller.caller.name, arguments.callee === asksCaller];
}

function makesFunction(isWanted) {
  return isWanted ? function () { return new Error().stack.split('\n')[1].replace(/\S*transparent.*/, ''); } : null;
}

function double(value) {
  return [value, value];
}

class Counter {
  static #count = 0;
  static next() {
    return Counter.#bump(this.#count);
  }
  static #bump(from) {
    return (Counter.#count = from + 1);
  }
}

async function waits(value) {
  return [await value];
}

async function passesOn(value) {
  return value;
}

async function reads(items) {
  const seen = [];
  for await (const item of items) if (seen.push(item) === 2) break;
  return seen;
}

/** The outcome, and how many promise jobs it took. */
async function ticksOf(promise) {
  let ticks = 0;
  for (let chain = Promise.resolve(), left = 30; left > 0; left--) chain = chain.then(() => ticks++);
  const outcome = await promise.then((value) => [value, ticks], (error) => [error.message, ticks]);
  await turn();
  return outcome;
}

async function main() {
  console.log((function outer() { return asksCaller(); })(), makesFunction(true)(), Counter.next(), Counter.next());
  console.log(types.isAsyncFunction(waits), inspect(waits), Reflect.ownKeys(double), String(reads), String(Counter));
  console.log(String(Function.prototype.toString), Object.getOwnPropertyNames(globalThis).filter((name) => /profiler/i.test(name)));
  const sent = `require('node:worker_threads').parentPort.postMessage((${double})(4))`;
  console.log(await once(new Worker(sent, { eval: true }), 'message'));

  class Subclass extends Promise {}
  const values = [
    () => 1,
    () => Promise.resolve(2),
    () => Subclass.resolve(3),
    () => Object.freeze(Promise.resolve(4)),
    () => ({ get then() { console.log('then was read'); return (resolve) => resolve(5); } }),
    () => Promise.reject(new Error('rejected')),
  ];
  for (const value of values) console.log(await ticksOf(waits(value())), await ticksOf(passesOn(value())));

  async function* numbers() {
    try {
      yield* [1, 2, 3];
    } finally {
      console.log('closed');
    }
  }
  for (const items of [numbers(), [Promise.resolve(1), 2, 3], [], 5]) console.log(await ticksOf(reads(items)));
  console.log(inspect(waits(turn())));
  waits(Promise.reject(new Error('lost')));
  await turn();
}

main();
