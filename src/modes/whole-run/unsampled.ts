import { say } from '../../base/messages';
import { running } from '../../sampling/running';
import { appendNoticeStream, noticeRecord } from './notice-stream';
import type { Run } from './run';

/** Notices are limited, since a program may start commands with ever new names. */
const MOST_NOTICES = 20;

const noted = new Set<string>();
let notedPart = 0;

/** Tells the run's report of a child or a worker that is not sampled. Returns false if it could not. */
export function noteUnsampled({ recording, continuous }: Run, notice: string): boolean {
  // Standby has no report, and a run that only counts calls would repeat the sampled run's notices.
  if (recording ? recording.countsFor : !continuous?.rotation) return true;
  const stream = [...running.recordings].at(0)?.stream;
  // Each file of a series may be read alone, so a notice is repeated after a rotation.
  const part = stream?.part() ?? 0;
  if (part !== notedPart) noted.clear();
  notedPart = part;
  if (noted.has(notice) || noted.size === MOST_NOTICES) return true;
  noted.add(notice);
  if (stream) return stream.append(Uint8Array.from(noticeRecord(notice)));
  if (recording) return appendNoticeStream(recording, notice);
  // In continuous mode, a thread that is not sampled has no file.
  say(notice);
  return true;
}
