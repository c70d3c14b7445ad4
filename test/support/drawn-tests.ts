// A made-up run of tests. The thread is busy for the whole second, and sample n is taken in millisecond n.
import { RecordType, TestOutcome } from '../../src/profile/records';
import { recordsFrom } from '../formats/tracked-records';
import { drawSamples, fileOf } from './drawn';

type TestRecord = Parameters<typeof recordsFrom>[number];

/** Just before the sample of that millisecond. */
const micros = (millis: number) => Math.max(0, 1000 * millis - 1);

export const began = (within: number, millis: number, name: string): TestRecord => [
  RecordType.testStart,
  within,
  micros(millis),
  name,
];

/** `stretches` are starts and ends in milliseconds. */
export function ended(id: number, from: number, to: number, stretches?: number[]): TestRecord {
  const steps = stretches?.map((time, at) => micros(time) - micros(stretches[at - 1] ?? from)) ?? [];
  const count = stretches ? 1 + stretches.length / 2 : 0;
  return [
    RecordType.testEnd,
    id,
    TestOutcome.passed,
    1,
    micros(from),
    micros(to) - micros(from),
    count,
    ...steps,
  ];
}

export function fileWithTests(records: readonly TestRecord[], labels = ''): Buffer {
  const { writer, endMicros } = drawSamples(`main:1 > work:2 x1 ${labels}\n`.repeat(1000), {});
  writer.append(recordsFrom(...records));
  writer.end(endMicros);
  return fileOf(writer);
}
