// The one place that turns a number of samples into a quantity: a time, or bytes.
import type { Stream } from './model';
import { lacks } from './unknowns';

const IN_A_SECOND = { s: 1, ms: 1e3, µs: 1e6, ns: 1e9 };

type TimeUnit = keyof typeof IN_A_SECOND;
export type Unit = TimeUnit | 'B';

type Interval = [low: number, high: number];

export interface Quantity {
  readonly unit: Unit;
  readonly value: number;
  /** The 95% confidence interval of `value`. */
  readonly interval: Interval;
}

export class Metric {
  /** So many `samples` stand for this `amount` of the unit. */
  constructor(
    readonly unit: Unit,
    private readonly amount: number,
    private readonly samples: number,
  ) {}

  amountOf(hits: number): number {
    return (this.amount * hits) / this.samples;
  }

  /** The samples that this amount gets on average. */
  hitsIn(amount: number): number {
    return (amount * this.samples) / this.amount;
  }

  /** `low` and `high` bound the hits, and are numbers of samples too. */
  quantityOf(hits: number, [low, high]: Interval): Quantity {
    return {
      unit: this.unit,
      value: this.amountOf(hits),
      interval: [this.amountOf(low), this.amountOf(high)],
    };
  }

  /** The metric of the amount in one of `count` equal parts, such as calls. */
  per(count: number): Metric {
    return new Metric(this.unit, this.amount / count, this.samples);
  }
}

/** Time, for samples that were taken at this rate. */
export function timeAt(rate: number, unit: TimeUnit): Metric {
  return new Metric(unit, IN_A_SECOND[unit], rate);
}

/** Bytes, for allocations that were sampled at this many samples a byte. */
export function bytesAt(rate: number): Metric {
  return new Metric('B', 1, rate);
}

/** Whether the streams' samples stand for bytes. */
export function countsBytes(streams: readonly Stream[]): boolean {
  return streams.some((stream) => stream.metric !== undefined);
}

/** What the streams' samples stand for, when counted at `rate`: milliseconds or bytes. Null if that is not known. */
export function metricOf(streams: readonly Stream[], rate: number | null): Metric | null {
  if (rate === null) return null;
  if (countsBytes(streams)) return bytesAt(rate);
  return tellsTime(streams) ? timeAt(rate, 'ms') : null;
}

/** The rate at which streams are counted together. Infinity if there are none. */
export function slowestRate(streams: readonly Stream[]): number {
  return streams.reduce((least, { rate }) => Math.min(least, rate), Infinity);
}

/** What a sample of the stream counts for among samples taken at `rate`. With no such rate it counts for one. */
export function weightAt(rate: number | null, stream: Stream): number {
  return (rate ?? stream.rate) / stream.rate;
}

/** Whether the streams' samples stand for a known time. Another tool's file may not say. */
export function tellsTime(streams: readonly Stream[]): boolean {
  return !countsBytes(streams) && !lacks(streams, 'rate') && !lacks(streams, 'counts');
}
