// Programs with two calls whose times they clock. The first call is in `first`, the second in `second`, so that
// a profiler that knows only functions can get them right.
const { pbkdf2Sync } = require('node:crypto');
const fs = require('node:fs');

const now = () => performance.now();
function compute(steps) {
  let x = 1;
  for (let i = 0; i < steps; i++) x = (x * 31 + i) % 1000003;
  return x;
}
function computeFor(milliseconds) {
  for (const end = now() + milliseconds; now() < end;) compute(50);
}
const kept = new Array(200_000).fill(null);
let slot = 0;
function allocate() {
  for (let i = 0; i < 3000; i++) kept[(slot = (slot + 7919) % kept.length)] = { i, pair: [i, i] };
}
const descend = (depth) => (depth === 0 ? compute(300_000) : descend(depth - 1) + 1);
const zeros = fs.openSync('/dev/zero');
const buffer = Buffer.alloc(16 << 20);
const fillBuffer = () => {
  for (let done = 0; done < buffer.length;) done += fs.readSync(zeros, buffer, done, buffer.length - done);
};
const later = async (steps) => compute(await steps);

const PROGRAMS = {
  plain: [() => compute(600_000), () => compute(200_000)],
  inlined: [() => compute(9000), () => compute(1000)],
  library: [() => pbkdf2Sync('a', 'b', 5000, 32, 'sha256'), () => compute(200_000)],
  garbage: [allocate, () => compute(40_000)],
  kernel: [fillBuffer, () => compute(200_000)],
  deep: [() => descend(2000), () => compute(150_000)],
  awaited: [() => later(600_000), () => compute(200_000)],
  timer: [() => computeFor(0.1), () => computeFor(0.3)],
};

/** The work resolves with the share of their joint time that the first call took. */
function prepare(name) {
  const [one, other] = PROGRAMS[name];
  const { first } = name === 'awaited' ? { first: async () => await one() } : { first: () => one() };
  const second = () => other();
  const spent = [0, 0];
  return async () => {
    for (const end = now() + 1500; now() < end;) {
      if (name === 'timer') await new Promise((resolve) => setTimeout(resolve, 1));
      const start = now();
      if (name === 'awaited') await first();
      else globalThis.sink = first();
      const between = now();
      globalThis.sink = second();
      spent[0] += between - start;
      spent[1] += now() - between;
    }
    return { share: spent[0] / (spent[0] + spent[1]), milliseconds: spent[0] + spent[1] };
  };
}

module.exports = { NAMES: Object.keys(PROGRAMS), prepare };
