// Keeps the sites of calls that only stood and waited from being named as the cause.
import { addTo } from '../../base/sums';
import { timeAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { ThreadState } from '../../profile/records';
import { type CallTest, wantedCallOfSample } from '../select/call-filter';
import { withoutSamplesWhere } from '../select/filter';
import { isApproximate, isCounted } from '../select/tally';
import { Selection } from '../shares/selection';
import type { Waiting } from './waiting';

/** Code that ran for less than this share of the calls' time is not why they were slow... */
const LITTLE = 0.1;
/** ...except in those few that ran for this share of theirs. */
const MUCH = 0.25;
/** A call with fewer samples may seem to have run throughout by chance. */
const FEWEST_TO_TELL = 5;

/** For each wanted call, the microseconds that its samples stand for: with a CPU to run on, or waiting for one. */
function sampledMicros(
  stream: Stream,
  callOfRow: Int32Array,
): Record<'ran' | 'descheduled', Map<number, number>> {
  const { state, weight } = stream.samples;
  const time = timeAt(stream.rate, 'µs');
  const [ran, descheduled] = [new Map<number, number>(), new Map<number, number>()];
  callOfRow.forEach((call, row) => {
    if (call === NONE || !isCounted(stream, row, 'wall')) return;
    addTo(state[row] === ThreadState.waitingForCpu ? descheduled : ran, call, time.amountOf(weight[row]));
  });
  return { ran, descheduled };
}

/**
 * Where the calls' own code is too little of their time to explain it: the part of `chosen` that lies in the few
 * calls that did run long, which may be empty. Otherwise undefined. `streams` have all their samples.
 */
export function samplesToBlame(
  chosen: Selection,
  streams: readonly Stream[],
  isWanted: CallTest,
  waiting: Waiting | null,
): Selection | undefined {
  if (!waiting || waiting.runningMs >= waiting.waitingMs) return undefined;
  if (streams.some(isApproximate) && waiting.runningMs >= LITTLE * waiting.totalMs) return undefined;
  let ranMicros = 0;
  const testsById = new Map<string, (row: number) => boolean>();
  for (const stream of streams) {
    const callOfRow = wantedCallOfSample(stream, isWanted);
    const leastMicros = timeAt(stream.rate, 'µs').amountOf(FEWEST_TO_TELL);
    const ranLong = new Set<number>();
    const { ran, descheduled } = sampledMicros(stream, callOfRow);
    for (const [call, micros] of ran) {
      // Waiting for a CPU speaks neither for its code nor against it.
      const duration = (stream.tracked?.calls.durationMicros[call] ?? NaN) - (descheduled.get(call) ?? 0);
      if (micros >= Math.max(MUCH * duration, leastMicros)) ranLong.add(call);
      else ranMicros += micros;
    }
    testsById.set(stream.id, (row) => !ranLong.has(callOfRow[row]));
  }
  if (ranMicros / 1000 >= LITTLE * waiting.totalMs) return undefined;
  const data = withoutSamplesWhere(chosen.data, ({ id }) => testsById.get(id) ?? (() => true));
  return new Selection(data, { clock: chosen.clock });
}
