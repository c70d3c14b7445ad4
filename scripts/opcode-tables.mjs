// Writes native/layout/opcode_tables.h from unstripped Node binaries (or libnode.so), one per V8 major.
// Usage: node scripts/opcode-tables.mjs 11=/path/to/node20 12=/path/to/node22 ...
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const TABLES = [
  { name: 'kBytecodeSizes', symbol: '_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE', width: 1 },
  {
    name: 'kTranslationOperands',
    symbol: '_ZZN2v88internal29TranslationOpcodeOperandCountENS0_17TranslationOpcodeEE6counts',
    width: 4,
  },
];
const DIGITS_PER_LINE = 100;

const run = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', maxBuffer: 1 << 30 });

function readSymbol(binary, name) {
  const symbol = new RegExp(`^(\\w+) (\\w+) . ${name}$`, 'm').exec(run('nm', '-S', binary));
  if (!symbol) throw new Error(`${binary} has no symbol ${name}; it may be stripped.`);
  const [address, size] = symbol.slice(1).map((hex) => parseInt(hex, 16));
  for (const segment of run('readelf', '-lW', binary).matchAll(/LOAD +(\w+) (\w+) \w+ (\w+)/g)) {
    const [offset, start, length] = segment.slice(1).map(Number);
    const at = address - start;
    if (at >= 0 && at < length) return readFileSync(binary).subarray(offset + at, offset + at + size);
  }
  throw new Error(`${name} lies in no segment of ${binary}.`);
}

const definitions = process.argv.slice(2).flatMap((argument) => {
  const [major, binary] = argument.split('=');
  return TABLES.map(({ name, symbol, width }) => {
    const values = readSymbol(binary, symbol).filter((_, index) => index % width === 0);
    const digits = String.fromCharCode(...values.map((value) => 48 + value));
    const lines = digits.match(new RegExp(`.{1,${DIGITS_PER_LINE}}`, 'g')).map((line) => `    "${line}"`);
    return `constexpr std::string_view ${name}${major} =\n${lines.join('\n')};\n`;
  });
});

writeFileSync(
  new URL('../native/layout/opcode_tables.h', import.meta.url),
  `// Written by scripts/opcode-tables.mjs, since a stripped Node holds these under no name. Each character is '0'
// plus a number: the size of each bytecode, for operands of 1, 2 and 4 bytes in turn, or the number of
// operands of each opcode in a frame translation.
#ifndef PROFILER_OPCODE_TABLES_H_
#define PROFILER_OPCODE_TABLES_H_

#include <string_view>

namespace profiler {

// clang-format off
${definitions.join('\n')}// clang-format on

}  // namespace profiler

#endif  // PROFILER_OPCODE_TABLES_H_
`,
);
