// Numbers as people read them. Nothing here loads locale data, which would slow the end of a profiled run.

/** Bounds are rounded outward, with `Math.floor` and `Math.ceil`, so that what is printed covers what was computed. */
type Round = (value: number) => number;

/** Drops the last digits, which hold only the error of binary arithmetic. */
export function tidy(value: number): number {
  return Number(value.toPrecision(12));
}

export function fixed(value: number, decimals: number, round: Round = Math.round): string {
  return (round(tidy(value * 10 ** decimals)) / 10 ** decimals).toFixed(decimals);
}

/** How many decimals give a number of this size so many digits. Numbers below 1 get as many as 1 does. */
function decimalsFor(like: number, digits: number): number {
  const wholeDigits = like === 0 ? digits : String(Math.floor(Number(like.toPrecision(digits)))).length;
  return Math.max(0, digits - wholeDigits);
}

export function count(value: number): string {
  return String(Math.round(value) || Math.ceil(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** An estimate of a count does not deserve all its digits. */
export function roughCount(value: number): string {
  return count(Number(value.toPrecision(2)));
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${count(value) === '1' ? noun : nouns}`;
}

/** A percentage without its sign. Only 0 and 1 themselves read 0 and 100, unless `round` moves a bound outward. */
export function points(fraction: number, round: Round = Math.round): string {
  if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? '0' : '100';
  const scale = fraction < 0.0995 || fraction > 0.99 ? 10 : 1;
  const value = round(100 * scale * fraction) / scale;
  if (value === 0) return round === Math.round ? '<0.1' : '0';
  if (value === 100) return round === Math.round ? '>99.9' : '100';
  return value.toFixed(scale === 10 ? 1 : 0);
}

export function percent(fraction: number): string {
  return `${points(fraction)}%`;
}

/** A ratio, to three digits. */
export function factor(value: number, round: Round = Math.round): string {
  return fixed(value, decimalsFor(value || 1, 3), round);
}

const SIZE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** Writes sizes without their unit, all in the unit and with the decimals that give `likeBytes` three digits. */
function sizeWriterLike(likeBytes: number) {
  let power = 0;
  while (likeBytes / 1000 ** power >= 999.5 && power < SIZE_UNITS.length - 1) power++;
  const decimals = power === 0 ? 0 : decimalsFor(likeBytes / 1000 ** power, 3);
  return {
    unit: SIZE_UNITS[power],
    write: (bytes: number, round?: Round) => fixed(bytes / 1000 ** power, decimals, round),
  };
}

/** A number of bytes, as in "1.25 MB". A KB is 1,000 bytes, as in the sizes that users type. */
export function size(bytes: number): string {
  const { unit, write } = sizeWriterLike(bytes);
  return `${write(bytes)} ${unit}`;
}

/** A number of bytes and its interval, as in "12.0 MB (10.3–15.1)". */
export function sizeWithin(bytes: number, [low, high]: readonly [number, number]): string {
  const { unit, write } = sizeWriterLike(bytes || high);
  return `${write(bytes)} ${unit} (${write(low, Math.floor)}–${write(high, Math.ceil)})`;
}

/** Largest first. Each is used from `fromMs` on, which allows for rounding up to it. */
const TIME_UNITS = [
  { name: 'h', ms: 3_600_000, fromMs: 7_200_000 },
  { name: 'min', ms: 60_000, fromMs: 120_000 },
  { name: 's', ms: 1000, fromMs: 999.5 },
  { name: 'ms', ms: 1, fromMs: 0.9995 },
  { name: 'µs', ms: 1e-3, fromMs: 0.0009995 },
  { name: 'ns', ms: 1e-6, fromMs: 0 },
] as const;

function unitFor(ms: number): (typeof TIME_UNITS)[number] {
  return TIME_UNITS.find(({ fromMs }) => (ms || 1e-3) >= fromMs) ?? TIME_UNITS[5];
}

/** Writes durations without their unit, all in the unit and with the decimals that give `likeMs` so many digits. */
function writerLike(likeMs: number, digits: number) {
  const unit = unitFor(likeMs);
  const decimals = decimalsFor(likeMs / unit.ms, digits);
  return { unit: unit.name, write: (ms: number, round?: Round) => fixed(ms / unit.ms, decimals, round) };
}

/** A measured duration of any size, as in "1.25 ms". */
export function span(ms: number, digits = 3, round?: Round): string {
  const { unit, write } = writerLike(ms, digits);
  return `${write(ms, round)} ${unit}`;
}

/** A duration and its interval, as in "12.0 µs (10.3–15.1)". An end that is not known is a question mark. */
export function spanWithin(ms: number, [low, high]: readonly (number | null)[], digits = 3): string {
  const { unit, write } = writerLike(ms, digits);
  const end = (bound: number | null, round: Round) => (bound === null ? '?' : write(bound, round));
  return `${write(ms)} ${unit} (${end(low, Math.floor)}–${end(high, Math.ceil)})`;
}

/** A rough duration, such as the length of a recording: two digits, and no unit below a millisecond. */
export function duration(ms: number): string {
  return ms < 0.9995 ? `${fixed(ms, 1)} ms` : span(ms, unitFor(ms).name === 'min' ? 1 : 2);
}

/** A duration that is known to a millisecond or so, such as a stall. It is a lower bound, unless `round` is given. */
export function bound(ms: number, round: Round = Math.floor): string {
  if (ms < 10) return `${fixed(ms, 1, round)} ms`;
  return ms < 10_000 ? `${count(round(ms))} ms` : `${count(round(ms / 1000))} s`;
}

/** A round duration with all of its digits, for a tick on an axis. No unit is above a second, as 150 s is round. */
export function tick(ms: number): string {
  const unit = unitFor(Math.min(ms, 1000));
  return ms === 0 ? '0' : `${tidy(ms / unit.ms)} ${unit.name}`;
}
