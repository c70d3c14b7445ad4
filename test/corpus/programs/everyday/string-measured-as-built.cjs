function toCsv(rows) {
  let csv = '';
  for (const row of rows) {
    csv += `${row.id},${row.name}\n`;
    if (Buffer.byteLength(csv) > 1e8) // FIX
      throw new Error('too large');
  }
  return csv;
}
console.log(toCsv(Array.from({ length: 11000 }, (_, id) => ({ id, name: `Customer ${id}` }))).length);
