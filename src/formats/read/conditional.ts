// What a reader must do for the streams of conditional captures.
import { count, span } from '../../base/numbers';
import { rowsWhere } from '../../profile/columns';
import { Kept } from '../../profile/calls';
import type { Notice, SampleTable, Stream } from '../../profile/model';

const NAMES_SHOWN = 5;

/**
 * Sorts samples by time, in place. They can be out of order, since a later capture may reach further back than an
 * earlier one.
 */
export function sortSamples(samples: SampleTable): void {
  const times = samples.timeMicros;
  if (times.every((time, row) => row === 0 || time >= times[row - 1])) return;
  const order = rowsWhere(times.length, () => true).sort((a, b) => times[a] - times[b] || a - b);
  for (const column of Object.values(samples) as Float64Array[]) {
    const before = column.slice();
    order.forEach((from, row) => (column[row] = before[from]));
  }
}

function whatWasSeen(streams: readonly Stream[]): string {
  const longest = new Map<string, number>();
  for (const { name, count: calls, longestMicros } of streams.flatMap(
    (stream) => stream.tracked?.durations ?? [],
  )) {
    if (calls > 0) longest.set(name, Math.max(longest.get(name) ?? 0, longestMicros));
  }
  if (longest.size === 0) {
    return streams.every((stream) => stream.ended)
      ? 'No tracked call ended at all: wrap a function in track(), or pass --track.'
      : 'The program was still running, or was killed, so the calls that it did make are unknown.';
  }
  const isNamed = (name: string) => Number(streams[0].until?.startsWith(name));
  const shown = [...longest]
    .sort((a, b) => isNamed(b[0]) - isNamed(a[0]) || b[1] - a[1])
    .slice(0, NAMES_SHOWN)
    .map(([name, micros]) => `${JSON.stringify(name)} (${span(micros / 1000)})`);
  const more = longest.size > NAMES_SHOWN ? `, and ${count(longest.size - NAMES_SHOWN)} more` : '';
  return `The names seen, each with its longest call: ${shown.join(', ')}${more}.`;
}

/** A notice for each condition that no thread met. */
export function unmetConditions(streams: readonly Stream[]): Notice[] {
  const conditions = new Set(streams.flatMap(({ until }) => until ?? []));
  return [...conditions].flatMap((condition) => {
    const watching = streams.filter(({ until }) => until === condition);
    if (watching.some(({ tracked }) => tracked?.calls.kept.some((kept) => kept & Kept.captured))) return [];
    const message = `No call met the condition ${JSON.stringify(condition)}, so no samples were kept. ${whatWasSeen(watching)}`;
    return { code: 'until-unmet', message };
  });
}
