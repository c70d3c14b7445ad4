// All of a stream's usage records, so that a range of time has its own totals.
import { HELPER_FIELDS, POOL_FIELDS, SURVIVOR_FIELDS, type Usage, USAGE_FIELDS } from './records';

const FIELDS = [...USAGE_FIELDS, ...SURVIVOR_FIELDS, ...HELPER_FIELDS, ...POOL_FIELDS];
const WIDTH = FIELDS.length;
const [TIME, PROCESS_CPU] = [FIELDS.indexOf('timeMicros'), FIELDS.indexOf('processCpuMicros')];

/** A row for the stream's start, and one for each record. A field that was not recorded is NaN. */
export type UsageLog = Float64Array;

export function usageLogOf(records: readonly Usage[]): UsageLog {
  const log = new Float64Array((records.length + 1) * WIDTH);
  FIELDS.forEach((field, column) => {
    // The first record can come before the engine has read the symbols that split the helpers' time.
    const missing = records.at(-1)?.[field] === undefined ? NaN : 0;
    records.forEach((usage, row) => (log[(row + 1) * WIDTH + column] = usage[field] ?? missing));
  });
  return log;
}

/** The same log for a stream whose times count from `micros` later. */
export function shiftedLog(log: UsageLog, micros: number): UsageLog {
  return log.map((value, at) => (at % WIDTH === TIME ? value - micros : value));
}

/** The totals at a time, as if they rose evenly between two records. */
function totalsAt(log: UsageLog, micros: number) {
  let before = 0;
  while (before + 2 * WIDTH < log.length && log[before + WIDTH + TIME] <= micros) before += WIDTH;
  const rise = (column: number) => log[before + WIDTH + column] - log[before + column];
  const part = Math.min(1, Math.max(0, (micros - log[before + TIME]) / (rise(TIME) || 1)));
  const totals = FIELDS.map((_, column) =>
    part === 1 ? log[before + WIDTH + column] : log[before + column] + part * rise(column),
  );
  return { totals, guessedMicros: Math.min(part, 1 - part) * rise(PROCESS_CPU) };
}

/** `guessedMicros` is about as much of the process's CPU time as may lie on the wrong side of the two ends. */
export function usageBetween(log: UsageLog, from: number, to: number): Usage & { guessedMicros: number } {
  const [first, last] = [totalsAt(log, from), totalsAt(log, to)];
  const entries = FIELDS.map((field, column) => [field, last.totals[column] - first.totals[column]] as const);
  return {
    ...(Object.fromEntries(entries.filter(([, total]) => !Number.isNaN(total))) as unknown as Usage),
    guessedMicros: first.guessedMicros + last.guessedMicros,
  };
}
