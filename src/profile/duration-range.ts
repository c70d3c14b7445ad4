// Ranges of durations, and conditions on a call's duration, as users type them. This loads in the profiled process.
import { microsIn } from '../base/durations';
import { optionError, shown } from '../base/options';

/** A range that includes both its ends. An open end is 0 or Infinity. */
export interface DurationRange {
  readonly lowMicros: number;
  readonly highMicros: number;
}

/** The calls of one name, or of any if that is undefined, whose durations lie in a range. */
export interface CallCondition extends DurationRange {
  readonly name: string | undefined;
}

/** `formatMicros` would print much longer durations with an exponent, which could not be read back. */
const LONGEST_MICROS = 1e21;

const invalid = (label: string, expected: string, text: unknown) =>
  optionError(`${label} must be ${expected}, not ${shown(text)}.`);

/** NaN for what is not a duration. */
function boundedMicrosIn(text: unknown): number {
  const micros = microsIn(text);
  return micros <= LONGEST_MICROS ? micros : NaN;
}

function rangeIn(text: string): DurationRange | undefined {
  const ends = text.split('..').map((end) => end.trim());
  if (ends.length !== 2 || ends.join('') === '' || text.includes('...')) return undefined;
  const [lowMicros, highMicros] = [
    ends[0] ? boundedMicrosIn(ends[0]) : 0,
    ends[1] ? boundedMicrosIn(ends[1]) : Infinity,
  ];
  return Number.isNaN(lowMicros + highMicros) ? undefined : { lowMicros, highMicros };
}

function ordered(range: DurationRange, label: string, text: unknown): DurationRange {
  if (range.lowMicros > range.highMicros) throw invalid(label, 'a range with its shorter end first', text);
  return range;
}

/** Reads `50ms..`, `..2ms` or `10ms..1s`. `label` names the flag or option in the error. */
export function parseRange(text: unknown, label: string): DurationRange {
  const range = typeof text === 'string' ? rangeIn(text) : undefined;
  if (range) return ordered(range, label, text);
  throw invalid(label, 'a range such as 50ms.., ..2ms or 10ms..1s', text);
}

/** Reads `50ms`, in microseconds. */
export function parseDuration(text: unknown, label: string): number {
  const micros = boundedMicrosIn(text);
  if (micros > 0) return micros;
  throw invalid(label, 'a duration above 0, such as 50ms or 1.5s', text);
}

/** Reads `name>50ms`, `name<1ms` or `name=10ms..1s`. It splits at the last sign, so a name may contain such signs. */
export function parseCondition(text: unknown, label: string): CallCondition {
  const [, name = '', sign = '', rest = ''] =
    (typeof text === 'string' && /^(.*?)([<>]=?|=)([^<>=]*)$/s.exec(text)) || [];
  const range = rangeIn(sign === '=' ? rest : sign.startsWith('>') ? `${rest}..` : `..${rest}`);
  if (range) return { name: name.trim() || undefined, ...ordered(range, label, text) };
  throw invalid(
    label,
    "a condition such as 'name>50ms', 'name<1ms' or 'name=10ms..1s' (a shell needs the quotes)",
    text,
  );
}

/** In plain ASCII, to the nanosecond. */
function formatMicros(micros: number): string {
  const [unit, size] = micros >= 1e6 ? ['s', 1e6] : micros >= 1e3 ? ['ms', 1e3] : ['us', 1];
  return `${Number((micros / size).toFixed(3 + Math.log10(size)))}${unit}`;
}

/** Writes a range in the form that `parseRange` reads. */
export function formatRange({ lowMicros, highMicros }: DurationRange): string {
  if (highMicros === Infinity) return `${formatMicros(lowMicros)}..`;
  return `${lowMicros > 0 ? formatMicros(lowMicros) : ''}..${formatMicros(highMicros)}`;
}

/** Writes a condition in the form that `parseCondition` reads. */
export function formatCondition({ name = '', ...range }: CallCondition): string {
  if (range.highMicros === Infinity) return `${name}>${formatMicros(range.lowMicros)}`;
  if (range.lowMicros === 0) return `${name}<${formatMicros(range.highMicros)}`;
  // Without the space, a name's last character would be read as part of the sign.
  return `${name}${/[<>]$/.test(name) ? ' ' : ''}=${formatRange(range)}`;
}

export function isInRange(micros: number, { lowMicros, highMicros }: DurationRange): boolean {
  return micros >= lowMicros && micros <= highMicros;
}
