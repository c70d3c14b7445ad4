// Makes a fleet's folder out of a real recording of a loaded Fastify service.
import { spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordsOf } from '../../dist/formats/read/byte-reader.js';
import { openFile } from '../../dist/formats/read/files.js';
import { loadProfileData } from '../../dist/formats/load.js';
import { DecodedStream } from '../../dist/formats/read/stream-decoder.js';
import { ByteWriter } from '../../dist/wire/byte-writer.js';
import { fileHeader } from '../../dist/wire/file-header.js';
import { RecordType } from '../../dist/profile/records.js';
import { StreamWriter } from '../../dist/wire/stream-writer.js';

const PERIOD_MS = 10_000;
const SAMPLES = 10_000;
const PROCESSES = 20;
const SOURCE_BYTES = 1e6;
/** The first is start-up, and the last is cut short. */
const PARTS_RECORDED = 4;
const REWRITTEN = new Set([RecordType.stream, RecordType.samples, RecordType.end]);

const below = (count) => Math.floor(count * Math.random());

/** Records the service, unless the folder holds that already. `isTracked` adds labels and `--track http`. */
export async function recordService(folder, isTracked) {
  const files = () =>
    existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.prof')) : [];
  if (files().length < PARTS_RECORDED) {
    const args = [
      '-r',
      join(import.meta.dirname, '../../dist/register.js'),
      join(import.meta.dirname, 'calls-service.cjs'),
    ];
    const env = {
      PROFILER_ROTATE: `${PERIOD_MS}ms`,
      PROFILER_OUTPUT: folder,
      ...(isTracked && { PROFILER_TRACK: 'http' }),
    };
    // The load ends when its connections do.
    const service = spawn(process.execPath, [...args, '1e9', isTracked ? 'labels' : ''], {
      env,
      stdio: 'ignore',
    });
    const ended = once(service, 'exit');
    while (files().length < PARTS_RECORDED && service.exitCode === null) await sleep(200);
    service.kill('SIGKILL');
    await ended;
    if (files().length < PARTS_RECORDED) throw new Error('The service ended before it was recorded.');
  }
  return files()
    .sort()
    .slice(0, PARTS_RECORDED - 1)
    .map((name) => join(folder, name));
}

function templateOf(path) {
  const [stream] = openFile(path).streams;
  const records = [...recordsOf(stream.payloads, path)]
    .filter(({ type }) => !REWRITTEN.has(type))
    .map(({ type, body }) => [type, body.take(body.remaining)]);
  const decoded = new DecodedStream(stream, path);
  const sourceBytes = decoded.scripts.reduce((sum, { source }) => sum + (source?.bytes.length ?? 0), 0);
  return { records, decoded, sourceBytes };
}

function writePart(folder, { records, decoded, sourceBytes }, description, newStacks, moreSource) {
  const writer = new StreamWriter(JSON.stringify({ ...JSON.parse(decoded.description), ...description }));
  for (const [type, body] of records) writer.copy(type, body);
  writer.script({ name: '/srv/node_modules/more/index.js' });
  writer.source(decoded.scripts.length + 1, moreSource.slice(0, Math.max(0, SOURCE_BYTES - sourceBytes)));

  const known = decoded.stackFrames.length;
  const runs = new ByteWriter();
  for (let count = 0; count < newStacks; count++)
    runs
      .uint(1 + below(known))
      .uint(1)
      .uint(1 + below(decoded.frames.length));
  writer.copy(RecordType.stacks, runs.take());

  // Each instant gets a row of its own, as on a machine with CPU to spare.
  const { kind, state, stack, context, newTurn, labelSet } = decoded.samples;
  const times = Float64Array.from({ length: SAMPLES }, () => below(1000 * PERIOD_MS)).sort();
  times.forEach((timeMicros, index) => {
    const row = index % kind.length;
    writer.sample({
      timeMicros,
      kind: kind[row],
      state: state[row],
      stack: index < newStacks && stack[row] >= 0 ? known + 1 + index : stack[row] + 1,
      context: context[row],
      newTurn: newTurn?.[row] === 1,
      labelSet: labelSet?.[row],
    });
  });
  const body = writer.flush();
  writer.end(1000 * PERIOD_MS);
  const { startedAt, pid, series, part } = description;
  const stamp = new Date(startedAt).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const bytes = Buffer.concat([fileHeader(), body, writer.flush()]);
  writeFileSync(join(folder, `profile-${stamp}-${pid}-${series}-${part}.prof`), bytes);
  return bytes.length;
}

/**
 * Copies of the recorded parts would merge into too few stacks. So each file also gets as many new ones as the last
 * part added to those before it, though in a real service that number falls with time.
 */
export function writeFleet(folder, recorded, files) {
  const templates = recorded.slice(1).map(templateOf);
  const stacksIn = (paths) => loadProfileData(paths).stacks.frame.length;
  const rows = templates.at(-1).decoded.samples.kind.length;
  const newStacks = Math.ceil(
    ((stacksIn(recorded) - stacksIn(recorded.slice(0, -1))) * SAMPLES) / Math.min(rows, SAMPLES),
  );
  const moreSource = readFileSync(createRequire(import.meta.url).resolve('typescript'), 'latin1');
  const processes = Array.from({ length: PROCESSES }, (_, index) => ({
    host: `web-${index}`,
    pid: 1,
    run: randomUUID(),
    series: randomBytes(4).toString('hex'),
  }));
  let bytes = 0;
  for (let file = 0; file < files; file++) {
    const part = Math.floor(file / PROCESSES);
    const description = {
      ...processes[file % PROCESSES],
      part,
      startedAt: Date.UTC(2026, 0, 1) + part * PERIOD_MS,
    };
    bytes += writePart(folder, templates[part % templates.length], description, newStacks, moreSource);
  }
  const { stackFrames, functions } = templates[0].decoded;
  return (
    `${files} files, ${(bytes / 1e6).toFixed(0)} MB, ${files * SAMPLES} samples; in each, ${functions.length} functions ` +
    `and ${stackFrames.length} stacks, and ${newStacks} more of its own`
  );
}
