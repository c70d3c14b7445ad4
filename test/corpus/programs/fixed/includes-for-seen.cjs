const visits = Array.from({ length: 16000 }, (_, i) => `visitor-${(i * 31) % 12007}`);
function countVisitors(names) {
  const seen = new Set();
  for (const name of names) {
    seen.add(name);
  }
  return seen.size;
}
console.log(countVisitors(visits));
