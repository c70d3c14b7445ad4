const saved = { rows: Array.from({ length: 200 }, (_, id) => ({ id, label: `Row ${id}` })) };
const draft = structuredClone(saved);
function isDirty() {
  return JSON.stringify(saved) !== JSON.stringify(draft); // FIX
}
let saves = 0;
function onKey(key) {
  draft.rows[0].label = key % 100 ? 'Row 0' : 'Edited';
  if (isDirty()) // FIX
    saves++;
}
for (let key = 0; key < 9000; key++) onKey(key);
console.log(saves);
