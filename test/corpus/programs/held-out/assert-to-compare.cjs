const { deepStrictEqual } = require('node:assert');
function isEqual(a, b) {
  try {
    deepStrictEqual(a, b); // FIX
    return true;
  } catch {
    return false;
  }
}
let changes = 0;
let last = {};
for (let tick = 0; tick < 6000; tick++) {
  const props = { tick, style: { width: tick % 7 } };
  if (!isEqual(last, props)) changes++; // FIX
  last = props;
}
console.log(changes);
