// The work that a request can ask of the service. A step takes a few microseconds.
const lines = Array.from({ length: 20 }, (_, id) => ({ id, sku: `sku-${id * 7919}`, cents: id * 977 }));

module.exports = function compute(steps) {
  for (let step = 0; step < steps; step++) globalThis.sink = JSON.stringify(lines);
};
