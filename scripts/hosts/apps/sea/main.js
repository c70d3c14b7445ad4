const fs = require('node:fs');
const { createRequire } = require('node:module');
const { getAsset, isSea } = require('node:sea');

// A single executable's own `require` knows only Node's modules.
const requireFile = createRequire(process.execPath);
const { checksum } = requireFile('./checksum');

// A profiler that took this executable for Node, and started it, would add a line.
fs.appendFileSync(process.execPath + '.starts', 'started\n');
requireFile('./gate').waitAtGate();
// The rest allocates so little that memory sampling could miss it all.
Buffer.alloc(1e6);
const sum = checksum(getAsset('manifest', 'utf8'));
console.log({ isSea: isSea(), args: process.argv.slice(2), sum });
process.exitCode = 3;
