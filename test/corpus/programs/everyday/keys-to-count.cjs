const cache = {};
function remember(key, value) {
  const size = Object.keys(cache).length; // FIX
  if (size < 1e6) cache[key] = value;
}
for (let i = 0; i < 2800; i++) remember(`key-${i}`, i);
