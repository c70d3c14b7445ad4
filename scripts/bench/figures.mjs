// What a part reports: rows of the users' tables, and verdicts on targets. A figure is a number or an estimate.

/** The headings of the users' tables, in their order. */
export const TABLES = {
  throughput: 'A saturated service',
  wholeRun: 'A whole run of the compiler',
  peers: 'Cost by cost',
  threadTime: 'Time that a sample takes from the thread',
  tracking: 'Tracking and labels in a service',
  traces: 'Traces in a service',
  calls: 'Tracking and labels, call by call',
  uploader: 'The uploader',
  reading: 'Reading large profiles',
  page: 'The HTML report',
};

const asEstimate = (figure) => (typeof figure === 'number' ? { mean: figure, margin: NaN } : figure);

/** Two or three digits. Undefined for a figure that was not measured. */
export function show(figure, unit = '') {
  const { mean, margin } = asEstimate(figure ?? NaN);
  if (!Number.isFinite(mean)) return undefined;
  const size = Math.max(Math.abs(mean), margin || 0);
  const decimals = size >= 100 || size === 0 ? 0 : size >= (unit === '×' ? 10 : 1) ? 1 : 2;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const text = (value) => value.toLocaleString('en-US', digits).replace('-', '−');
  return `${text(mean)}${Number.isFinite(margin) ? ` ± ${text(margin)}` : ''}${unit}`;
}

/** An object with a value for each name. */
export const each = (names, valueOf) => Object.fromEntries(names.map((name) => [name, valueOf(name)]));

/** `cells` has a text for each column. Those that are undefined stay empty. */
export const row = (table, title, cells) => ({ table, title, cells });

/** The mean decides. The verdict also says if the limit lies inside the interval. */
export function target(title, figure, limit, unit = '×') {
  const { mean, margin } = asEstimate(figure);
  const doubt = Math.abs(mean - limit) < margin ? ', within noise' : '';
  const verdict = Number.isFinite(mean) ? `${mean <= limit ? 'met' : 'MISSED'}${doubt}` : 'NOT MEASURED';
  return { title, measured: show(figure, unit) ?? '', limit: show(limit, unit), verdict };
}
