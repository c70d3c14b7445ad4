function distance(a, b, i, j, known = new Map()) {
  if (i === 0 || j === 0) return i + j;
  const key = i * 100 + j;
  if (known.has(key)) return known.get(key);
  const cost = a[i - 1] === b[j - 1] ? 0 : 1;
  const removed = distance(a, b, i - 1, j, known) + 1;
  const added = distance(a, b, i, j - 1, known) + 1;
  const changed = distance(a, b, i - 1, j - 1, known) + cost;
  known.set(key, Math.min(removed, added, changed));
  return known.get(key);
}
function suggest(typed, known) {
  const score = distance(typed, known, typed.length, known.length);
  return score < 4 ? known : null;
}
console.log(suggest('recieveing', 'receivables'), suggest('acommodate', 'accommodate'));
