// `churn` sets off nearly every collection, and the objects of `leak` are what those copy. Saves out.prof.
const { startSampling } = require(process.env.PACKAGE_UNDER_TEST);

const kept = [];
const leak = (i) => kept.push({ i, a: { i }, b: [i, i] });
const churn = (i) => new Array(200).fill(i);

const sampler = startSampling({ memory: true });
for (let i = 0; i < 500_000; i++) {
  leak(i);
  globalThis.last = churn(i);
}
sampler.stop().save('out.prof');
console.log(kept.length);
