const scores = Array.from({ length: 20000 }, (_, i) => (i * 7919) % 12007);
const ranks = [];
for (let i = 0; i < scores.length; i++) {
  let rank = 1;
  for (let j = 0; j < scores.length; j++) // FIX
    if (scores[j] > scores[i]) rank++; // FIX
  ranks.push(rank);
}
console.log(ranks[0]);
