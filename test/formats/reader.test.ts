import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ProfilerError } from '../../src/base/errors';
import { loadProfileData } from '../../src/formats/load';
import { withoutSources } from '../../src/formats/without-sources';
import { NONE, type ProfileData } from '../../src/profile/model';
import {
  FunctionKind,
  MapStatus,
  Precision,
  RecordType,
  SampleKind,
  ThreadState,
} from '../../src/profile/records';
import { Terminal } from '../../src/report/terminal';
import { ByteWriter } from '../../src/wire/byte-writer';
import { CHUNK_HEADER_BYTES, encodeChunk } from '../../src/wire/chunk';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, drawStream, fileOf, read } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { jsonReport, textReport } from '../support/printed';
import { expectSoundCalls, trackedRecords } from './tracked-records';

const ID = new Uint8Array(8).fill(7);
const SOURCE = 'function f() {\r\n  return g("é😀");\n}\nf();';

/** Three chunks of ten samples each, with every type of record. */
function chunksOf(id = ID): Uint8Array[] {
  const writer = new StreamWriter(describeStream(), id);
  const script = writer.script({ name: '/srv/a.js' });
  const fn = writer.function({ name: 'f', script, start: { offset: 10 }, end: { offset: 36 } });
  const outer = writer.stack(
    0,
    writer.frame({ function: fn, precision: Precision.exact, position: { offset: 25 } }),
  );
  const leaf = writer.function({ name: 'memcpy', kind: FunctionKind.native, library: 'libc.so.6' });
  const inner = writer.stack(outer, writer.frame({ function: leaf, precision: Precision.none }));
  writer.source(script, SOURCE);
  const mapped = writer.script({ name: '/srv/b.js', isEval: true, evalFunction: fn });
  writer.lines(mapped, [5, 5]);
  writer.sourceMap(
    mapped,
    MapStatus.saved,
    '/srv/b.js.map',
    '{"version":3,"sources":["b.ts"],"names":[],"mappings":"AAAA"}',
  );
  writer.original(mapped, 'b.ts', 'g();');
  const g = writer.function({ name: 'g', script: mapped, start: { offset: 0 } });
  const called = writer.stack(
    outer,
    writer.frame({ function: g, precision: Precision.inferred, position: { offset: 0 } }),
  );
  return [outer, inner, called].map((stack, index) => {
    for (let n = 0; n < 10; n++)
      writer.sample({
        kind: SampleKind.javascript,
        timeMicros: 1000 * (10 * index + n),
        stack,
        context: n % 3,
      });
    if (index === 2) writer.append(trackedRecords(outer));
    if (index === 1) writer.notice(5, 'The signal changed.');
    if (index === 2) writer.end(30_000);
    return writer.flush();
  });
}

const chunks = chunksOf();
const whole = fileOf(...chunks);
const rowsOf = (data: ProfileData) => data.streams.map((stream) => stream.samples.kind.length);

function refusal(open: () => unknown): string {
  try {
    open();
  } catch (error) {
    if (error instanceof ProfilerError) return `${error.code.replace('ERR_PROFILER_', '')}: ${error.message}`;
    throw error;
  }
  return 'accepted';
}

/** A file of one chunk: a description, then records whose fields are all uints. */
function withRecords(records: number[][], description = describeStream()): Buffer {
  const payload = new ByteWriter().record(RecordType.stream, new ByteWriter().text(description).take());
  for (const [type, ...fields] of records) {
    payload.record(type, fields.reduce((body, field) => body.uint(field), new ByteWriter()).take());
  }
  return fileOf(encodeChunk(ID, 0, payload.take()));
}

