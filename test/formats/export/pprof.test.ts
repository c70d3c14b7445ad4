import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { expect, test } from 'vitest';
import { encodePprof } from '../../../src/formats/export/pprof';

test('another library reads back long numbers, and texts that are not valid Unicode', () => {
  const values = [0, 128, 2 ** 31, 2 ** 53 - 1, 2n ** 62n + 1n];
  const start = { file: 'a.js', line: 1, column: 1 };
  const bytes = gunzipSync(
    encodePprof({
      frames: [{ ...start, name: 'half \ud800', start }],
      samples: [{ frames: [0], values, labels: [] }],
      types: values.map((_, column) => [`type${column}`, 'count']),
      period: 1,
      startMicros: 1_800_000_000_000_001,
      durationMicros: 1,
    }),
  );
  const { sample, timeNanos } = Profile.decode(bytes);
  expect(sample[0].value.map(BigInt)).toEqual(values.map(BigInt));
  expect(timeNanos).toBe(1_800_000_000_000_001_000n);
  expect(bytes.includes('half \ufffd')).toBe(true);
});
