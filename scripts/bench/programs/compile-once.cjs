// The compiler as a whole program. Its last line prints the time, on a clock that all processes share.
const { writeSync } = require('node:fs');
const { compiler } = require('./workloads.cjs');

compiler()();
writeSync(1, String(Number(process.hrtime.bigint()) / 1e6));
