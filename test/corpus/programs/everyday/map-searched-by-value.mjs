const sessions = new Map(Array.from({ length: 5000 }, (_, i) => [`token-${i}`, { user: i }]));
function sessionOf(token) {
  const entries = Array.from(sessions.entries()); // FIX
  const entry = entries.find( // FIX
    ([key]) => key === token,
  );
  return entry[1];
}
let sum = 0;
for (let i = 0; i < 2500; i++) sum += sessionOf(`token-${i * 2}`).user; // FIX
console.log(sum);
