// Numbers as people read them. Nothing here loads locale data, which would slow the end of a profiled run.

export function count(value: number): string {
  return String(Math.round(value) || Math.ceil(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${count(value) === '1' ? noun : nouns}`;
}

/** Without the sign. Only 0 and 1 themselves read 0 and 100, unless `round` moves a bound outward. */
export function points(fraction: number, round = Math.round): string {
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

export function duration(ms: number): string {
  if (ms < 9.95) return `${ms.toFixed(1)} ms`;
  if (ms < 999.5) return `${ms.toFixed(0)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 9950 ? 1 : 0)} s`;
  return ms < 7_200_000 ? `${(ms / 60_000).toFixed(0)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function unitFor(ms: number): [name: string, perMs: number] {
  if (ms >= 999.5) return ['s', 1e-3];
  if (ms >= 0.9995) return ['ms', 1];
  return ms >= 0.0009995 || ms === 0 ? ['µs', 1e3] : ['ns', 1e6];
}

/** To three digits, in the unit that suits `like`. */
export function amount(ms: number, like: number, round = Math.round): string {
  const [, perMs] = unitFor(like);
  const decimals = like * perMs >= 99.95 || like === 0 ? 0 : like * perMs >= 9.995 ? 1 : 2;
  return (round(Number((ms * perMs * 10 ** decimals).toPrecision(12))) / 10 ** decimals).toFixed(decimals);
}

/** A duration of any size, from nanoseconds up. */
export function span(ms: number): string {
  return ms >= 120_000 ? duration(ms) : `${amount(ms, ms)} ${unitFor(ms)[0]}`;
}
