import type { TimePerCall } from './counts';

const UNITS = [
  ['s', 1000],
  ['ms', 1],
  ['µs', 1e-3],
  ['ns', 1e-6],
] as const;

/** In the unit, and to the two or three digits, that suit `likeMs`. */
function inUnitOf(likeMs: number) {
  const [unit, size] = UNITS.find(([, ms]) => likeMs >= ms) ?? UNITS[3];
  const like = likeMs / size;
  const digits = like < 1 ? 2 : like < 10 ? 1 : 0;
  const number = (ms: number, round = Math.round) =>
    (round((ms / size) * 10 ** digits) / 10 ** digits).toFixed(digits);
  return { unit, number };
}

/** "12 µs (10–15)", with bounds rounded outward. With no samples there is only a bound: "<3 µs". */
export function perCallPhrase({ ms, interval: [low, high] }: TimePerCall): string {
  const { unit, number } = inUnitOf(ms || high);
  if (ms === 0) return `<${number(high, Math.ceil)} ${unit}`;
  return `${number(ms)} ${unit} (${number(low, Math.floor)}–${number(high, Math.ceil)})`;
}
