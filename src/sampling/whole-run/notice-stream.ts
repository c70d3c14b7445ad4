// Writes a notice with none of the usual writers. It is part of the stub, so it must work where they cannot be
// loaded: on an old Node, and once this package has been deleted. docs/format.md has the layout.
import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import type { Run } from './run';

const [STREAM_RECORD, END_RECORD, NOTICE_RECORD] = [1, 11, 65];
const CHUNK_MAGIC = [0xf5, 0x43, 0x48, 0x4b];

export function crc32(bytes: Iterable<number>): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

const uint = (value: number): number[] =>
  value < 128 ? [value] : [(value % 128) | 128, ...uint(value >>> 7)];
const uint32 = (value: number) => [0, 8, 16, 24].map((shift) => (value >>> shift) & 255);
const text = (value: string) => [...uint(4 * Buffer.byteLength(value)), ...Buffer.from(value)];
const record = (type: number, body: number[]) => [type, ...uint(body.length), ...body];

export const noticeRecord = (notice: string) => record(NOTICE_RECORD, [0, ...text(notice)]);

/** Adds to the run's file a stream of this thread that has only the notice. Returns whether it could. */
export function appendNoticeStream(recording: NonNullable<Run['recording']>, notice: string): boolean {
  const { output, rate, clock, sources, run, until } = recording;
  const thread = { pid: process.pid, threadId: 0, startedAt: Date.now(), main: process.argv[1] };
  const description = JSON.stringify({ engine: 'native', rate, clock, sources, run, until, ...thread });
  const payload = [
    ...record(STREAM_RECORD, text(description)),
    ...noticeRecord(notice),
    ...record(END_RECORD, [0]),
  ];
  // Not Math.random, whose sequence a program may have seeded.
  const streamId = [process.pid, process.hrtime()[1]];
  const head = CHUNK_MAGIC.concat(...[...streamId, 0, payload.length, crc32(payload)].map(uint32));
  const chunk = Buffer.from([...head, ...uint32(crc32(head)), ...payload]);
  try {
    const fd = openSync(output.path, constants.O_WRONLY | constants.O_APPEND | constants.O_NONBLOCK);
    try {
      const isTheRunsFile = String(fstatSync(fd, { bigint: true }).ino) === output.inode;
      return isTheRunsFile && writeSync(fd, chunk) === chunk.length;
    } finally {
      closeSync(fd);
    }
  } catch {
    return false;
  }
}