describe('a sound file', () => {
  test('gives positions, names and the stream', () => {
    const data = read(whole);
    expect(data.sites[0]).toMatchObject({ file: '/srv/a.js', line: 2, column: 10 });
    expect(data.functions).toContainEqual(expect.objectContaining({ name: 'memcpy', library: 'libc.so.6' }));
    expect(data.streams).toMatchObject([
      { pid: 10, ended: true, durationMicros: 30_000, notices: ['The signal changed.'] },
    ]);
    expect(data.notices).toEqual([]);
  });

  test('gives back any samples and names that were written', () => {
    const sample = fc
      .record({
        kind: fc.nat(11).map((kind) => kind as SampleKind),
        state: fc.nat(4).map((state) => state as ThreadState),
        timeMicros: fc.integer({ min: 0, max: 2 ** 50 }),
        weight: fc.oneof(fc.constant(1), fc.integer({ min: 0, max: 2 ** 33 })),
        spanMicros: fc.oneof(fc.constant(0), fc.maxSafeNat()),
        context: fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 2 ** 32 - 1 })),
      })
      // A long wait for a CPU is read as an absence.
      .filter(({ state, spanMicros }) => state !== ThreadState.waitingForCpu || spanMicros < 250_000);
    const anyText = fc.string({ unit: fc.nat(0xffff).map((code) => String.fromCharCode(code)) });
    const property = fc.property(fc.array(fc.array(sample), { minLength: 1 }), anyText, (batches, name) => {
      const writer = new StreamWriter(describeStream());
      writer.function({ name });
      const written = batches.map((batch) => (batch.forEach((one) => writer.sample(one)), writer.flush()));
      const { streams, functions } = read(fileOf(...written));
      expect(functions[0].name).toBe(name);
      for (const column of ['kind', 'state', 'timeMicros', 'weight', 'spanMicros', 'context'] as const) {
        expect([...streams[0].samples[column]]).toEqual(batches.flat().map((one) => one[column]));
      }
    });
    fc.assert(property, { seed: 2, numRuns: 100 });
  });

  test('reads Latin-1 text, and skips what a later release may add', () => {
    const latin1Function = [RecordType.function, 0, 0, 4 * 2 + 1, 0x41 * 128 + 0x69, 0, 0, 0, 99];
    expect(
      read(withRecords([latin1Function, [200, 1, 2]], describeStream({ later: 1 }))).functions[0].name,
    ).toBe('éA');
  });

  test('a position in a script whose text never came is unknown', () => {
    const writer = new StreamWriter(describeStream());
    const fn = writer.function({ name: 'f', script: writer.script({ name: '/srv/a.js' }) });
    writer.frame({ function: fn, precision: Precision.exact, position: { offset: 25 } });
    expect([...read(fileOf(writer)).frames.site]).toEqual([NONE]);
  });

  const other = chunksOf(new Uint8Array(8));
  test.each([
    ['gzipped', gzipSync(whole), [30]],
    ['interleaved', fileOf(...chunks.flatMap((chunk, index) => [chunk, other[index]])), [30, 30]],
    ['concatenated', Buffer.concat([whole, fileOf(...other)]), [30, 30]],
    ['concatenated after gzip', Buffer.concat([gzipSync(whole), gzipSync(fileOf(...other))]), [30, 30]],
    ['given twice', Buffer.concat([whole, whole]), [30]],
    ['between two of its snapshots', Buffer.concat([fileOf(chunks[0]), whole, fileOf(chunks[0])]), [30]],
  ])('%s', (_, bytes, rows) => {
    const data = read(bytes);
    expect(rowsOf(data)).toEqual(rows);
    expect([data.sites.length, data.stacks.frame.length]).toEqual([2, 3]);
  });
});

describe('a torn file', () => {
  const ends = chunks.map((_, index) => fileOf(...chunks.slice(0, index + 1)).length);
  const wholeRows = (length: number) => [10 * ends.filter((end) => end <= length).length].filter(Boolean);

  test('opens with its whole chunks, wherever it is cut', () => {
    for (let length = 1; length < whole.length; length++) {
      const data = read(whole.subarray(0, length));
      expect(rowsOf(data)).toEqual(wholeRows(length));
      expect(jsonReport(data, {})).toContain('"cut-off"');
      expect(data.notices.some(({ code }) => code === 'torn')).toBe(![12, ...ends].includes(length));
    }
  });

  test('loses nothing that other writers appended after the cut', () => {
    const other = Buffer.concat(chunksOf(new Uint8Array(8)));
    for (let length = 8; length < whole.length; length++) {
      for (const after of [other, fileOf(other)]) {
        expect(rowsOf(read(Buffer.concat([whole.subarray(0, length), after])))).toEqual([
          ...wholeRows(length),
          30,
        ]);
      }
    }
  });

  test('a stream ends at its torn chunk', () => {
    expect(rowsOf(read(fileOf(chunks[0], chunks[1].subarray(0, 40), chunks[2])))).toEqual([10]);
  });

  test('may end in zeros, or inside its gzip data', () => {
    expect(rowsOf(read(fileOf(chunks[0], new Uint8Array(4096))))).toEqual([10]);
    expect(rowsOf(read(gzipSync(whole, { level: 0 }).subarray(0, -20)))).toEqual([20]);
  });
});

