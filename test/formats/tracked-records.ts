import { expect } from 'vitest';
import { NONE, type ProfileData } from '../../src/profile/model';
import { RecordType } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';

/** Records from their types and fields. A string is a text, and a number a uint. */
export function recordsFrom(...records: (readonly [number, ...(number | string)[]])[]): Uint8Array {
  const out = new ByteWriter();
  for (const [type, ...fields] of records) {
    const body = new ByteWriter();
    for (const field of fields) void (typeof field === 'string' ? body.text(field) : body.uint(field));
    out.record(type, body.take());
  }
  return out.take();
}

/** Every type of record of tracked calls: a clocked call of 90 µs that waits twice, and an open call inside it. */
export function trackedRecords(awaitStack: number): Uint8Array {
  return recordsFrom(
    [RecordType.ownFolder, '/p'],
    [RecordType.callName, 'a'],
    [RecordType.callName, 'b'],
    [RecordType.openCalls, 2, 1],
    [RecordType.durations, 1, 90_040, 40, 90_000, 81, 1, 179_920, 1],
    [RecordType.awaits, 7, awaitStack],
    [
      RecordType.calls,
      ...[0, 2, 2, 1, 1, 2 * 12],
      ...[3, 1, 1, 0, 0, 2 * 10, 100, 90_000, 512, 2, 5, 20, 5, 30, 1, 7, 1, 2],
    ],
  );
}

/** What src/profile/calls.ts promises of any file that opens. */
export function expectSoundCalls({ streams, stacks }: ProfileData): void {
  for (const { tracked, samples } of streams) {
    if (!tracked) continue;
    const { durations, calls, waits, callOfSample } = tracked;
    const binsAreSound = durations.every(
      ({ bins: { low, high, count }, count: all }) =>
        count.reduce((sum, some) => sum + some, 0) === all &&
        low.every((start, bin) => start <= high[bin] && !(start <= high[bin - 1])),
    );
    const callsAreSound = calls.name.every((name, row) => durations[name] && calls.parent[row] < row);
    const waitsAreSound = waits.call.every(
      (call, row) =>
        waits.stack[row] < stacks.frame.length &&
        waits.startMicros[row] >= calls.startMicros[call] &&
        waits.startMicros[row] + waits.durationMicros[row] <= calls.endMicros[call],
    );
    const samplesAreSound =
      callOfSample.length === samples.kind.length &&
      callOfSample.every((call) => call >= NONE && call < calls.name.length);
    expect([binsAreSound, callsAreSound, waitsAreSound, samplesAreSound]).toEqual([true, true, true, true]);
  }
}
