/** A copy of a table that has only these rows, in this order. */
export function picked<Table extends object>(table: Table, rows: Int32Array): Table {
  const entries = (Object.entries(table) as [string, Float64Array][]).map(([name, column]) => [
    name,
    column.slice(0, rows.length).map((_, row) => column[rows[row]]),
  ]);
  return Object.fromEntries(entries) as Table;
}

/** The rows below `count` that pass a test. `from` and `filter` would end the process past about 110 million rows. */
export function rowsWhere(count: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[found++] = row;
  return rows.slice(0, found);
}
