// Checks the C++ with clang-format and clang-tidy, and checks that each source of the addon compiles alone.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { addonUnits, cppFilesIn, cpuOf, execute, read, sourcesIn } from './lib/native-sources.mjs';
import { ownHeaders } from './lib/node-gyp.mjs';
import { main, require, root, run } from './lib/project.mjs';

const OUTPUT = '.cache/native-lint';
const TARGETS = { x64: 'x86_64-linux-gnu', arm64: 'aarch64-linux-gnu' };

function compilerFlags() {
  const headers = ownHeaders();
  if (!headers) throw new Error('clang-tidy needs a Node that ships its headers');
  const libraries = [join(headers.prefix, 'include/node'), dirname(require.resolve('node-addon-api'))];
  return [
    ...['-std=c++20', '-Inative', '-Itest/native'],
    ...['-DNAPI_DISABLE_CPP_EXCEPTIONS', '-DNODE_GYP_MODULE_NAME=profiler'],
    ...libraries.flatMap((folder) => ['-isystem', folder]),
    ...['-idirafter', join(headers.prefix, 'include')],
  ];
}

/**
 * Joins sources into one text, and gives the line at which each starts. Most of clang-tidy's time goes on the
 * headers, which it then reads once. Including the sources would not do, as some checks skip included files.
 */
function joinSources(sources) {
  let text = '';
  const starts = sources.map((source, index) => {
    // Each fuzzer's entry point needs its own name. The directives also reset the check for duplicate includes.
    text += `#undef LLVMFuzzerTestOneInput\n#define LLVMFuzzerTestOneInput FuzzerEntry${index}\n`;
    const line = text.split('\n').length;
    text += read(source);
    return { source, line };
  });
  return { text, starts };
}

/** Returns what clang-tidy has to say, with the sources' own names and lines. Empty if they pass. */
async function tidy(name, sources, flags) {
  const path = join(OUTPUT, `${name}.cc`);
  const { text, starts } = joinSources(sources);
  fs.writeFileSync(path, text);
  const options = ['--quiet', '--warnings-as-errors=*', '--config-file=.clang-tidy'];
  const { error, stdout } = await execute('clang-tidy', [...options, path, '--', ...flags]);
  if (!error) return '';
  return (stdout || error.message).replace(new RegExp(`^.*${path}:(\\d+)`, 'gm'), (whole, line) => {
    const start = starts.findLast((candidate) => candidate.line <= line);
    return start ? `${start.source}:${line - start.line + 1}` : whole;
  });
}

/** In a unit, a source could use a header that only its neighbour includes. That would hide a breach of the layers. */
async function compileAlone(sources, flags) {
  const standardHeaders = new Set(sources.flatMap((source) => read(source).match(/^#include <\w+>/gm) ?? []));
  const header = join(OUTPUT, 'standard.h');
  fs.writeFileSync(header, [...standardHeaders].join('\n'));
  const compile = async (...args) => {
    const { error, stderr } = await execute('clang++', [...flags, ...args]);
    return error ? stderr || error.message : '';
  };
  const fault = await compile('-xc++-header', '-fpch-instantiate-templates', header, '-o', `${header}.pch`);
  if (fault) return [fault];
  return Promise.all(
    sources.map((source) => compile('-fsyntax-only', '-include-pch', `${header}.pch`, source)),
  );
}

await main(async () => {
  process.chdir(root);
  const files = [...cppFilesIn('native'), ...cppFilesIn('test/native')];
  run('clang-format', ['--dry-run', '--Werror', ...files]);

  fs.mkdirSync(OUTPUT, { recursive: true });
  const flags = compilerFlags();
  const units = { tests: sourcesIn('test/native'), ...addonUnits() };
  const otherCpus = Object.keys(TARGETS).filter((cpu) => cpu !== process.arch);
  const reports = await Promise.all([
    ...Object.entries(units).map(([name, sources]) => tidy(name, sources, flags)),
    ...otherCpus.map((cpu) =>
      tidy(
        cpu,
        files.filter((file) => cpuOf(file) === cpu),
        [...flags, `--target=${TARGETS[cpu]}`],
      ),
    ),
    compileAlone(sourcesIn('native'), flags),
  ]);
  const faults = reports.flat().filter(Boolean);
  if (faults.length > 0) throw new Error(`the C++ has faults:\n${faults.join('\n')}`);
});
