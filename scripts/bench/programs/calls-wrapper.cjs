// Prints what one call costs, in nanoseconds of CPU, bare and tracked. Argument: idle, sync or async.
const { startSampling, track } = require('../../..');

const mode = process.argv[2];
const SLICES = 200;
const CALLS = mode === 'async' ? 2000 : 30_000;

const add = (a, b) => (a + b) | 0;
async function addLater(a, b) {
  await null;
  return (a + b) | 0;
}
const now = performance.now.bind(performance);
const clocked = (a, b) => (add(a, b) - now() + now()) | 0;

/** Each gets a loop of its own, as it would have a call site of its own in a program. */
function loopOver(fn, label) {
  const [isAsync, wait] = mode === 'async' ? ['async', 'await'] : ['', ''];
  const loop = `${isAsync} function ${label}() { let sum = 0; for (let i = 0; i < ${CALLS}; i++) sum = ${wait} fn(sum, i); return sum; }`;
  return new Function('fn', `return ${loop}`)(fn);
}

/** The median slice of each loop. They take turns, so that a noisy neighbour disturbs them alike. */
async function costs(loops) {
  const slices = Object.fromEntries(Object.keys(loops).map((name) => [name, []]));
  for (let slice = 0; slice < SLICES; slice++) {
    for (const [name, loop] of Object.entries(loops)) {
      const before = process.cpuUsage();
      await loop();
      const { user, system } = process.cpuUsage(before);
      slices[name].push((1000 * (user + system)) / CALLS);
    }
  }
  const median = (values) => values.sort((a, b) => a - b)[SLICES / 2];
  return Object.fromEntries(Object.entries(slices).map(([name, values]) => [name, median(values)]));
}

async function measure() {
  if (mode !== 'idle') startSampling();
  if (mode === 'async') {
    // Before anything is tracked, since the hooks slow every promise down.
    const bare = await costs({ bare: loopOver(addLater, 'bare') });
    return { ...bare, ...(await costs({ tracked: loopOver(track('add', addLater), 'tracked') })) };
  }
  // A program tracks several functions, so V8 cannot inline one of them into the wrapper.
  const others = [(a) => a, (a) => -a, (a) => ~a, (a) => a >> 1, (a) => a + 1].map((fn, i) =>
    track(`f${i}`, fn),
  );
  for (let i = 0; i < 20_000; i++) others[i % others.length](i);
  return costs({
    bare: loopOver(add, 'bare'),
    clocked: loopOver(clocked, 'clocked'),
    tracked: loopOver(track('add', add), 'tracked'),
  });
}

measure().then((result) => console.log(JSON.stringify(result)));
