// What reports say about tests, before it is laid out.
import type { Tests, TestTime, TimedTest } from '../analysis/views/tests';
import { plural, span } from '../base/numbers';
import { TEST_LABELS } from '../profile/tests';

export const TESTS_EXPLAINED =
  'Time is clocked, and includes waiting. Busy is the part of it in which the thread worked, going by samples.';

export const FILES_EXPLAINED =
  'Outside is the time in which none of its tests ran: imports, set-up, and the hooks around whole suites.';

export function unknownBusySentences({ tests }: Tests): string[] {
  const isAnyUnknown = tests.some(({ busyMs }) => busyMs === null);
  return isAnyUnknown
    ? ['? marks a test whose samples cannot be told from those of another that ran beside it.']
    : [];
}

export function testsTitle({ testCount, fileCount }: Tests): string {
  return `${plural(testCount, 'test')}${fileCount > 0 ? ` in ${plural(fileCount, 'file')}` : ''}`;
}

/** It is rounded down, so that it never reads as more than the whole. */
export function busyPhrase({ busyMs }: TestTime): string {
  return busyMs === null ? '?' : busyMs === 0 ? '0 ms' : span(busyMs, 2, Math.floor);
}

/** What is unusual about a test, if anything. */
export function testNotes({ runs, outcome }: TimedTest): string[] {
  return [...(runs > 1 ? [plural(runs, 'run')] : []), ...(outcome === 'passed' ? [] : [outcome])];
}

/** The items of the filter by label that keep the samples of a file, or of one test in it. */
export function labelsOfTest({ file, name }: { file: string; name?: string }): string[] {
  return [`${TEST_LABELS.file}=${file}`, ...(name ? [`${TEST_LABELS.test}=${name}`] : [])];
}
