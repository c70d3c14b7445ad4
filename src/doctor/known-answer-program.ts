// The program that the doctor samples. It clocks each of its three call sites, and prints those times as JSON.
// A copy runs from a temporary folder, so it imports nothing of ours.

/** The duration of each call, in milliseconds, by the function called. */
export type Laps = Record<'often' | 'seldom' | 'rest', number[]>;

const RUN_MILLIS = 1500;
const LAP_MILLIS = 0.25;
const STEPS_PER_LOOK = 4000;
const OFTEN_SHARE = 0.75;
/** Rests are rationed by time, as some systems sleep far longer than they are asked to. */
const REST_SHARE = 0.2;

const laps: Laps = { often: [], seldom: [], rest: [] };
const cell = new Int32Array(new SharedArrayBuffer(4));
/** Keeps the work from being optimized away. */
const results = new Float64Array(1);
let restedMillis = 0;

/** Ends by the clock, since V8 may make the same steps faster under one caller than under the other. */
function work(): number {
  let value = 1;
  for (const end = performance.now() + LAP_MILLIS; performance.now() < end;) {
    for (let step = 0; step < STEPS_PER_LOOK; step++) value = Math.imul(value, 1103515245) ^ (value >>> 7);
  }
  return value;
}

function often(): number {
  return work() + 1;
}

function seldom(): number {
  return work() + 2;
}

function rest(): void {
  Atomics.wait(cell, 0, 0, 2);
}

/** The two calls take the same time, and chance picks one. So no sampler's timing, and no load, can favour either. */
function workOnce(): void {
  const isOften = Math.random() < OFTEN_SHARE;
  const began = performance.now();
  // On one line, so that only the column tells them apart.
  results[0] = isOften ? often() : seldom();
  const millis = performance.now() - began;
  laps[isOften ? 'often' : 'seldom'].push(millis);
}

function restOnce(): void {
  const began = performance.now();
  rest();
  const millis = performance.now() - began;
  laps.rest.push(millis);
  restedMillis += millis;
}

const start = performance.now();
for (let elapsed = 0; elapsed < RUN_MILLIS; elapsed = performance.now() - start) {
  if (restedMillis < REST_SHARE * elapsed) restOnce();
  else workOnce();
}
console.log(JSON.stringify(laps));
