// The one parser of the durations that users type. It loads in the profiled process, and in the page.
import type { Rule } from './options';

/** A unit is `seconds` × 10 ** `exponent` seconds. */
type Unit = readonly [seconds: number, exponent: number];

/** Keyboards give either the micro sign or the Greek letter. Reports print minutes as `min`. */
const UNITS = new Map<string, Unit>([
  ['ns', [1, -9]],
  ['us', [1, -6]],
  ['µs', [1, -6]],
  ['μs', [1, -6]],
  ['ms', [1, -3]],
  ['s', [1, 0]],
  ['m', [60, 0]],
  ['min', [60, 0]],
  ['h', [3600, 0]],
  ['d', [86_400, 0]],
]);

// The two signs are escaped, as one character beyond Latin-1 makes V8 hold a whole file at two bytes a character.
const DURATION = /^(\d+(?:\.\d*)?|\.\d+) ?([a-z\u00b5\u03bc]+)$/;

/** The duration in units of 10 ** -`digits` seconds. */
function parse(text: unknown, digits: number): number {
  const [, amount, name = ''] = (typeof text === 'string' && DURATION.exec(text.trim().toLowerCase())) || [];
  const unit = UNITS.get(name);
  if (!unit) return NaN;
  const [seconds, exponent] = unit;
  // Moving the decimal point in the text keeps 1.1ms at exactly 1100 µs. Multiplying by 1000 would not.
  const value = Number(`${amount}e${exponent + digits}`) * seconds;
  return Number.isFinite(value) ? value : NaN;
}

/** The microseconds in a duration such as `1.5ms` or `10 min`. NaN for anything else. */
export const microsIn = (text: unknown): number => parse(text, 6);

/** The same in milliseconds. */
export const millisIn = (text: unknown): number => parse(text, 3);

/** The same in seconds. */
export const secondsIn = (text: unknown): number => parse(text, 0);

/** The rule of an option that takes a duration. Both limits are durations too, and both are allowed. */
export function durationFrom(least: string, most: string): Rule {
  return {
    expected: `a time such as 10s or 2m, from ${least} to ${most}`,
    accepts: (value) => millisIn(value) >= millisIn(least) && millisIn(value) <= millisIn(most),
  };
}
