import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { ByteReader } from '../../src/formats/read/byte-reader';
import { SampleStore } from '../../src/formats/read/sample-store';
import { decodeSamples } from '../../src/formats/read/samples';
import { LIMITS } from '../../src/formats/refusals';
import { drawStream, fileOf, read } from '../support/drawn';
import { drawSeries } from '../support/drawn-series';
import { tempFolder } from '../support/folders';

/** Input at the real limits takes gigabytes, or 100,000 files. */
function lowerLimit(what: keyof typeof LIMITS, limit: number): void {
  const real = LIMITS[what];
  Object.assign(LIMITS, { [what]: limit });
  onTestFinished(() => void Object.assign(LIMITS, { [what]: real }));
}

const streamOf = (samples: number) => drawStream('a:1 x1\n'.repeat(samples));

test('a stream of too many samples is refused before any room is made for them', () => {
  lowerLimit('samples', 1500);
  // Three zeros are a sample.
  const ten = Buffer.alloc(30);
  const bodies = [...Array<Buffer>(150).fill(ten), ten.subarray(0, 3)];
  const batches = bodies.map((bytes) => ({ body: new ByteReader(bytes, 'It'), stacks: 0, labelSets: 0 }));
  const store = Object.assign(new SampleStore(), { roomFor: () => expect.unreachable() });
  expect(() => decodeSamples(batches, 'It', store)).toThrow(
    'It is too large: it goes past the limit of 1,500 samples. Record for less time, or at a lower rate.',
  );
});

test('samples are read up to their limit, in one stream or in several', () => {
  lowerLimit('samples', 100);
  expect(read(fileOf(streamOf(100))).streams[0].samples.kind).toHaveLength(100);
  expect(() => read(fileOf(streamOf(101)))).toThrow('too large: it goes past the limit of 100 samples');
  expect(read(fileOf(streamOf(50), streamOf(50))).streams).toHaveLength(2);
  expect(() => read(fileOf(streamOf(50), streamOf(51)))).toThrow(
    'with what was read before it, it goes past the limit of 100 samples',
  );
});

test('a folder of too many rotated files is refused unread, unless a range of time takes few enough', () => {
  const folder = tempFolder(drawSeries(Array<string>(4).fill('a:1 x1000')));
  lowerLimit('streams', 3);
  expect(() => loadProfileData([folder], { onFile: () => expect.unreachable() })).toThrow(
    /too large: it goes past the limit of 3 streams\. .* --from and --to/,
  );
  const paths = readdirSync(folder).map((name) => join(folder, name));
  expect(() => loadProfileData(paths)).toThrow('with what was read before it');
  expect(loadProfileData([folder], { from: 1.5 }).streams).toHaveLength(3);
  expect(() => loadProfileData([folder], { from: 0.5 })).toThrow('limit of 3 streams');
});
