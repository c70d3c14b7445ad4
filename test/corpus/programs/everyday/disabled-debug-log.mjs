import { inspect } from 'node:util';
const isVerbose = false;
const debug = (message) => isVerbose && console.error(message);
function ship(order) {
  debug(
    `shipping ${inspect(order, { depth: 4 })}`, // FIX
  );
  return order.lines.length;
}
let lines = 0;
for (let id = 0; id < 60000; id++) lines += ship({ id, lines: [{ sku: 'a', count: id }, { sku: 'b', count: 2 }], to: { city: 'Oslo' } });
console.log(lines);
