// Drawn profiles with work of the thread pool.
import { RecordType } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';
import type { StreamWriter } from '../../src/wire/stream-writer';
import { drawSamples } from './drawn';

export interface DrawnJobs {
  /** Frames as in a drawn sample, or `-`. */
  readonly stack: string;
  readonly labels?: string;
  readonly jobs: number;
  readonly runningMs: number;
  readonly cpuMs?: number;
  readonly queuedMs?: number;
  readonly aheadMs?: number;
}

/** A stream at 1,000 samples a second, whose jobs are spread evenly over all of it, on four threads. */
export function drawPool(
  drawing: string,
  work: readonly DrawnJobs[],
  description: object = {},
): StreamWriter {
  const { writer, endMicros, stackOf, labelSetOf } = drawSamples(drawing, {
    followsPool: true,
    ...description,
  });
  const body = new ByteWriter().uint(4);
  for (const { stack, labels, jobs, runningMs, cpuMs = runningMs, queuedMs = 0, aheadMs = 0 } of work) {
    const stackId = stack === '-' ? 0 : stackOf(`${stack} > native/(thread pool)`);
    const beginRow = () =>
      body
        .uint(0)
        .uint(endMicros)
        .uint(stackId)
        .uint(labels ? labelSetOf(labels) : 0);
    if (cpuMs > 0) beginRow().uint(cpuMs);
    beginRow().uint(0).uint(jobs);
    for (const ms of [queuedMs, runningMs, aheadMs]) body.uint(1000 * ms);
    body.uint(0);
  }
  writer.recordBatches();
  writer.copy(RecordType.poolWork, body.take());
  writer.end(endMicros);
  return writer;
}
