// Preloaded before the profiler. The main thread blocks, and its worker gets no further until input comes.
const { spawnSync } = require('node:child_process');
const { readSync, writeSync } = require('node:fs');
const { isMainThread, Worker } = require('node:worker_threads');

exports.start = () => {
  new Worker(`require('node:fs').writeSync(1, 'ran\\n')`, { eval: true });
  spawnSync('sleep', ['5'], { stdio: 'ignore' });
};

if (!isMainThread) {
  writeSync(1, 'ready\n');
  readSync(0, Buffer.alloc(1));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
}
