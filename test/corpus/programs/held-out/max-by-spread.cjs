const rows = [];
function insert(name) {
  const id = Math.max(0, ...rows.map((row) => row.id)) + 1; // FIX
  rows.push({ id, name });
}
for (let i = 0; i < 9000; i++) insert(`Row ${i}`); // FIX
console.log(rows.length);
