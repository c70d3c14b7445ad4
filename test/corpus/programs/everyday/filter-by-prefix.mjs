const words = Array.from({ length: 20000 }, (_, i) => ((i * 7919) % 1000003).toString(36));
const stopWords = new Set(['a', 'an', 'the']);
function complete(prefix) {
  const matches = words.filter( // FIX
    (word) =>
      !stopWords.has(word) &&
      word.startsWith(prefix),
  );
  return matches.slice(0, 5);
}
let shown = 0;
for (let i = 0; i < 700; i++) shown += complete(i.toString(36)).length;
console.log(shown);
