// The part of the model that describes a test runner's files and tests. Times are in microseconds since the stream
// began.
import type { TestOutcome } from './records';

/** The keys of the labels that a reader gives to the samples of a test file, and of a test. */
export const TEST_LABELS = { file: 'test-file', test: 'test' } as const;

/** In UTF-16 units. */
export const LONGEST_TEST_NAME = 500;

/** One run of a test or of a test file. */
export interface TestRunInfo {
  /** The earlier row that holds it: its file, or the test that started it. NONE for a file. */
  readonly within: number;
  /** The row of its file, which for a file is its own. */
  readonly file: number;
  /** For a test, its name after those of its suites. For a file, its path from the working folder, if it lies in that. */
  readonly name: string;
  readonly startMicros: number;
  readonly endMicros: number;
  /** Null if it had not ended when the stream, or its file, did. */
  readonly outcome: TestOutcome | null;
  readonly tries: number;
  /** False if some samples may be its own, or those of a test that ran at the same time. */
  readonly knowsSamples: boolean;
}
