// Works, and has its parent stop it once in the middle. The argument says what it is doing then.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { startSampling } = require('profiler');

const STEPS = 400;
let sink = 0;
const work = () => {
  for (let step = 0; step < 200_000; step++) sink = (sink + step) | 0;
};
const wasContinued = () => fs.existsSync('continued');
const tellParent = () => fs.writeSync(1, 'stop me\n');

const DURING_THE_STOP = {
  running: tellParent,
  'making system calls'() { tellParent(); while (!wasContinued()) fs.statfsSync('.'); },
  blocked() {
    tellParent();
    while (!wasContinued()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  },
  async idle() {
    tellParent();
    while (!wasContinued()) await sleep(200);
  },
};

async function main() {
  const sampler = startSampling({ rate: 2000 });
  for (let step = 0; step < STEPS || !wasContinued(); step++) {
    if (step === STEPS / 2) await DURING_THE_STOP[process.argv[2]]();
    work();
    if (step % 4 === 0) await new Promise(setImmediate);
  }
  sampler.stop().save('out.prof');
}
main();
