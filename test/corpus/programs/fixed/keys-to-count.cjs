const cache = {};
let size = 0;
function remember(key, value) {
  if (size >= 1e6) return;
  if (!(key in cache)) size++;
  cache[key] = value;
}
for (let i = 0; i < 2800; i++) remember(`key-${i}`, i);
