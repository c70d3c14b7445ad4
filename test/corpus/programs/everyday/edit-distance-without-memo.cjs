function distance(a, b, i, j) {
  if (i === 0 || j === 0) return i + j;
  const cost = a[i - 1] === b[j - 1] ? 0 : 1;
  const removed = distance(a, b, i - 1, j) + 1; // FIX
  const added = distance(a, b, i, j - 1) + 1; // FIX
  const changed = distance(a, b, i - 1, j - 1) + cost; // FIX
  return Math.min(removed, added, changed);
}
function suggest(typed, known) {
  const score = distance(typed, known, typed.length, known.length); // FIX
  return score < 4 ? known : null;
}
console.log(suggest('recieveing', 'receivables'), suggest('acommodate', 'accommodate'));
