import { describe, expect, test } from 'vitest';
import { memoryAccountOf } from '../../../src/analysis/memory/memory-account';
import { openBytes } from '../../../src/formats/read/files';
import { withoutSources } from '../../../src/formats/without-sources';
import { STEP_KINDS } from '../../../src/profile/memory';
import { RecordType } from '../../../src/profile/records';
import { ByteWriter } from '../../../src/wire/byte-writer';
import { encodeChunk } from '../../../src/wire/chunk';
import { fileOf, read } from '../../support/drawn';
import { drawMemory } from '../../support/drawn-memory';

const OBJECTS = 100;

/** A record in which each allocation has the path that `pathOf` draws, as in `variable:tree > property:left`. */
function holdersBody(pathOf: (number: number) => string): ByteWriter {
  const paths = Array.from({ length: OBJECTS }, (_, row) => pathOf(row + 1).split(' > '));
  const steps = paths.flatMap((path) =>
    path.map((step, at) => ({ step: step.split(':'), isFirst: at === 0 })),
  );
  const body = new ByteWriter().uint(steps.length);
  for (const { step } of steps) body.text(step[1] ?? '');
  body.uint(steps.length);
  steps.forEach(({ step: [kind], isFirst }, index) => {
    const fields = [
      isFirst ? 0 : index,
      STEP_KINDS.findIndex((name) => name === kind),
      index + 1,
      0,
      0,
      0,
      0,
    ];
    for (const field of fields) body.uint(field);
  });
  let last = 0;
  for (const path of paths) body.uint(1).uint((last += path.length));
  return body;
}

/** Ten seconds of one steady leak. */
function leakWith(body?: ByteWriter, endMicros = 10.2e6): Buffer {
  const writer = drawMemory({
    allocations: Array.from({ length: OBJECTS }, (_, row) => ({
      stack: 'keep:7',
      bornMicros: (row + 1) * 1e5,
    })),
    collections: [{ endedMicros: 10.1e6 }],
    endMicros: null,
  });
  if (body) writer.copy(RecordType.holders, body.take());
  writer.end(endMicros);
  return fileOf(writer);
}

function accountWith(body?: ByteWriter, endMicros?: number) {
  const { leaks, notices } = memoryAccountOf(read(leakWith(body, endMicros)), {})!;
  return { holders: leaks.map(({ holder }) => holder), notices: notices.map(({ message }) => message) };
}

describe('the holder of a leak', () => {
  test('is the commonest one', () => {
    const body = holdersBody((number) => (number % 4 ? 'variable:cache > value' : 'variable:latest'));
    expect(accountWith(body)).toEqual({ holders: ['cache › value'], notices: [] });
  });

  test('is dropped when the profile is saved again without sources, and the leak is kept', () => {
    const [stream] = openBytes(
      leakWith(holdersBody(() => 'variable:bus > property:secret')),
      'input',
    ).streams;
    const { id, payloads } = withoutSources(stream, 'input');
    const saved = fileOf(
      ...payloads.map((payload, number) => encodeChunk(Buffer.from(id, 'hex'), number, payload)),
    );
    expect([stream.payloads, payloads].map((all) => Buffer.concat(all).includes('secret'))).toEqual([
      true,
      false,
    ]);
    expect(memoryAccountOf(read(saved), {})!.leaks).toMatchObject([{ holder: null }]);
  });

  test('goes only as far as most paths agree', () => {
    const body = holdersBody((number) => `variable:tree > property:root > property:branch${number % 3}`);
    expect(accountWith(body).holders).toEqual(['tree › root']);
  });

  test('is found although the search took a good part of the recording', () => {
    expect(
      accountWith(
        holdersBody(() => 'variable:cache'),
        12e6,
      ).holders,
    ).toEqual(['cache']);
  });

  test('says how to get one, if there was no search', () => {
    expect(accountWith()).toEqual({ holders: [null], notices: [expect.stringContaining('run --memory')] });
  });

  test('says so, if the search found none', () => {
    const { notices } = accountWith(new ByteWriter().uint(0).uint(0));
    expect(notices).toEqual([expect.stringContaining('No holder was found')]);
  });

  test('is refused if its path names a step that is not defined', () => {
    expect(() => accountWith(new ByteWriter().uint(0).uint(0).uint(1).uint(5))).toThrow(
      /step 5, which is not defined/,
    );
  });
});
