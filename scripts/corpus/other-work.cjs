// A preload that stands for the rest of a real program. At exit it writes the time since it began to descriptor 3.
const { writeSync } = require('node:fs');

const [cpuBefore, wallBefore] = [process.cpuUsage(), process.hrtime.bigint()];
process.on('exit', () => {
  const { user, system } = process.cpuUsage(cpuBefore);
  const wall = Number(process.hrtime.bigint() - wallBefore) / 1e6;
  writeSync(3, JSON.stringify({ cpu: (user + system) / 1000, wall }));
});

function mix(hash) {
  for (let round = 0; round < 100_000; round++) hash = Math.imul(hash ^ round, 0x01000193) ^ (hash >>> 13);
  return hash;
}

for (let step = 0; step < 1500; step++) exports.hash = mix(exports.hash ?? 0);
