// Builds the C++ tests with clang's sanitizers and runs them, then a short seeded slice of each fuzzer.
//
//   npm run test:native -- [--fuzz SECONDS] [--coverage] [PROGRAM...]
//
// --fuzz runs each fuzzer for that long from a fresh seed, on a corpus that it keeps. --coverage lists the
// functions that a fuzzer reached. A PROGRAM is asan, tsan, or the name of a fuzzer.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { addonUnits, execute, read, sourcesIn, writeUnit } from './lib/native-sources.mjs';
import { main, root } from './lib/project.mjs';

const OUTPUT = '.cache/native-tests';
const PRODUCT_UNITS = join(OUTPUT, 'product');
const SLICE_RUNS = 10_000;
/** For one input. It only catches endless loops, so it allows for a busy machine. */
const HANG_SECONDS = 60;
const SANITIZERS = {
  asan: ['-fsanitize=address,undefined', '-fno-sanitize-recover=all', '-D_GLIBCXX_ASSERTIONS'],
  tsan: ['-fsanitize=thread'],
};
/** Lets the stack fuzzer keep the walker out of the sanitizer's own memory. */
const WRAP_IS_READABLE = '-Wl,--wrap=_ZN8profiler2os10IsReadableEm';

/** The project's files that a file includes directly. */
const includedBy = (file) =>
  [...read(file).matchAll(/^#include "(.+)"/gm)].map(
    ([, name]) => [join('native', name), join('test/native', name)].find(fs.existsSync) ?? name,
  );

/** The text of a source and of all the project's files that it includes. */
function wholeText(source) {
  const paths = new Set([source]);
  for (const path of paths) {
    for (const included of includedBy(path)) paths.add(included);
  }
  return [...paths].map(read).join('');
}

/** Has clang make `path`, unless it was last made from the same arguments and inputs. */
async function make(path, args, inputs) {
  const digest = createHash('sha256').update(args.join(' ')).update(inputs).digest('hex');
  const stamp = `${path}.built-from`;
  if (!fs.existsSync(path) || !fs.existsSync(stamp) || read(stamp) !== digest) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.rmSync(stamp, { force: true });
    const { error, stderr } = await execute('clang++', [...args, '-o', path]);
    if (error) throw new Error(`clang++ could not make ${path}:\n${stderr || error.message}`);
    fs.writeFileSync(stamp, digest);
  }
  return { path, digest };
}

const objects = new Map();

function compile(source, sanitizer) {
  const path = join(OUTPUT, sanitizer, `${basename(source, '.cc')}.o`);
  const isProduct = dirname(source) === PRODUCT_UNITS;
  const args = [
    ...['-c', source, '-std=c++17', '-gline-tables-only', '-ffunction-sections', ...SANITIZERS[sanitizer]],
    ...['-Inative', '-Itest/native'],
    // Optimizing takes most of the build's time, and only fuzzing gains from it.
    ...(sanitizer === 'asan' && isProduct ? ['-O1'] : []),
    ...(sanitizer === 'asan' && (isProduct || source.endsWith('_fuzz.cc'))
      ? ['-fsanitize=fuzzer-no-link']
      : []),
  ];
  if (!objects.has(path)) objects.set(path, make(path, args, wholeText(source)));
  return objects.get(path);
}

async function link({ name, sources, sanitizer, isFuzzer }) {
  const parts = await Promise.all(sources.map((source) => compile(source, sanitizer)));
  const args = [...SANITIZERS[sanitizer], ...parts.map(({ path }) => path)];
  if (isFuzzer) args.push('-fsanitize=fuzzer');
  if (name === 'stack_fuzz') args.push(WRAP_IS_READABLE);
  return (await make(join(OUTPUT, 'bin', name), args, parts.map(({ digest }) => digest).join())).path;
}

function listPrograms() {
  const product = ['portable', 'linux'].map((name) =>
    writeUnit(join(PRODUCT_UNITS, `${name}.cc`), addonUnits()[name]),
  );
  const unitOf = (name, sources) => writeUnit(join(OUTPUT, `${name}.cc`), sources);
  const all = sourcesIn('test/native');
  const fuzzers = all.filter((source) => source.endsWith('_fuzz.cc'));
  const tests = all.filter((source) => source.endsWith('_test.cc'));
  const harness = 'test/native/support/check.cc';
  const support = unitOf(
    'support',
    all.filter((source) => ![harness, ...fuzzers, ...tests].includes(source)),
  );
  const threaded = tests.filter((source) => read(source).includes('#include <thread>'));
  const program = (name, source, sanitizer = 'asan') => ({
    name,
    // The linker keeps the first copy of a template, and the product's is the optimized one.
    sources: [...product, support, source],
    sanitizer,
    isFuzzer: name.endsWith('_fuzz'),
  });
  return [
    program('asan', unitOf('tests', [harness, ...tests])),
    program('tsan', unitOf('threaded_tests', [harness, ...threaded]), 'tsan'),
    ...fuzzers.map((source) => program(basename(source, '.cc'), source)),
  ];
}

function fuzzerArguments(name, { fuzz, coverage }) {
  const args = ['-print_funcs=0', `-timeout=${HANG_SECONDS}`, `-artifact_prefix=${OUTPUT}/${name}-`];
  if (coverage) args.push('-print_coverage=1');
  if (fuzz === undefined)
    return [...args, '-seed=1', `-runs=${SLICE_RUNS}`, '-len_control=0', '-max_len=256'];
  const corpus = join(OUTPUT, 'corpus', name);
  fs.mkdirSync(corpus, { recursive: true });
  return [...args, `-max_total_time=${fuzz}`, '-len_control=20', corpus];
}

/** Returns how many of its tests passed and failed. A program that reports no cases counts as one. */
async function runProgram(program, options) {
  const path = await link(program);
  const args = program.isFuzzer ? fuzzerArguments(program.name, options) : [];
  const { error, stdout, stderr } = await execute(path, args);
  const count = (pattern) => stdout.match(pattern)?.length ?? 0;
  const passed = count(/^ok /gm) || (error ? 0 : 1);
  const failed = count(/^not ok /gm) || (error ? 1 : 0);
  const runs = /^Done \d+ runs.*/m.exec(stderr)?.[0];
  console.log(`${error ? 'FAILED' : 'ok'} ${program.name}: ${runs ?? `${passed} of ${passed + failed}`}`);
  if (error) console.log(stdout.replace(/^ok .*\n/gm, '') + stderr.replace(/^#\d+\t.*\n/gm, ''));
  else if (options.coverage)
    console.log(stderr.match(/^(UN)?COVERED_FUNC: .* profiler::.*/gm)?.join('\n') ?? '');
  return { passed, failed };
}

await main(async () => {
  const { values: options, positionals: names } = parseArgs({
    options: { fuzz: { type: 'string' }, coverage: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (!/^[1-9]\d*$/.test(options.fuzz ?? '1')) throw new Error('--fuzz takes a whole number of seconds');
  process.chdir(root);
  const programs = listPrograms();
  const known = programs.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no program ${unknown}: choose from ${known.join(', ')}`);

  const chosen = programs.filter(({ name }) => names.length === 0 || names.includes(name));
  const results = await Promise.all(chosen.map((program) => runProgram(program, options)));
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`${total('passed')} passed, ${total('failed')} failed`);
  if (total('failed') > 0) process.exitCode = 1;
});
