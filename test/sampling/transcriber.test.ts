import { expect, test } from 'vitest';
import { profileDataOf } from '../../src/formats/read/merger';
import { openBytes } from '../../src/formats/read/files';
import { SampleKind } from '../../src/profile/records';
import { Transcriber } from '../../src/sampling/fallback/transcriber';
import { fileHeader } from '../../src/wire/file-header';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream } from '../support/drawn';

const [IDLE, BUSY] = [2, 3];
const NODES = ['(root)', '(idle)', '(program)'].map((name, index) => ({
  ...{ id: index + 1, name, children: index === 0 ? [IDLE, BUSY] : [] },
  ...{ scriptId: '0', url: '', line: 0, column: 0, lineHits: [] },
}));

/** The idle and the missed instants, for two samples that are 50 periods apart. */
function instantsOf(samples: number[]) {
  const writer = new StreamWriter(describeStream({ engine: 'inspector' }));
  const profile = { nodes: NODES, startMicros: 0, endMicros: 51_000, samples, deltaMicros: [1000, 50_000] };
  new Transcriber(writer, 1000, false).add(profile);
  writer.end(51_000);
  const file = openBytes(Buffer.concat([fileHeader(), writer.flush()]), 'the stream');
  const { kind, weight } = profileDataOf(file).streams[0].samples;
  const count = (wanted: number) =>
    weight.reduce((sum, one, row) => sum + (kind[row] === wanted ? one : 0), 0);
  return { idle: count(SampleKind.idle), missed: count(SampleKind.missed) };
}

test("a gap between idle samples is idle, as V8's sampler can be late by itself", () => {
  expect(instantsOf([IDLE, IDLE])).toEqual({ idle: 51, missed: 0 });
});

test('a gap beside a busy sample is missed', () => {
  expect(instantsOf([IDLE, BUSY])).toEqual({ idle: 1, missed: 49 });
  expect(instantsOf([BUSY, IDLE])).toEqual({ idle: 1, missed: 49 });
  expect(instantsOf([BUSY, BUSY])).toEqual({ idle: 0, missed: 49 });
});
