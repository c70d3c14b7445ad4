// The limits on what is read, and the errors for a file that is refused.
import { ProfilerError } from '../base/errors';
import { count } from '../base/numbers';

/**
 * docs/reports.md states these limits. Each count applies to every stream as it is read, and again to the merged
 * profile.
 */
export const LIMITS = {
  fileBytes: 2 ** 30,
  textBytes: 2 ** 28,
  samples: 50_000_000,
  instants: 1e12,
  stacks: 20_000_000,
  frames: 4_000_000,
  functions: 2_000_000,
  scripts: 1_000_000,
  streams: 100_000,
  names: 100_000,
  folders: 100,
  labelSets: 1_000_000,
  labelsOfSet: 1000,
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

export function isNotAProfile(error: unknown): boolean {
  return error instanceof ProfilerError && error.code === 'ERR_PROFILER_NOT_A_PROFILE';
}

export function tooLarge(input: string, excess: string): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_TOO_LARGE',
    `${input} is too large: ${excess}. Give a range of time (--from, --to), read fewer files at once, or record for less time or at a lower rate.`,
  );
}

/** `things` is a plural noun, such as "frames in a stack". */
export function pastLimit(input: string, limit: number, things: string): ProfilerError {
  return tooLarge(input, `it goes past the limit of ${count(limit)} ${things}`);
}

/** Throws if `found` is more than `LIMITS` allows. */
export function checkCount(input: string, what: keyof typeof LIMITS, found: number): void {
  if (found > LIMITS[what]) {
    const words = what.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    throw pastLimit(input, LIMITS[what], words);
  }
}