describe('refusals', () => {
  test('any flipped byte is noticed', () => {
    for (let at = 0; at < whole.length; at++) {
      expect(refusal(() => read(Buffer.from(whole.with(at, whole[at] ^ 0x10))))).not.toBe('accepted');
    }
  });

  const aFunction = [RecordType.function, 0, 0, 0, 0, 0, 0];
  const aFrame = [RecordType.frame, 1, 0, 0];
  const packed = gzipSync(whole);
  test.each([
    ['NOT_A_PROFILE: .* empty', Buffer.alloc(0)],
    ['NOT_A_PROFILE: .* signature', Buffer.from('{"name": "app"}')],
    ['NOT_A_PROFILE: .* signature', gzipSync('hello')],
    ['FILE_DAMAGED: .* as if it were text', Buffer.from(whole.toString('utf8'))],
    [
      'FILE_DAMAGED: .* as if it were text',
      Buffer.from(whole.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'),
    ],
    ['FILE_DAMAGED: .* gzip', Buffer.from(packed.with(-6, packed.at(-6)! ^ 1))],
    ['FILE_DAMAGED: .* gzip', Buffer.concat([packed, whole])],
    ['FILE_DAMAGED: .* no valid chunk header', Buffer.concat([packed, Buffer.alloc(1), whole])],
    ['FILE_DAMAGED: .* chunk 2 of a stream stands where chunk 1', fileOf(chunks[0], chunks[2])],
    ['FILE_DAMAGED: .* no valid chunk header', fileOf(chunks[0], Buffer.from('a line of a log\n'))],
    ['FILE_DAMAGED: .* begin with its description', fileOf(encodeChunk(ID, 0, new Uint8Array()))],
    ['FILE_DAMAGED: .* "rate"', withRecords([], describeStream({ rate: 0 }))],
    ['FILE_DAMAGED: .* not a JSON object', withRecords([], '{')],
    ['FILE_DAMAGED: .* script 1,', withRecords([[RecordType.source, 1, 0]])],
    ['FILE_DAMAGED: .* script 3,', withRecords([[RecordType.function, 0, 3, 0, 0, 0, 0]])],
    ['FILE_DAMAGED: .* function 1,', withRecords([aFrame])],
    ['FILE_DAMAGED: .* function 1,', withRecords([[RecordType.script, 0, 0, 0, 0, 1, 1]])],
    ['FILE_DAMAGED: .* repeats a callee', withRecords([[RecordType.stacks, 0, 1, 0]])],
    ['FILE_DAMAGED: .* stack 1,', withRecords([aFunction, aFrame, [RecordType.stacks, 1, 1, 1]])],
    [
      'FILE_DAMAGED: .* stack 1,',
      withRecords([aFunction, aFrame, [RecordType.samples, 0, 0, 1], [RecordType.stacks, 0, 1, 1]]),
    ],
    ['FILE_DAMAGED: .* longer than its record', withRecords([[RecordType.stacks, 0, 2 ** 40]])],
    ['FILE_DAMAGED: .* middle of a value', withRecords([[RecordType.samples, 0, 0]])],
    ['FORMAT_TOO_NEW: .* format 3', Buffer.from(whole.with(8, 3))],
    ['FORMAT_TOO_NEW: .* type 63', withRecords([[63]])],
    ['FORMAT_TOO_NEW: .* sample of an unknown sort', withRecords([[RecordType.samples, 12, 0, 0]])],
    ['TOO_LARGE: .* instants', withRecords([[RecordType.samples, 128, 0, 0, 2 ** 52, 0]])],
  ])('%s', (expected, bytes) => {
    expect(refusal(() => read(bytes))).toMatch(new RegExp(`^${expected}`));
  });

  test('a gzip bomb stops at its limit', () => {
    const zeros = gzipSync(Buffer.alloc(16 << 20));
    const bomb = Buffer.concat([gzipSync(whole), ...Array<Buffer>(20).fill(zeros)]);
    expect(refusal(() => read(bomb))).toMatch(/^TOO_LARGE: .* unpacks to over 64 MiB/);
  });

  test('a file past the size limit is not read', () => {
    const path = join(tempFolder({ huge: whole }), 'huge');
    truncateSync(path, 2 ** 30 + 1);
    expect(refusal(() => loadProfileData([path]))).toMatch(/^TOO_LARGE: .* over 1 GiB/);
  });
});

test('mutated records with right checksums give a sound report or a ProfilerError', () => {
  const payload = Buffer.concat(chunks.map((chunk) => chunk.subarray(CHUNK_HEADER_BYTES)));
  const edit = fc.record({
    at: fc.noBias(fc.nat(payload.length - 1)),
    removed: fc.constantFrom(1, 1, 1, 1, 1, 0, 3),
    byte: fc.oneof(fc.nat(12), fc.nat(255)),
  });
  let reported = 0;
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const bytes = [...payload];
    for (const { at, removed, byte } of edits) bytes.splice(at, removed, byte);
    refusal(() => {
      const data = read(fileOf(encodeChunk(ID, 0, Uint8Array.from(bytes))));
      const report = JSON.parse(jsonReport(data, {})) as {
        sites: { fraction: number; interval: number[] }[];
      };
      for (const { fraction, interval } of report.sites) {
        expect(
          0 <= interval[0] && interval[0] <= fraction && fraction <= interval[1] && interval[1] <= 1,
        ).toBe(true);
      }
      expect(textReport(data, {}, new Terminal({}, {}))).not.toMatch(/NaN|undefined|Infinity|[^\n\P{Cc}]/u);
      expectSoundCalls(data);
      withoutSources({ id: '', payloads: [Buffer.from(bytes)] }, 'input');
      reported++;
    });
  });
  fc.assert(property, { seed: 3, numRuns: 4000 });
  expect(reported).toBeGreaterThan(400);
});

test('streams that drew the same code in a different order merge by content', () => {
  const data = read(fileOf(drawStream('a:1 > b:1 x1\nc:1 x1'), drawStream('c:1 x1\na:1 > b:1 x1')));
  const [first, second] = data.streams.map((stream) => [...stream.samples.stack]);
  expect(second).toEqual(first.toReversed());
});
