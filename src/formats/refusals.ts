// The limits on what is read, and the errors for a file that is refused.
import { ProfilerError } from '../base/errors';
import { count } from '../base/numbers';

/**
 * docs/reference/reports.md states these limits. Each count applies to every stream as it is read, and again to the merged
 * profile.
 */
export const LIMITS = {
  fileBytes: 2 ** 30,
  textBytes: 2 ** 28,
  bytesOfUnpackedText: 2 ** 31,
  // V8 cannot sort over 134 million rows by a function.
  samples: 120_000_000,
  instants: 1e12,
  allocations: 20_000_000,
  types: 1_000_000,
  holders: 1_000_000,
  stacks: 20_000_000,
  frames: 4_000_000,
  functions: 2_000_000,
  scripts: 1_000_000,
  streams: 100_000,
  names: 100_000,
  folders: 100,
  labelSets: 1_000_000,
  labelsOfSet: 1000,
  spans: 16_000_000,
  renamedSpans: 10_000_000,
  tests: 1_000_000,
  calls: 5_000_000,
  timedCalls: 1e15,
  waits: 16_000_000,
  waitsOfCall: 20_000,
} as const;

// In this folder, `input` is the name of what is being read, already quoted for use in a message.

export function damaged(input: string, fault: string): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_FILE_DAMAGED',
    `${input} is damaged: ${fault}. Copy it again from where it was recorded, or record a new profile.`,
  );
}

export function tooNew(input: string, evidence: string): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_FORMAT_TOO_NEW',
    `${input} was written by a newer release of profiler: ${evidence}. Upgrade to open it.`,
  );
}

export function notAProfile(input: string, reason: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_NOT_A_PROFILE', `${input} is not a profile: ${reason}.`);
}

/** For a file of a known kind that is not read. `kind` begins with an article, and `advice` is whole sentences. */
export function unsupported(input: string, kind: string, advice: string): ProfilerError {
  return new UnsupportedFile(
    'ERR_PROFILER_NOT_A_PROFILE',
    `${input} is ${kind}, which profiler does not read. ${advice}`,
  );
}

export class UnsupportedFile extends ProfilerError {}

export function isNotAProfile(error: unknown): boolean {
  return error instanceof ProfilerError && error.code === 'ERR_PROFILER_NOT_A_PROFILE';
}

export const RECORD_LESS = 'Record for less time, or at a lower rate.';
/** A range of time is applied to a file after it is read, so it helps only where it lets whole files be skipped. */
export const READ_LESS =
  'Read fewer files at once, or record for less time. In a folder of rotated files, --from and --to choose which are read.';

/** `advice` is whole sentences. It is left out where nothing that the user can do is known to help. */
export function tooLarge(input: string, excess: string, advice?: string): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_TOO_LARGE',
    `${input} is too large: ${excess}.${advice ? ` ${advice}` : ''}`,
  );
}

/** `things` is a plural noun, such as "frames in a stack". */
export function pastLimit(limit: number, things: string): string {
  return `it goes past the limit of ${count(limit)} ${things}`;
}

function pastCount(what: keyof typeof LIMITS): string {
  const words = what.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return pastLimit(LIMITS[what], words);
}

/** Throws if one file has more of something than `LIMITS` allows. */
export function checkCount(
  input: string,
  what: keyof typeof LIMITS,
  found: number,
  advice = RECORD_LESS,
): void {
  if (found > LIMITS[what]) throw tooLarge(input, pastCount(what), advice);
}

/** The same for the total of all that has been read, of which `input` is the last. */
export function checkMergedCount(input: string, what: keyof typeof LIMITS, found: number): void {
  if (found > LIMITS[what])
    throw tooLarge(input, `with what was read before it, ${pastCount(what)}`, READ_LESS);
}
