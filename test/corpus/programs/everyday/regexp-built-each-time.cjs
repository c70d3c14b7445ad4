const words = Array.from({ length: 300 }, (_, i) => `word${i}`);
function mentions(text, word, round) {
  const pattern = new RegExp(`\\b(?:${word}|tag${round})\\b`, 'i'); // FIX
  return pattern.test(text); // FIX
}
let found = 0;
for (let round = 0; round < 90; round++) {
  for (const word of words) {
    if (mentions('A note on word17 and word250.', word, round)) found++; // FIX
  }
}
console.log(found);
