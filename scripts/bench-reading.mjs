// Times `profiler report` on a made-up profile of 10 million samples and 200,000 distinct stacks, on a folder
// of 1,000 rotated files, and on a quarter of each.
// Usage: node scripts/bench-reading.mjs [--only file|folder] [SCALE [FILE]]. With FILE, it only writes the profile there.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fileHeader } from '../dist/wire/file-header.js';
import { FunctionKind, Precision, SampleKind, ThreadState } from '../dist/profile/records.js';
import { StreamWriter } from '../dist/wire/stream-writer.js';
import { recordService, writeFleet } from './bench/rotated-folder.mjs';

const FULL = { samples: 10_000_000, stacks: 200_000, functions: 10_000 };
const TARGET = { seconds: 5, bytes: 1e9 };
const FLEET = { files: 1000, seconds: 10, bytes: 1e9 };
/** Four times the input may cost this many times as much. */
const LINEAR = 5;
const SITES_PER_FUNCTION = 4;
const FUNCTIONS_PER_FILE = 50;
const DEEPEST = 60;
const SAMPLES_PER_CHUNK = 100_000;

let state = 1;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
/** Low numbers are far more likely, as a few functions and stacks are in real programs. */
const skewed = (count) => Math.floor(count * random() ** 3);

function writeFrames(writer, functions) {
  const frames = [];
  let script;
  for (let index = 0; index < functions; index++) {
    const [file, row] = [Math.floor(index / FUNCTIONS_PER_FILE), index % FUNCTIONS_PER_FILE];
    if (row === 0) {
      script = writer.script({
        name: file % 3 === 2 ? `/app/node_modules/p${file}/index.js` : `/app/src/f${file}.js`,
      });
      writer.source(
        script,
        `function f() {\n${'  call(value);\n'.repeat(SITES_PER_FUNCTION)}}\n`.repeat(FUNCTIONS_PER_FILE),
      );
    }
    const line = 1 + row * (SITES_PER_FUNCTION + 2);
    const fn = writer.function({ name: `f${index}`, script, start: { line, column: 1 } });
    for (let site = 1; site <= SITES_PER_FUNCTION; site++)
      frames.push(
        writer.frame({
          function: fn,
          precision: Precision.exact,
          position: { line: line + site, column: 3 },
        }),
      );
  }
  return frames;
}

/** Each stack branches off an earlier one and adds up to ten frames. A fifth end in a builtin. */
function writeStacks(writer, frames, count) {
  const builtin = writer.frame({
    function: writer.function({ kind: FunctionKind.builtin, name: 'JsonParse' }),
    precision: Precision.none,
  });
  const nodes = [{ id: 0, depth: 0 }];
  const stacks = new Map();
  let depths = 0;
  while (stacks.size < count) {
    let { id, depth } = nodes[Math.floor(nodes.length * random())];
    if (depth >= DEEPEST) continue;
    for (let more = 1 + Math.floor(10 * random()); more > 0; more--)
      nodes.push({ id: (id = writer.stack(id, frames[skewed(frames.length)])), depth: ++depth });
    if (random() < 0.2) stacks.set(writer.stack(id, builtin), SampleKind.builtin);
    else stacks.set(id, SampleKind.javascript);
    depths += depth;
  }
  return { stacks: [...stacks], nodes: nodes.length, meanDepth: depths / count };
}

function writeProfile(path, scale) {
  const description = {
    engine: 'native',
    rate: 1000,
    clock: 'wall',
    sources: true,
    pid: 1,
    threadId: 0,
    startedAt: 0,
  };
  const writer = new StreamWriter(JSON.stringify(description));
  const { stacks, nodes, meanDepth } = writeStacks(
    writer,
    writeFrames(writer, FULL.functions * scale),
    FULL.stacks * scale,
  );
  const samples = Math.round(FULL.samples * scale);
  writeFileSync(path, fileHeader());
  for (let index = 0; index < samples; index++) {
    const [stack, kind] = stacks[index < stacks.length ? index : skewed(stacks.length)];
    writer.sample({
      kind,
      stack,
      state: random() < 0.05 ? ThreadState.kernel : ThreadState.user,
      timeMicros: 1000 * index,
    });
    if (index % SAMPLES_PER_CHUNK === 0) appendFileSync(path, writer.flush());
  }
  writer.end(1000 * samples);
  appendFileSync(path, writer.flush());
  return `${samples} samples, ${stacks.length} stacks of mean depth ${meanDepth.toFixed(0)}, ${nodes} tree nodes`;
}

function measure(folder, path, shape) {
  const probe = join(folder, 'usage.cjs');
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeSync(2, JSON.stringify(process.resourceUsage())));`,
  );
  const began = performance.now();
  const cli = join(import.meta.dirname, '../dist/cli/main.js');
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--require', probe, cli, 'report', path], {
    encoding: 'utf8',
  });
  const seconds = (performance.now() - began) / 1000;
  if (status !== 0 || !/^1[.=] /m.test(stdout))
    throw new Error(`The report has no finding:\n${stdout}${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const [cpu, bytes] = [(userCPUTime + systemCPUTime) / 1e6, 1024 * maxRSS];
  console.log(
    `${shape}: ${seconds.toFixed(2)} s, ${cpu.toFixed(2)} s of CPU, ${(bytes / 1e6).toFixed(0)} MB`,
  );
  return { seconds, cpu, bytes };
}

function bench(name, target, write, scale) {
  const [quarter, whole] = [scale / 4, scale].map((size) => {
    const path = join(folder, `${name}-${size}`);
    const figures = measure(folder, path, write(path, size));
    rmSync(path, { recursive: true });
    return figures;
  });
  const [cpu, memory] = [whole.cpu / quarter.cpu, whole.bytes / quarter.bytes];
  console.log(`4 times the input: ${cpu.toFixed(1)} times the CPU, ${memory.toFixed(1)} times the memory`);
  const passes =
    whole.seconds < target.seconds && whole.bytes < target.bytes && Math.max(cpu, memory) < LINEAR;
  console.log(passes ? 'passed' : 'FAILED');
  if (!passes) process.exitCode = 1;
}

const { values, positionals } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true });
const [scale, file] = [Number(positionals[0] ?? 1), positionals[1]];
if (!(scale >= 0.01)) throw new Error('SCALE must be a number from 0.01 up.');
if (![undefined, 'file', 'folder'].includes(values.only)) throw new Error('--only takes "file" or "folder".');
const folder = mkdtempSync(join(tmpdir(), 'bench-reading-'));
try {
  if (file) console.log(writeProfile(file, scale));
  if (!file && values.only !== 'folder') bench('file', TARGET, writeProfile, scale);
  if (!file && values.only !== 'file') {
    const fleetOf = (recorded) => (path, size) => {
      mkdirSync(path);
      return writeFleet(path, recorded, Math.ceil(size * FLEET.files));
    };
    bench('folder', FLEET, fleetOf(await recordService(join(folder, 'plain'), false)), scale);
    console.log('With labels, and every request tracked:');
    const [path, write] = [
      join(folder, 'fleet'),
      fleetOf(await recordService(join(folder, 'tracked'), true)),
    ];
    measure(folder, path, write(path, scale));
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
