// Waits in each of the ways of waits.c. Arguments: that addon, and how sampling is arranged around it.
const { isMainThread, Worker } = require('node:worker_threads');

const [addonPath, arrangement] = process.argv.slice(2);

function waitEachWay() {
  if (arrangement === 'loaded first') require(addonPath);
  if (arrangement === 'on the spare signal') process.on('SIGPROF', () => {});
  const rate = 10000;
  const sampler = arrangement === 'unsampled' ? undefined : require(process.env.PACKAGE_UNDER_TEST).startSampling({ rate });
  const outcomes = {};
  const millis = {};
  for (const [name, wait] of Object.entries(require(addonPath).ways)) {
    const start = performance.now();
    outcomes[name] = new Function('wait', `return function in${name}() { return wait(); }`)(wait)();
    millis[name] = performance.now() - start;
  }
  sampler?.stop().save('out.prof');
  console.log(JSON.stringify({ outcomes, millis }));
}

if (arrangement === 'in a worker' && isMainThread) new Worker(__filename, { argv: process.argv.slice(2) });
else waitEachWay();
