import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { NONE, type ProfileData } from '../../src/profile/model';
import { BUSY_KINDS, FunctionKind, SampleKind } from '../../src/profile/records';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { nodeMajor, platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';

type Bytes = readonly number[];

const uint = (value: number): Bytes => (value < 128 ? [value] : [(value & 127) | 128, ...uint(value >> 7)]);
const sized = (bytes: Bytes): Bytes => [...uint(bytes.length), ...bytes];
const list = (items: readonly Bytes[]): Bytes => [...uint(items.length), ...items.flat()];
const text = (name: string): Bytes => sized([...Buffer.from(name)]);
const section = (id: number, body: Bytes): Bytes => [id, ...sized(body)];

const op = { loop: 3, end: 11, brIf: 13, call: 16, get: 32, tee: 34, constant: 65, subtract: 107 };
const [I32, NO_RESULT, FUNCTION_TYPE] = [0x7f, 0x40, 0x60];

const body = (code: Bytes): Bytes => sized([0, ...code, op.end]);
const countDown = [op.loop, NO_RESULT, op.get, 0, op.constant, 1, op.subtract, op.tee, 0, op.brIf, 0, op.end];

/**
 * Function 0 is imported, 1 spins, 2 (exported as `run`) calls 1, and 3 (`relay`) calls 0. Each takes a count.
 * `names` are those of its name section, from function 1 on. With them, 1 is exported too, as `inner`.
 */
function assemble(names: readonly string[] = []): Uint8Array {
  const exported = (name: string, index: number) => [...text(name), 0, index];
  const nameMap = list(names.map((name, i) => [i + 1, ...text(name)]));
  const exports = [exported('run', 2), exported('relay', 3)];
  if (names.length > 0) exports.push(exported('inner', 1));
  return Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, list([[FUNCTION_TYPE, 1, I32, 0]])),
    ...section(2, list([[...text('host'), ...text('work'), 0, 0]])),
    ...section(3, list([[0], [0], [0]])),
    ...section(7, list(exports)),
    ...section(10, list([body(countDown), body([op.get, 0, op.call, 1]), body([op.get, 0, op.call, 0])])),
    ...(names.length > 0 ? section(0, [...text('name'), ...section(1, nameMap)]) : []),
  ]);
}

const NAMES = ['spin', 'outer', 'gateway'];

// Each test's own lines follow these, and are told apart by the text of their calls.
const PRELUDE = `
const load = (path, host = { work }) =>
  new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync(path)), { host }).exports;
function work(count) { let sum = 0; for (let i = 0; i < count; i++) sum = (sum + i) | 0; globalThis.kept = sum; }
const cpuMillis = () => (({ user, system }) => (user + system) / 1000)(process.cpuUsage());
function repeat(millis, task) { for (const end = cpuMillis() + millis; cpuMillis() < end; ) task(); }
`;

interface Sample {
  /** From the root: the text of each JavaScript call, `wasm:NAME`, `js:NAME` or `unreadable`. */
  readonly frames: readonly string[];
  readonly kind: number;
}

function describeFrame({ frames, functions, sites }: ProfileData, frame: number): string[] {
  const { kind, name } = functions[frames.function[frame]];
  if (kind === FunctionKind.wasm) return [`wasm:${name}`];
  if (kind === FunctionKind.unreadable) return ['unreadable'];
  if (kind !== FunctionKind.javascript) return [];
  const call = frames.site[frame] === NONE ? null : sites[frames.site[frame]].text();
  return [call?.startsWith('wasm.') ? call : `js:${name}`];
}

/** One entry for each signal that met busy time, whatever its weight, so that a stall counts once. */
async function record(program: string, modules: Record<string, Uint8Array>, flags: readonly string[] = []) {
  const folder = tempFolder({ 'app.js': PRELUDE + program, ...modules });
  // A function that V8 inlines counts as its caller.
  const apart = nodeMajor >= 24 ? ['--no-wasm-inlining'] : [];
  const running = runRegistered(folder, [...NO_EXIT_REPORT, ...flags, ...apart, 'app.js']);
  const { stdout } = await succeeded(running);
  const data = loadProfileData([(await running).output]);
  const [{ engine, samples: table }] = data.streams;
  expect(engine).toBe('native');
  const samples: Sample[] = [];
  table.kind.forEach((kind, i) => {
    const frames: string[] = [];
    for (let row = table.stack[i]; row !== NONE; row = data.stacks.parent[row]) {
      frames.unshift(...describeFrame(data, data.stacks.frame[row]));
    }
    if (kind < BUSY_KINDS) samples.push({ frames, kind });
  });
  return { samples, stdout };
}

/** The samples that passed through a call, with the frames below it. */
function below(samples: readonly Sample[], call: string): Sample[] {
  return samples
    .filter(({ frames }) => frames.includes(call))
    .map(({ frames, kind }) => ({ frames: frames.slice(frames.indexOf(call) + 1), kind }));
}

