// Spends its time in a slow path of optimized code, which V8 puts after the function's last statement.
const { startSampling } = require(process.env.PACKAGE_UNDER_TEST);

function append(list, item) {
  return [...list, item];
}

function grow(count) {
  let list = [];
  for (let index = 0; index < count; index++) list = append(list, { index });
  return JSON.stringify(list.length);
}

const v8 = (command) => new Function('target', `%${command}(target)`);
for (const target of [append, grow]) v8('PrepareFunctionForOptimization')(target);
for (let round = 0; round < 5; round++) grow(100);
v8(process.argv[2])(grow);
grow(100);

const sampler = startSampling({ rate: 10_000 });
const length = grow(8000);
sampler.stop().save('out.prof');
console.log(length);
