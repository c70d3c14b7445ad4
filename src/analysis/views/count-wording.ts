import { span, spanWithin } from '../../base/numbers';
import type { TimePerCall } from './counts';

const DIGITS = 2;

/** As in "12 µs (10–15)". With no samples there is only a bound: "<3 µs". */
export function perCallPhrase({ ms, interval }: TimePerCall): string {
  return ms === 0 ? `<${span(interval[1], DIGITS, Math.ceil)}` : spanWithin(ms, interval, DIGITS);
}
