// Decides which samples are in the denominator, and sums them by stack, kind and state.
import { advanceTo } from '../../base/progress';
import { sumOf } from '../../base/sums';
import { slowestRate, weightAt } from '../../profile/metric';
import type { Clock, Stream } from '../../profile/model';
import { isWork, SampleKind, ThreadState } from '../../profile/records';
import { hasPoorTiming } from '../../profile/timing';
import { KIND_STATES, STATES, type TallyColumns, TallyRows } from './tally-rows';

/** The instants that are not in the denominator. */
export interface OtherInstants {
  idle: number;
  own: number;
  dropped: number;
  missed: number;
  /** The thread was stopped or frozen, or had no CPU for long. */
  absent: number;
  /** Busy, but blocked or waiting for a CPU. Only under the CPU clock. */
  offCpu: number;
  /** Busy, in a state that is not known. Only under the CPU clock. */
  maybeOnCpu: number;
}

/** The busy samples of a selection, with one row for each distinct stack, kind and state. */
export interface Tally extends TallyColumns {
  /** The sum of the weights. */
  readonly samples: number;
  readonly others: OtherInstants;
  /** The slowest stream's rate. Faster streams count as if they had been sampled at it. */
  readonly rate: number | null;
}

const NOT_BUSY = ['idle', 'own', 'dropped', 'missed', 'absent'] as const;
/** Scaled weights are rounded to a binary fraction, so that sums of them are exact in any order. */
const WEIGHT_GRAIN = 2 ** 20;

export function toGrain(weight: number): number {
  return Math.round(weight * WEIGHT_GRAIN) / WEIGHT_GRAIN;
}

/** Whether a fallback engine or another tool recorded it. Those lack random instants and the thread's state. */
export function isApproximate(stream: Stream): boolean {
  return stream.engine !== 'native';
}

/** Whether no interval is guaranteed, because of the engine or of the system. Bytes depend on no clock or signal. */
export function givesApproximateNumbers(stream: Stream): boolean {
  return isApproximate(stream) || (!stream.metric && hasPoorTiming(stream));
}

function whyLeftOut(
  kind: number,
  state: number,
  clock: Clock,
  stream: Stream,
): keyof OtherInstants | undefined {
  // No clock applies to bytes.
  if (stream.metric) return undefined;
  const isOffCpu = clock === 'cpu' && (state === ThreadState.blocked || state === ThreadState.waitingForCpu);
  if (!isWork(kind)) return NOT_BUSY[kind - SampleKind.idle];
  if (isOffCpu) return 'offCpu';
  return clock === 'cpu' && state === ThreadState.unknown && !isApproximate(stream)
    ? 'maybeOnCpu'
    : undefined;
}

/** Whether a row of a stream's samples is in the denominator. */
export function isCounted(stream: Stream, row: number, clock: Clock): boolean {
  const { kind, state, weight } = stream.samples;
  return weight[row] > 0 && !whyLeftOut(kind[row], state[row], clock, stream);
}

/** Indexed by kind × STATES + state: 1 where such samples of this stream are in the denominator. */
export function countedKindStates(stream: Stream, clock: Clock): Uint8Array {
  return new Uint8Array(KIND_STATES).map((_, kindState) =>
    Number(!whyLeftOut(Math.floor(kindState / STATES), kindState % STATES, clock, stream)),
  );
}

/** The clock that all the streams asked for, or else 'wall'. */
export function defaultClock(streams: readonly Stream[]): Clock {
  return streams.length > 0 && streams.every((stream) => stream.clock === 'cpu') ? 'cpu' : 'wall';
}

/** The denominator, without the cost of summing by stack. */
export function busySamples(streams: readonly Stream[], clock: Clock): number {
  const stackless = streams.map((stream) => ({
    ...stream,
    samples: { ...stream.samples, stack: new Int32Array(stream.samples.stack.length) },
  }));
  return tallySamples(stackless, 1, clock).samples;
}

export function tallySamples(streams: readonly Stream[], stackCount: number, clock: Clock): Tally {
  const sampled = streams.filter((stream) => stream.samples.kind.length > 0);
  const rate = slowestRate(sampled.length > 0 ? sampled : streams);
  const others: OtherInstants = {
    idle: 0,
    own: 0,
    dropped: 0,
    missed: 0,
    absent: 0,
    offCpu: 0,
    maybeOnCpu: 0,
  };
  const rows = new TallyRows(stackCount);

  for (const [index, stream] of sampled.entries()) {
    advanceTo(index / sampled.length);
    const { stack, kind, state, weight } = stream.samples;
    const scale = weightAt(rate, stream);
    // The fast path counts each sample as 1, so a stream whose weights are scaled must not use it.
    const fastKindStates = scale === 1 ? countedKindStates(stream, clock) : new Uint8Array(KIND_STATES);
    for (let sample = 0; sample < kind.length; sample++) {
      sample = rows.addUsual(stream.samples, sample, fastKindStates);
      if (sample === kind.length || weight[sample] === 0) continue;
      const reason = whyLeftOut(kind[sample], state[sample], clock, stream);
      if (reason) others[reason] += scale * weight[sample];
      else rows.add(stack[sample], kind[sample] * STATES + state[sample], scale * weight[sample]);
    }
  }

  for (const reason of Object.keys(others) as (keyof OtherInstants)[])
    others[reason] = toGrain(others[reason]);
  const columns = rows.finish(toGrain);
  const samples = sumOf(columns.weight);
  return { ...columns, samples, others, rate: streams.length > 0 ? rate : null };
}
