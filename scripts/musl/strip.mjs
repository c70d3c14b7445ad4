// Stands in for `strip -o OUTPUT INPUT`, which breaks a file that was once a single executable. It takes the symbol
// table out of the list of sections, and moves nothing.
import fs from 'node:fs';

const SYMBOL_TABLE = 2;
const [, output, input] = process.argv.slice(2);
const elf = fs.readFileSync(input);
const [first, size, count] = [
  Number(elf.readBigUInt64LE(0x28)),
  elf.readUInt16LE(0x3a),
  elf.readUInt16LE(0x3c),
];
for (let header = first; header < first + count * size; header += size) {
  if (elf.readUInt32LE(header + 4) === SYMBOL_TABLE) elf.fill(0, header, header + size);
}
fs.writeFileSync(output, elf, { mode: 0o755 });
