// The three forms of `profiler push`: send once, `--watch` and `--status`.
import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ProfilerError } from '../base/errors';
import { plural } from '../base/numbers';
import { beginStep } from '../base/progress';
import { quote } from '../formats/file-errors';
import { openFile, unreadable } from '../formats/read/files';
import { isNotAProfile } from '../formats/refusals';
import type { PushSettings } from '../modes/pushing/settings';
import { drain, troubleText } from './drain';
import { statesIn, totalsOf } from './ledger';
import { pyroscope } from './pyroscope/index';
import { Queue } from './queue';
import { lossesText, sentText } from './totals';

const PATIENCE_MILLIS = 10_000;
/**
 * How long `--watch` goes on after a signal. As a sidecar, it is often stopped at the same moment as the service,
 * which then writes its last files.
 */
const LINGER_MILLIS = 2000;
const LONGEST_END_MILLIS = 20_000;

interface PushResult {
  readonly summary: string;
  /** Empty if all went well. */
  readonly trouble: string;
  readonly isComplete: boolean;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw unreadable(path, error);
  }
}

function resultOf(queue: Queue, trouble: string): PushResult {
  const hadFiles = queue.parts.length > 0 || statesIn(queue.folder).length > 0;
  const isComplete = lossesText(queue.totals) === '' && !queue.keepsUnsentFiles();
  const inProgress = queue.heldByOthers - queue.overdue;
  const others = inProgress > 0 ? ` Another process is sending ${plural(inProgress, 'file')}.` : '';
  const isIdle = isComplete && hadFiles && others === '' && Object.keys(queue.totals).length === 0;
  const summary =
    sentText(queue.totals) + (isIdle ? ' All were dealt with before: --status says how.' : others);
  return { summary, trouble, isComplete };
}

export async function pushOnce(path: string, settings: PushSettings): Promise<PushResult> {
  const files = isFolder(path) ? { folder: path } : { folder: dirname(path), names: [basename(path)] };
  if (files.names) {
    // The file is read more than once, so it cannot be a pipe.
    if (!statSync(path).isFile()) throw unreadable(path, new Error('it is not a regular file'));
    try {
      openFile(path);
    } catch (error) {
      if (!isNotAProfile(error)) throw error;
      throw new ProfilerError(
        'ERR_PROFILER_NOT_A_PROFILE',
        `${quote(path)} is not a profile that profiler recorded, and no other kind is pushed.`,
      );
    }
  }
  const queue = new Queue({ backend: pyroscope, ...files, settings, isSinglePass: true });
  const { origin } = new URL(settings.destination().url);
  const startedAt = performance.now();
  const failure = await drain(queue, {
    origin,
    // If a run has just ended, its uploader releases its files within seconds, so wait for that.
    hasEnded: () => queue.overdue === 0 || performance.now() - startedAt > PATIENCE_MILLIS,
    patienceMillis: PATIENCE_MILLIS,
    longestEndMillis: Infinity,
    onSend: () => beginStep(`pushing, with ${plural(queue.length, 'file')} to go`),
  });
  // A temporary folder is emptied as its files are sent, and then only its ledgers show that it had any.
  if (queue.parts.length === 0 && !queue.unlistedCause && (files.names || statesIn(path).length === 0))
    throw new ProfilerError('ERR_PROFILER_NOT_A_PROFILE', `${quote(path)} holds no profile.`);
  return resultOf(queue, troubleText(queue, origin, failure));
}

/** Goes on until SIGINT or SIGTERM. The folder need not exist yet. */
export async function pushAndWatch(
  folder: string,
  settings: PushSettings,
  say: (message: string) => void,
): Promise<PushResult> {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      `--watch takes a folder, and ${quote(folder)} is a file.`,
    );
  }
  let stoppedAt = Infinity;
  // `once` leaves no listener, so a second signal ends the process at once.
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => (stoppedAt = Math.min(stoppedAt, performance.now())));
  const queue = new Queue({ backend: pyroscope, folder, settings });
  const { origin } = new URL(settings.destination().url);
  say(`Pushing the files of ${quote(folder)} to ${origin} as they are finished.`);
  const hasEnded = () => performance.now() - stoppedAt >= LINGER_MILLIS;
  await drain(queue, {
    origin,
    hasEnded,
    patienceMillis: PATIENCE_MILLIS,
    longestEndMillis: LONGEST_END_MILLIS,
    say,
  });
  return resultOf(queue, '');
}

/** One line for each run and destination that the folder remembers. */
export function statusLines(path: string): string[] {
  const states = statesIn(isFolder(path) ? path : dirname(path));
  if (states.length === 0) return [`Nothing is known to have been pushed from ${quote(path)}.`];
  return states.map((state) => {
    const { changedAt, sender, trouble } = state;
    const totals = totalsOf(state);
    const when = new Date(changedAt).toISOString().replace(/\.\d+/, '');
    const sentences = [sentText(totals), lossesText(totals), trouble && `The last trouble: ${trouble}.`];
    return `${when} ${sender ? (sender.service ?? '(unnamed)') : '(profiler push)'}: ${sentences.filter(Boolean).join(' ')}`;
  });
}
