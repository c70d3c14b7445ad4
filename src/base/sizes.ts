// The one parser of the sizes that users type. It loads in the profiled process.
import type { Rule } from './options';

const BYTES_IN = {
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  tb: 1e12,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
  tib: 2 ** 40,
};

/** The bytes in a size such as `500MB` or `2 GiB`. NaN for anything else. */
export function bytesIn(text: unknown): number {
  const [, amount, unit = ''] =
    (typeof text === 'string' && /^(\d+(?:\.\d+)?) ?([kmgt]i?b)$/i.exec(text)) || [];
  return Math.round(Number(amount) * BYTES_IN[unit.toLowerCase() as keyof typeof BYTES_IN]);
}

/** The rule of an option that takes a size. Both limits are sizes too, and both are allowed. */
export function sizeFrom(least: string, most: string, examples: string): Rule {
  return {
    expected: `a size such as ${examples}, from ${least} to ${most}`,
    accepts: (value) => bytesIn(value) >= bytesIn(least) && bytesIn(value) <= bytesIn(most),
  };
}
