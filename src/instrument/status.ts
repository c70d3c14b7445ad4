// Records whether each target could be tracked. Each thread writes how far it got, and the report names the targets
// that no thread tracked.
import { say } from '../base/messages';
import { RecordType } from '../profile/records';
import { appendChunk } from '../sampling/output/append';
import type { OutputFile } from '../sampling/output/output-file';
import { ByteWriter } from '../wire/byte-writer';
import { sideStreamWriter, TargetStatus } from '../wire/side-stream';

/** Plain data, since it is handed to Node's thread for loader hooks. */
export interface TrackRequest {
  readonly targets: readonly string[];
  /** Absent in continuous mode, where no one file lasts for the whole run. */
  readonly output?: OutputFile;
  /** The JSON of this thread's stream record. */
  readonly description: string;
}

export interface TargetOutcome {
  readonly target: string;
  readonly status: TargetStatus;
  /** Completes "it was not tracked:". */
  readonly reason: string;
}

export type ReportStatus = (outcomes: readonly TargetOutcome[]) => void;

function sayFailures(outcomes: readonly TargetOutcome[]): void {
  for (const { target, status, reason } of outcomes) {
    if (status !== TargetStatus.asked && status !== TargetStatus.tracked)
      say(`${target} is not tracked in process ${process.pid}: ${reason}`);
  }
}

/**
 * Makes the function that records outcomes. It writes at once, as the process may be killed later, and never throws.
 */
export function statusReporter({ output, description }: TrackRequest): ReportStatus {
  const reported = new Map<string, number>();
  return (outcomes) => {
    const changed = outcomes.filter(({ target, status }) => status > (reported.get(target) ?? -1));
    if (changed.length === 0) return;
    for (const { target, status } of changed) reported.set(target, status);
    if (!output) return sayFailures(changed);
    try {
      const writer = sideStreamWriter(description, { holds: 'targets' });
      for (const { target, status, reason } of changed)
        writer.copy(RecordType.target, new ByteWriter().text(target).uint(status).text(reason).take());
      writer.end(0);
      appendChunk(output, writer.flush());
    } catch {
      // The sampler writes to the same file, and says when it cannot.
    }
  };
}
