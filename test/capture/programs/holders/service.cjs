// Leaks, says "ready", and then waits to be ended: idle, busy, blocked, or with a listener for SIGTERM.
const { readSync, writeSync } = require('node:fs');

const uploads = new Map();
function upload() {
  uploads.set(uploads.size, new Array(2000).fill(0));
}
for (let round = 0; round < 40; round++) upload();
setInterval(upload, 1e6);
process.on('exit', () => writeSync(1, 'exit\n'));

const how = process.argv[2];
if (how === 'listening') process.on('SIGTERM', () => process.exit(7));
if (how === 'suicidal') process.kill(process.pid, 'SIGTERM');
setTimeout(
  () => {
    writeSync(1, 'ready\n');
    if (how === 'blocked') readSync(0, Buffer.alloc(1));
    while (how === 'busy');
  },
  Number(process.argv[3] ?? 0),
);
