// A slow call that spent its time waiting was not slowed by its own code. This keeps that code from being blamed.
import { addTo } from '../../base/sums';
import { timeAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { ThreadState } from '../../profile/records';
import { type CallTest, wantedCallOfSample } from '../select/call-filter';
import { withoutSamplesWhere } from '../select/filter';
import { isApproximate, isCounted } from '../select/tally';
import { Selection } from '../shares/selection';
import type { Waiting } from './waiting';

/** Calls whose code ran for less than this share of their time were not slow because of that code. */
const MOSTLY_WAITED_SHARE = 0.1;
/** A single call "ran long" if its code ran for this share of its time. Its sites can still be blamed. */
const RAN_LONG_SHARE = 0.25;
/** A call with fewer samples may seem to have run throughout by chance. */
const FEWEST_SAMPLES_TO_RUN_LONG = 5;

/** For each wanted call, the microseconds that its samples stand for. `descheduled` is time spent waiting for a CPU. */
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
 * If the calls mostly waited, returns the samples of `chosen` that lie in the few calls that ran long. There may be
 * none. Returns undefined if the calls' own code explains their time. `streams` must have all their samples.
 */
export function samplesToBlame(
  chosen: Selection,
  streams: readonly Stream[],
  isWanted: CallTest,
  waiting: Waiting | null,
): Selection | undefined {
  if (!waiting || waiting.runningMs >= waiting.waitingMs) return undefined;
  if (streams.some(isApproximate) && waiting.runningMs >= MOSTLY_WAITED_SHARE * waiting.totalMs)
    return undefined;
  let ranMicros = 0;
  const testsById = new Map<string, (row: number) => boolean>();
  for (const stream of streams) {
    const callOfRow = wantedCallOfSample(stream, isWanted);
    const leastMicros = timeAt(stream.rate, 'µs').amountOf(FEWEST_SAMPLES_TO_RUN_LONG);
    const ranLong = new Set<number>();
    const { ran, descheduled } = sampledMicros(stream, callOfRow);
    for (const [call, micros] of ran) {
      // Time spent waiting for a CPU says nothing about the call's code, so it is taken off the duration.
      const duration = (stream.tracked?.calls.durationMicros[call] ?? NaN) - (descheduled.get(call) ?? 0);
      if (micros >= Math.max(RAN_LONG_SHARE * duration, leastMicros)) ranLong.add(call);
      else ranMicros += micros;
    }
    testsById.set(stream.id, (row) => !ranLong.has(callOfRow[row]));
  }
  if (ranMicros / 1000 >= MOSTLY_WAITED_SHARE * waiting.totalMs) return undefined;
  const data = withoutSamplesWhere(chosen.data, ({ id }) => testsById.get(id) ?? (() => true));
  return new Selection(data, { clock: chosen.clock });
}
