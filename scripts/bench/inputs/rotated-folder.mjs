// Makes a fleet's folder of 1,000 files out of a real recording of a loaded Fastify service.
// `format` holds a checkout's modules for reading and writing profiles: see write-input.mjs.
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const FILES = 1000;
const PERIOD_MS = 10_000;
const SAMPLES = 10_000;
const PROCESSES = 20;
const SOURCE_BYTES = 1e6;

const below = (count) => Math.floor(count * Math.random());

/** Leaves out the first record and the last, which each copy has of its own. */
function openPart({ openFile, recordsOf, RecordType }, path) {
  const [stream] = openFile(path).streams;
  const records = [...recordsOf(stream.payloads, path)]
    .filter(({ type }) => type !== RecordType.stream && type !== RecordType.end)
    .map(({ type, body }) => [type, body.take(body.remaining)]);
  return { stream, records };
}

/** Each instant gets a row of its own, as on a machine with CPU to spare. The first rows have the new stacks. */
function writeSamples({ ByteWriter, RecordType, SIGN_UNIT }, writer, decoded, newStacks) {
  const { kind, state, stack, context, newTurn, labelSet, tier, sign } = decoded.samples;
  const signs = new ByteWriter();
  const times = Float64Array.from({ length: SAMPLES }, () => below(1000 * PERIOD_MS)).sort();
  times.forEach((timeMicros, index) => {
    const row = index % kind.length;
    const isNew = index < newStacks && stack[row] >= 0;
    signs.uint(tier[row] + SIGN_UNIT * sign[row]);
    writer.sample({
      timeMicros,
      kind: kind[row],
      state: state[row],
      stack: 1 + (isNew ? decoded.stackFrames.length + index : stack[row]),
      context: context[row],
      newTurn: newTurn?.[row] === 1,
      labelSet: labelSet?.[row],
    });
  });
  const chunk = writer.flush();
  writer.copy(RecordType.signs, signs.take());
  writer.end(1000 * PERIOD_MS);
  return [chunk, writer.flush()];
}

/**
 * What the copies of a recorded part share: its own records and enough source to fill `SOURCE_BYTES`, which come
 * before a copy's new stacks, and its samples, which come after them. They are encoded once, by way of a scratch file.
 */
function templateOf(format, path, newStacks, scratch) {
  const { DecodedStream, fileHeader, RecordType, StreamWriter } = format;
  const { stream, records } = openPart(format, path);
  const decoded = new DecodedStream(stream, path);
  const sourceBytes = decoded.scripts.reduce(
    (sum, { source }) => sum + (source?.unpackedLength ?? source?.bytes.length ?? 0),
    0,
  );
  const filler = readFileSync(createRequire(import.meta.url).resolve('typescript'), 'latin1');
  const writer = new StreamWriter(decoded.description);
  writer.script({ name: '/srv/node_modules/more/index.js' });
  writer.source(decoded.scripts.length + 1, filler.slice(0, Math.max(0, SOURCE_BYTES - sourceBytes)));
  writeFileSync(scratch, Buffer.concat([fileHeader(), ...writeSamples(format, writer, decoded, newStacks)]));
  const added = openPart(format, scratch).records;
  rmSync(scratch);

  const isLate = ([type]) => type === RecordType.samples || type === RecordType.signs;
  const early = [...records, ...added].filter((record) => !isLate(record));
  return { decoded, early, late: added.filter(isLate) };
}

function writePart(format, folder, { decoded, early, late }, description, newStacks) {
  const { ByteWriter, fileHeader, RecordType, StreamWriter } = format;
  const runs = new ByteWriter();
  for (let count = 0; count < newStacks; count++)
    runs
      .uint(1 + below(decoded.stackFrames.length))
      .uint(1)
      .uint(1 + below(decoded.frames.length));

  const writer = new StreamWriter(JSON.stringify({ ...JSON.parse(decoded.description), ...description }));
  for (const [type, body] of [...early, [RecordType.stacks, runs.take()], ...late]) writer.copy(type, body);
  const chunk = writer.flush();
  writer.end(1000 * PERIOD_MS);
  const { startedAt, pid, series, part } = description;
  const stamp = new Date(startedAt).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const bytes = Buffer.concat([fileHeader(), chunk, writer.flush()]);
  writeFileSync(join(folder, `profile-${stamp}-${pid}-${series}-${part}.prof`), bytes);
}

/**
 * Copies of the recorded parts would merge into too few stacks. So each file also gets as many new ones as the last
 * part added to those before it, though in a real service that number falls with time.
 */
export function writeFleet(format, folder, scale, recording) {
  const recorded = readdirSync(recording)
    .filter((name) => name.endsWith('.prof'))
    .sort()
    .map((name) => join(recording, name));
  const stacksIn = (paths) => format.loadProfileData(paths).stacks.frame.length;
  const rows = format.loadProfileData(recorded.slice(-1)).streams[0].samples.kind.length;
  const newStacks = Math.ceil(
    ((stacksIn(recorded) - stacksIn(recorded.slice(0, -1))) * SAMPLES) / Math.min(rows, SAMPLES),
  );
  const templates = recorded.slice(1).map((path) => templateOf(format, path, newStacks, `${folder}.scratch`));
  const processes = Array.from({ length: PROCESSES }, (_, index) => ({
    host: `web-${index}`,
    pid: 1,
    run: randomUUID(),
    series: randomBytes(4).toString('hex'),
  }));
  mkdirSync(folder);
  for (let file = 0; file < scale * FILES; file++) {
    const part = Math.floor(file / PROCESSES);
    const description = {
      ...processes[file % PROCESSES],
      part,
      startedAt: Date.UTC(2026, 0, 1) + part * PERIOD_MS,
    };
    writePart(format, folder, templates[part % templates.length], description, newStacks);
  }
}
