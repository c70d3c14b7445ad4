function* matches(rows, kind) {
  for (const row of rows) {
    if (row.kind === kind) yield row;
  }
}
const rows = Array.from({ length: 6000 }, (_, id) => ({ id, kind: id % 3 }));
function firstOf(kind) {
  const all = [...matches(rows, kind)]; // FIX
  return all[0];
}
let sum = 0;
for (let i = 0; i < 4000; i++) sum += firstOf(i % 3).id; // FIX
console.log(sum);
