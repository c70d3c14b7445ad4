function money(amount) {
  const format = new Intl.NumberFormat('de-DE', { style: 'currency', currency: 'EUR' }); // FIX
  return format.format(amount);
}
function renderRow(row) {
  return `<tr><td>${row.name}</td><td>${money(row.amount)}</td></tr>`;
}
const rows = Array.from({ length: 10000 }, (_, i) => ({ name: `Item ${i}`, amount: i * 1.25 }));
console.log(rows.map(renderRow).join('').length);
