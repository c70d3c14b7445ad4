// Makes up a profile of 10 million samples and 200,000 distinct stacks, about 50 frames deep.
// `format` holds a checkout's modules for writing profiles: see write-input.mjs.
import { appendFileSync, writeFileSync } from 'node:fs';

const FULL = { samples: 10_000_000, stacks: 200_000, functions: 10_000 };
const SITES_PER_FUNCTION = 4;
const FUNCTIONS_PER_FILE = 50;
const DEEPEST = 60;
const SAMPLES_PER_CHUNK = 100_000;

let state = 1;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
/** Low numbers are far more likely, as a few functions and stacks are in real programs. */
const skewed = (count) => Math.floor(count * random() ** 3);

function writeFrames({ Precision }, writer, functions) {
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
function writeStacks({ FunctionKind, Precision, SampleKind }, writer, frames, count) {
  const builtin = writer.frame({
    function: writer.function({ kind: FunctionKind.builtin, name: 'JsonParse' }),
    precision: Precision.none,
  });
  const nodes = [{ id: 0, depth: 0 }];
  const stacks = new Map();
  while (stacks.size < count) {
    let { id, depth } = nodes[Math.floor(nodes.length * random())];
    if (depth >= DEEPEST) continue;
    for (let more = 1 + Math.floor(10 * random()); more > 0; more--)
      nodes.push({ id: (id = writer.stack(id, frames[skewed(frames.length)])), depth: ++depth });
    if (random() < 0.2) stacks.set(writer.stack(id, builtin), SampleKind.builtin);
    else stacks.set(id, SampleKind.javascript);
  }
  return [...stacks];
}

export function writeProfile(format, path, scale) {
  const { fileHeader, StreamWriter, ThreadState } = format;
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
  const frames = writeFrames(format, writer, FULL.functions * scale);
  const stacks = writeStacks(format, writer, frames, FULL.stacks * scale);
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
}