/**
 * The programs spend 400 ms of CPU or more in a call, over 95% of it as expected. Under 100 samples there, or
 * under 70% of 100 or more as expected, each has a chance below 1e-12.
 */
function expectMostly(samples: readonly Sample[], frames: readonly string[], kind: number): void {
  const matching = samples.filter((sample) => sample.kind === kind && sample.frames.join() === frames.join());
  expect(samples.length).toBeGreaterThanOrEqual(100);
  expect(matching.length / samples.length, JSON.stringify(samples.slice(-3))).toBeGreaterThan(0.7);
}

const wasmNamesIn = (samples: readonly Sample[]) =>
  [...new Set(samples.flatMap(({ frames }) => frames.filter((frame) => /^wasm:./.test(frame))))].sort();

describe.runIf(platformHasAddon)('WebAssembly', () => {
  const BOTH_CALLS = `
const wasm = load('a.wasm');
repeat(500, () => wasm.run(2e7));
repeat(500, () => wasm.relay(2e7));`;

  describe.each([
    ['Liftoff', ['--liftoff', '--no-wasm-tier-up', '--no-wasm-dynamic-tiering']],
    ['TurboFan', ['--no-liftoff']],
  ])('compiled by %s', (_, flags) => {
    test.each([
      ['the name section', NAMES, NAMES],
      ['exports, else the index', [], ['wasm-function[1]', 'run', 'relay']],
    ])('is named from %s, below its call site', async (_, names, [spin, outer, gateway]) => {
      const { samples } = await record(BOTH_CALLS, { 'a.wasm': assemble(names) }, flags);
      expectMostly(below(samples, 'wasm.run(2e7)'), [`wasm:${outer}`, `wasm:${spin}`], SampleKind.wasm);
      expectMostly(below(samples, 'wasm.relay(2e7)'), [`wasm:${gateway}`, 'js:work'], SampleKind.javascript);
      expect(wasmNamesIn(below(samples, 'wasm.run(2e7)'))).toEqual([`wasm:${outer}`, `wasm:${spin}`].sort());
      expect(wasmNamesIn(below(samples, 'wasm.relay(2e7)'))).toEqual([`wasm:${gateway}`]);
    });
  });

  test('keeps its name while code that a tier-up replaced runs on', async () => {
    // No loop changes its code midway, so the one call stays in Liftoff's while TurboFan's takes its place.
    const { samples, stdout } = await record(
      `const wasm = load('a.wasm'); wasm.run(2e9); console.log(eval('%IsTurboFanFunction(wasm.inner)'));`,
      { 'a.wasm': assemble(NAMES) },
      ['--allow-natives-syntax'],
    );
    expect(stdout).toBe('true\n');
    expectMostly(below(samples, 'wasm.run(2e9)'), ['wasm:outer', 'wasm:spin'], SampleKind.wasm);
  });

  test('never takes the name of a module that was freed from the same addresses', async () => {
    const { samples } = await record(
      `
function left() { const wasm = load('a.wasm'); wasm.run(3e7); }
function right() { const wasm = load('b.wasm'); wasm.run(0x1c9c380); }
(async () => {
  for (let spent = 0, turn = 0; spent < 1200; turn++) {
    const start = cpuMillis();
    (turn % 2 ? left : right)();
    spent += cpuMillis() - start;
    gc();
    await new Promise(setImmediate);
  }
})();`,
      { 'a.wasm': assemble(['a1', 'a2']), 'b.wasm': assemble(['b1', 'b2']) },
      ['--expose-gc'],
    );
    expect(wasmNamesIn(below(samples, 'wasm.run(3e7)'))).toEqual(['wasm:a1', 'wasm:a2']);
    expect(wasmNamesIn(below(samples, 'wasm.run(0x1c9c380)'))).toEqual(['wasm:b1', 'wasm:b2']);
  });

  test.runIf(nodeMajor >= 26)('on a stack of its own is counted, but not placed', async () => {
    const { samples, stdout } = await record(
      `
const wasm = load('a.wasm', { work: new WebAssembly.Suspending(async (count) => work(count)) });
const [run, relay] = [wasm.run, wasm.relay].map(WebAssembly.promising);
(async () => {
  for (const end = cpuMillis() + 600; cpuMillis() < end; ) {
    await run(2e7);
    for (let i = 0; i < 20; i++) await relay(1000);
  }
  console.log('done');
})();`,
      { 'a.wasm': assemble(NAMES) },
    );
    expect(stdout).toBe('done\n');
    const inWasm = samples.filter(({ kind }) => kind === SampleKind.wasm);
    expectMostly(inWasm, ['unreadable'], SampleKind.wasm);
  });
});
