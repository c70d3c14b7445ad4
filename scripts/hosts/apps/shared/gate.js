const fs = require('node:fs');

/** Blocks until the test opens the gate, which under standby it does once `attach` is sampling. */
exports.waitAtGate = function waitAtGate() {
  fs.writeFileSync(`${process.env.GATE}.reached`, '');
  const cell = new Int32Array(new SharedArrayBuffer(4));
  while (!fs.existsSync(`${process.env.GATE}.open`)) Atomics.wait(cell, 0, 0, 10);
};
