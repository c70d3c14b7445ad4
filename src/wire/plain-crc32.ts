/** CRC-32 with no need of `node:zlib`, which is slow to load, and has it only from Node 20.15 and 22.2 on. */
export function plainCrc32(bytes: Iterable<number>): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (-(crc & 1) & 0xedb88320);
  }
  return ~crc >>> 0;
}
