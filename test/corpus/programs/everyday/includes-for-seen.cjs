const visits = Array.from({ length: 16000 }, (_, i) => `visitor-${(i * 31) % 12007}`);
function countVisitors(names) {
  const seen = [];
  for (const name of names) {
    if (!seen.includes(name)) // FIX
      seen.push(name);
  }
  return seen.length;
}
console.log(countVisitors(visits));
