// Axes: where a value lies, and which values to label.
import { tidy } from '../base/numbers';

export interface Scale {
  /** How far along the axis a value lies: from 0 at the low end to 1 at the high one. */
  place(value: number): number;
  valueAt(fraction: number): number;
  /** At most about this many round values. */
  ticks(most: number): number[];
}

export function linearScale(low: number, high: number): Scale {
  const span = high - low || 1;
  return {
    place: (value) => (value - low) / span,
    valueAt: (fraction) => low + fraction * span,
    ticks(most) {
      const least = span / Math.max(1, most);
      const power = 10 ** Math.floor(Math.log10(least));
      const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least || factor === 10)!;
      const first = Math.ceil(tidy(low / step));
      const count = Math.floor(tidy(high / step)) - first + 1;
      return Array.from({ length: Math.min(count, most + 1) }, (_, index) => tidy((first + index) * step));
    },
  };
}

/** `low` is above 0. */
export function logScale(low: number, high: number): Scale {
  const exponents = linearScale(Math.log10(low), Math.log10(high));
  return {
    place: (value) => exponents.place(Math.log10(Math.max(low, value))),
    valueAt: (fraction) => 10 ** exponents.valueAt(fraction),
    ticks(most) {
      if (high / low < 10) return linearScale(low, high).ticks(most / 2);
      const [first, last] = [Math.floor(Math.log10(low)), Math.floor(Math.log10(high))];
      const powers = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
      const within = (factors: number[]) =>
        powers
          .flatMap((power) => factors.map((factor) => tidy(factor * power)))
          .filter((value) => value >= low && value <= high);
      const [fine, coarse] = [within([1, 2, 5]), within([1])];
      return fine.length <= most
        ? fine
        : coarse.filter((_, at) => at % Math.ceil(coarse.length / most) === 0);
    },
  };
}

/** The value at a fraction of the axis, rounded to the digits that matter at a thousandth of its length. */
export function roundValueAt(scale: Scale, fraction: number): number {
  const value = scale.valueAt(fraction);
  const step = 10 ** Math.floor(Math.log10(scale.valueAt(fraction + 0.001) - value));
  return step > 0 ? tidy(Math.round(value / step) * step) : value;
}
