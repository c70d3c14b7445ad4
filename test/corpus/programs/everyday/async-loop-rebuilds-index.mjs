import { setImmediate as nextTurn } from 'node:timers/promises';
const products = Array.from({ length: 2000 }, (_, id) => ({ sku: `sku-${id}`, price: id }));
async function priceOf(sku) {
  await nextTurn();
  const bySku = new Map(products.map((product) => [product.sku, product])); // FIX
  return bySku.get(sku).price;
}
let total = 0;
for (let i = 0; i < 2500; i++) total += await priceOf(`sku-${i % 2000}`);
console.log(total);
