import { parseLabel } from '../analysis/select/label-filter';
import { hasTests, isTestLabel, type TestOptions, type Tests, testsOf } from '../analysis/views/tests';
import type { Notice } from '../profile/model';
import { type FilterLimit, unappliedNotices } from './filters';
import type { Scope } from './reader';

// Time by test, as a question and as a part of the report.

/** The labels of tests and of test files apply too. */
export const TESTS_LIMIT: FilterLimit = {
  filters: ['metric', 'kind', 'trace', 'span', 'focus', 'hide', 'call', 'duration'],
  reason: 'the time of a test is clocked, whatever ran in it',
};

const NO_TESTS: Notice = {
  code: 'no-match',
  message: 'No test was timed. `profiler run` times those of Vitest, Jest and `node --test`.',
};

const NO_SUCH_TEST: Notice = { code: 'no-match', message: 'No test passes the filter.' };

function unappliedIn({ filters }: Scope): Notice[] {
  const hasOtherLabels = filters.label?.some((item) => !isTestLabel(parseLabel(item).key));
  return unappliedNotices(filters, {
    ...TESTS_LIMIT,
    filters: hasOtherLabels ? [...TESTS_LIMIT.filters, 'label'] : TESTS_LIMIT.filters,
  });
}

export function askTests(scope: Scope, { top }: TestOptions): Tests {
  const { data, filters } = scope;
  if (!hasTests(data.streams))
    return { testCount: 0, fileCount: 0, tests: [], files: [], notices: [NO_TESTS] };
  const tests = testsOf(data, { ...filters, top });
  const isEmpty = tests.testCount + tests.fileCount === 0;
  return { ...tests, notices: [...unappliedIn(scope), ...(isEmpty ? [NO_SUCH_TEST] : [])] };
}

/** Null if no test was timed, or under a filter that tests cannot apply. */
export function testsInReport(scope: Scope, options: TestOptions): Tests | null {
  if (!hasTests(scope.data.streams)) return null;
  const tests = askTests(scope, options);
  return tests.notices.length === 0 ? tests : null;
}
