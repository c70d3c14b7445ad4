function deepCopy(value) {
  if (Array.isArray(value)) return value.map(deepCopy); // FIX
  if (value === null || typeof value !== 'object') return value;
  const copy = {};
  for (const key of Object.keys(value))
    copy[key] = deepCopy(value[key]); // FIX
  return copy;
}
const catalog = { shelves: Array.from({ length: 30 }, (_, id) => ({ id, items: Array.from({ length: 20 }, (_, n) => ({ n, tags: ['a', 'b'] })) })) };
function priceOf(shelf) {
  const snapshot = deepCopy(catalog); // FIX
  return snapshot.shelves[shelf % 30].items.length;
}
let sum = 0;
for (let shelf = 0; shelf < 3000; shelf++) sum += priceOf(shelf);
console.log(sum);
