const bids = Array.from({ length: 1500 }, (_, i) => ({ amount: (i * 7919) % 1511 }));
function highest() {
  const ranked = [...bids].sort( // FIX
    (a, b) => b.amount - a.amount,
  );
  return ranked[0];
}
let sum = 0;
for (let round = 0; round < 1300; round++) {
  bids[round].amount += round;
  sum += highest().amount; // FIX
}
console.log(sum);
