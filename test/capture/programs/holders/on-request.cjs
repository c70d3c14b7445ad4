// Takes a snapshot with holders, and then searches with limits that are too tight for this heap.
const { dirname, join } = require('node:path');

const [index, folder] = process.argv.slice(2);
const { startSampling } = require(index);

const fill = (list) => list.push(new Array(2000).fill(0));

function work() {
  const sampler = startSampling({ memory: true, memoryEvery: '8KB', holders: true });
  const kept = [];
  for (let round = 0; round < 40; round++) fill(kept);
  sampler.snapshot().save(join(folder, 'snapshot.prof'));

  globalThis.many = Array.from({ length: 100_000 }, () => ({}));
  const addon = require(join(dirname(index), 'sampling/addon')).loadAddon();
  const firstRecording = 1;
  addon.addHolders(firstRecording, true, 0, 0, 1e9);
  addon.addHolders(firstRecording, true, 0, 60_000, 1e6);
  sampler.stop().save(join(folder, 'limits.prof'));
  return kept;
}
work();
