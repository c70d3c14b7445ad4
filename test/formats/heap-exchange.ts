// What the tests of importing and exporting memory share.
import { filterProfile } from '../../src/analysis/select/filter';
import { exportPieces } from '../../src/api/export';
import type { MemoryMetric } from '../../src/profile/memory';
import type { ExchangeFormat, ProfileData } from '../../src/profile/model';
import { fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { seen } from './exchange';

const MB = 1e6;

/** 10 MB in 1,110 objects were allocated, and 3 MB in 110 are retained. */
export const STORE_FILE = fileOf(
  drawMemory({
    samples: 'main:3:5 > load:8:3 x40',
    allocations: [
      { stack: 'main:3:5 > load:8:3', size: 7 * MB, objects: 1000, diedMicros: 500, type: 'Row' },
      { stack: 'main:3:5 > load:8:3', size: MB, objects: 100, type: 'Row', labels: 'route=/a' },
      { stack: 'main:3:20 > keep:2:9 > builtin/ArrayPush', size: 2 * MB, objects: 10, type: '(array)' },
    ],
    collections: [{ endedMicros: 500 }],
    sources: { '/srv/load.js': '// a secret' },
  }),
);
export const store = read(STORE_FILE);

export function exportedBytes(data: ProfileData, format: ExchangeFormat, metric?: MemoryMetric): Buffer {
  return Buffer.concat([...exportPieces(data, format, undefined, { metric })]);
}

/** By default, of the profile's default metric. */
export function totalBytes(data: ProfileData, metric?: MemoryMetric): number {
  const choice = { metric };
  const bytes = filterProfile(data, choice).streams.map(
    ({ samples, rate }) => samples.weight.reduce((sum, weight) => sum + weight, 0) / rate,
  );
  return Math.round(bytes.reduce((sum, one) => sum + one, 0));
}

/** By `function:line:column`. */
export function bytesBySite(data: ProfileData, metric?: MemoryMetric) {
  const { sites } = seen(data, { metric });
  return Object.fromEntries(
    sites.map((site) => [`${site.function}:${site.line}:${site.column}`, site.bytes]),
  );
}
