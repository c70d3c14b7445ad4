// The slowest tests of a report, and the tables that --by test asks for.
import type { Tests } from '../analysis/views/tests';
import { count, plural, span } from '../base/numbers';
import {
  busyPhrase,
  FILES_EXPLAINED,
  testNotes,
  TESTS_EXPLAINED,
  testsTitle,
  unknownBusySentences,
} from '../phrases/tests';
import { TEST_LABELS } from '../profile/tests';
import type { Layout, TableRow } from './layout';

const NARROWING = `--label '${TEST_LABELS.test}=NAME' or --label ${TEST_LABELS.file}=PATH reports on one.`;

function moreRows(rest: number, noun: string, columns: number): TableRow[] {
  const numbers = Array<string>(columns).fill('');
  return rest > 0
    ? [{ numbers, depth: 0, name: `and ${plural(rest, `more ${noun}`)} (--top)`, location: '' }]
    : [];
}

function testTable(all: Tests, layout: Layout, more: TableRow[] = []): string[] {
  const rows = all.tests.map((test) => {
    const notes = testNotes(test);
    const name = notes.length > 0 ? `(${notes.join(', ')}) ${test.name}` : test.name;
    return { numbers: [span(test.ms), busyPhrase(test)], depth: 0, name, location: test.file };
  });
  return [
    ...layout.table({ headers: ['time', 'busy'], subject: 'test', rows: [...rows, ...more] }),
    ...unknownBusySentences(all).flatMap((text) => layout.note(text)),
  ];
}

function slowestFileSentences({ files }: Tests): string[] {
  return files
    .slice(0, 1)
    .map(
      ({ file, ms, outsideMs }) =>
        `The slowest file is ${file}: ${span(ms)}, of which ${span(outsideMs)} is outside its tests, as in imports and hooks.`,
    );
}

/** For the report at exit. */
export function slowestTestLines(tests: Tests | null, layout: Layout): string[] {
  if (!tests) return [];
  return [...layout.title(`Slowest of ${testsTitle(tests)}, waiting included:`), ...testTable(tests, layout)];
}

export function slowestTestBlocks(tests: Tests | null, layout: Layout): string[][] {
  if (!tests) return [];
  return [
    layout.heading('Slowest tests', `Of ${testsTitle(tests)}. ${TESTS_EXPLAINED}`),
    testTable(tests, layout),
    layout.sentences([...slowestFileSentences(tests), `--by test lists them all, and ${NARROWING}`]),
  ];
}

export function testBlocks(all: Tests, layout: Layout): string[][] {
  const { tests, files, testCount, fileCount, notices } = all;
  const messages = notices.map(({ message }) => message);
  if (testCount + fileCount === 0) return [layout.heading('By test', messages.join(' '))];
  const fileRows = files.map((file) => ({
    numbers: [span(file.ms), busyPhrase(file), span(file.outsideMs), count(file.tests)],
    depth: 0,
    name: file.file,
    location: '',
  }));
  return [
    layout.warnings(messages),
    layout.heading('By test', `${testsTitle(all)}. ${TESTS_EXPLAINED} ${NARROWING}`),
    testTable(all, layout, moreRows(testCount - tests.length, 'test', 2)),
    fileCount > 0 ? layout.heading('By test file', FILES_EXPLAINED) : [],
    layout.table({
      headers: ['time', 'busy', 'outside', 'tests'],
      subject: 'file',
      rows: [...fileRows, ...moreRows(fileCount - files.length, 'file', 4)],
    }),
  ];
}
