const pages = Array.from({ length: 4000 }, (_, page) => Array.from({ length: 12 }, (_, i) => page * 12 + i));
function allRows() {
  let rows = [];
  for (const page of pages) {
    rows = rows.concat(page); // FIX
  }
  return rows;
}
console.log(allRows().length);
