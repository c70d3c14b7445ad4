const find = require('lodash/find');
const stock = Array.from({ length: 5000 }, (_, sku) => ({ sku, count: sku % 9 }));
function isInStock(sku) {
  const item = find( // FIX
    stock,
    (one) => one.sku === sku,
  );
  return item.count > 0;
}
let available = 0;
for (let i = 0; i < 40000; i++) if (isInStock(i % 5000)) available++;
console.log(available);
