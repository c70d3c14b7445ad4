// Each thread says how far it got with a target, and the reader tells of those that none could track.
import { say } from '../base/messages';
import { RecordType } from '../profile/records';
import { appendChunk } from '../sampling/output/append';
import type { OutputFile } from '../sampling/output/output-file';
import { ByteWriter } from '../wire/byte-writer';
import { sideStreamWriter, TargetStatus } from '../wire/side-stream';

/** Plain data, since it is handed to Node's thread for loader hooks. */
export interface Request {
  readonly targets: readonly string[];
  /** Absent where the recording rotates, and no file lasts. */
  readonly output?: OutputFile;
  /** The JSON of this thread's stream record. */
  readonly description: string;
}

export interface Verdict {
  readonly target: string;
  readonly status: TargetStatus;
  /** Completes "it was not tracked:". */
  readonly reason: string;
}

export type Tell = (verdicts: readonly Verdict[]) => void;

function sayFailures(verdicts: readonly Verdict[]): void {
  for (const { target, status, reason } of verdicts) {
    if (status !== TargetStatus.asked && status !== TargetStatus.tracked)
      say(`${target} is not tracked in process ${process.pid}: ${reason}`);
  }
}

/** Writes at once, so that it holds for a process that is killed later. Never throws. */
export function teller({ output, description }: Request): Tell {
  const told = new Map<string, number>();
  return (verdicts) => {
    const news = verdicts.filter(({ target, status }) => status > (told.get(target) ?? -1));
    if (news.length === 0) return;
    for (const { target, status } of news) told.set(target, status);
    if (!output) return sayFailures(news);
    try {
      const writer = sideStreamWriter(description, { holds: 'targets' });
      for (const { target, status, reason } of news)
        writer.copy(RecordType.target, new ByteWriter().text(target).uint(status).text(reason).take());
      writer.end(0);
      appendChunk(output, writer.flush());
    } catch {
      // The sampler writes to the same file, and says when it cannot.
    }
  };
}
