// Leaks into the variables of ES modules, and in two workers. One of those is still running at the end.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { inModuleVariable, shared } from './store.mjs';

const jobs = [];
const ways = {
  inExport: () => shared.set(shared.size, new Array(2000).fill(0)),
  inModuleVariable,
  inWorker: () => jobs.push(new Array(2000).fill(0)),
  inCutOffWorker: () => jobs.push(new Array(2000).fill(0)),
};
globalThis.ways = ways;

for (const name of isMainThread ? ['inExport', 'inModuleVariable'] : [workerData]) {
  for (let round = 0; round < 40; round++) ways[name]();
}
if (isMainThread) {
  const start = (workerData) => new Worker(new URL(import.meta.url), { workerData });
  await Promise.all([once(start('inWorker'), 'exit'), once(start('inCutOffWorker'), 'message')]);
  process.exit();
} else if (workerData === 'inCutOffWorker') {
  setInterval(() => {}, 1e6);
  parentPort.postMessage('ready');
}
