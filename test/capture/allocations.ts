import { join } from 'node:path';
import { expect } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { LabelSet, Stream } from '../../src/profile/model';
import { type Frame, framesOf, inJavaScript } from './stacks';

export const KNOWN_BYTES = join(__dirname, 'programs', 'known-bytes.cjs');

/** An expression that makes V8 hash its flags again. The hash that it keeps would hide our change. */
export const TAG_OF_FLAGS = `(['--expose-gc', '--no-expose-gc'].forEach(require('v8').setFlagsFromString), require('v8').cachedDataVersionTag())`;

export const FLAGS_LINE =
  "profiler: Sampling memory changes V8's flags until the process ends: allocation folding is turned off.\n";

export interface Allocation {
  readonly stream: Stream;
  /** What the sample stands for. */
  readonly bytes: number;
  /** Of the one object that was sampled. */
  readonly size: number;
  readonly type: string | undefined;
  readonly isAlive: boolean;
  readonly isCarried: boolean;
  readonly labels: LabelSet | undefined;
  /** Only those of JavaScript, innermost first. */
  readonly frames: readonly Frame[];
}

export function readAllocations(path: string): Allocation[] {
  const data = loadProfileData([path]);
  return data.streams.flatMap((stream) => {
    const { allocations } = stream;
    if (!allocations) return [];
    const { rows, types } = allocations;
    return Array.from(rows.bytes, (bytes, row) => ({
      stream,
      bytes,
      size: Math.round(bytes / rows.objects[row]),
      type: types[rows.type[row]],
      isAlive: rows.diedMicros[row] === Infinity,
      isCarried: rows.carried[row] === 1,
      labels: data.labelSets?.[rows.labelSet[row]],
      frames: inJavaScript(framesOf(data, rows.stack[row])),
    }));
  });
}

export const under = (all: readonly Allocation[], name: string) =>
  all.filter(({ frames }) => frames.some((frame) => frame.name === name));

export const alive = (all: readonly Allocation[]) => all.filter(({ isAlive }) => isAlive);

export const bytesOf = (all: readonly { bytes: number }[]) => all.reduce((sum, { bytes }) => sum + bytes, 0);

/**
 * Allows seven standard deviations, which chance passes less than once in 10^9 for the hundreds of samples that
 * callers take. It allows 3% more for what V8 allocates as it compiles.
 */
export function expectBytes(all: readonly { bytes: number }[], truth: number, gap: number): void {
  const margin = 7 * Math.sqrt(truth * gap) + 0.03 * truth;
  expect(bytesOf(all)).toBeGreaterThan(truth - margin);
  expect(bytesOf(all)).toBeLessThan(truth + margin);
}
