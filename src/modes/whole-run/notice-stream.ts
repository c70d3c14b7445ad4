// Writes a notice from a thread that has no recording. The stub includes this file and runs on old Nodes, which lack
// what the usual encoders need, such as `zlib.crc32`. docs/internals/format.md has the layout.
import { threadId } from 'node:worker_threads';
import { mainScript } from '../../base/location';
import { ChunkAppender } from '../../sampling/output/chunk-appender';
import { openOutput } from '../../sampling/output/output-file';
import { plainCrc32 } from '../../wire/plain-crc32';
import type { RecordingPlan } from './run';

const [STREAM_RECORD, END_RECORD, NOTICE_RECORD] = [1, 11, 65];
const CHUNK_MAGIC = [0xf5, 0x43, 0x48, 0x4b];

const uint = (value: number): number[] =>
  value < 128 ? [value] : [(value % 128) | 128, ...uint(value >>> 7)];
const uint32 = (value: number) => [0, 8, 16, 24].map((shift) => (value >>> shift) & 255);
const text = (value: string) => [...uint(4 * Buffer.byteLength(value)), ...Buffer.from(value)];
const record = (type: number, body: number[]) => [type, ...uint(body.length), ...body];

export const noticeRecord = (notice: string) => record(NOTICE_RECORD, [0, ...text(notice)]);

/** Adds to the run's file a stream of this thread that has only the notice. Returns whether it could. */
export function appendNoticeStream(recording: RecordingPlan, notice: string): boolean {
  const { output, rate, clock, sources, run, until } = recording;
  const thread = { pid: process.pid, threadId, startedAt: Date.now(), main: mainScript() };
  const description = JSON.stringify({ engine: 'native', rate, clock, sources, run, until, ...thread });
  const payload = [
    ...record(STREAM_RECORD, text(description)),
    ...noticeRecord(notice),
    ...record(END_RECORD, [0]),
  ];
  // Not Math.random, whose sequence a program may have seeded.
  const streamId = [process.pid, process.hrtime()[1]];
  const head = CHUNK_MAGIC.concat(...[...streamId, 0, payload.length, plainCrc32(payload)].map(uint32));
  const chunk = Buffer.from([...head, ...uint32(plainCrc32(head)), ...payload]);
  try {
    const appender = new ChunkAppender({ ...output, fd: openOutput(output) });
    try {
      appender.append(chunk, true);
    } finally {
      appender.close();
    }
    return true;
  } catch {
    return false;
  }
}
