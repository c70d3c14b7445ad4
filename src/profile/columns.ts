/** A copy of a table that has only these rows, in this order. */
export function picked<Table extends object>(table: Table, rows: Int32Array): Table {
  const entries = (Object.entries(table) as [string, Float64Array][]).map(([name, column]) => [
    name,
    column.slice(0, rows.length).map((_, row) => column[rows[row]]),
  ]);
  return Object.fromEntries(entries) as Table;
}
