// Usage records for drawn profiles, with the records that the native engine writes beside them.
import { RecordType } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';
import type { StreamWriter } from '../../src/wire/stream-writer';

/** Totals since the stream began. Times are milliseconds. */
export interface DrawnUsage {
  readonly at: number;
  readonly process: number;
  readonly thread: number;
  /** In all and the profiler's own, and then young collections, full collections and compiling. */
  readonly helpers?: readonly number[];
  /** Scavenges, bytes kept young and bytes promoted. */
  readonly survivors?: readonly number[];
}

export function withUsage(writer: StreamWriter, ...records: DrawnUsage[]): StreamWriter {
  const add = (type: number, values: readonly number[]) =>
    writer.copy(type, values.reduce((body, value) => body.uint(value), new ByteWriter()).take());
  for (const { at, process, thread, helpers, survivors } of records) {
    add(RecordType.usage, [1000 * at, 1000 * process, 1000 * thread, 0, 0, 0, 0, 0]);
    if (survivors) add(RecordType.survivors, survivors);
    if (helpers)
      add(
        RecordType.helpers,
        helpers.map((ms) => 1000 * ms),
      );
  }
  return writer;
}
