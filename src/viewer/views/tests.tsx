import type { TimedFile, TimedTest } from '../../analysis/views/tests';
import { plural, span } from '../../base/numbers';
import {
  busyPhrase,
  FILES_EXPLAINED,
  labelsOfTest,
  testNotes,
  TESTS_EXPLAINED,
  unknownBusySentences,
} from '../../phrases/tests';
import { useAnswer, useKept, usePage } from '../context';
import { shown } from '../names';
import { Search, ShowMore } from '../parts/controls';
import { cssPercent } from '../parts/numbers';
import { Empty, Heading, Widen } from '../parts/text';
import { anyHolds, wantedBy } from '../search';

const FIRST_ROWS = 12;

function notesOf(row: TimedTest | TimedFile): string[] {
  if ('name' in row) return [shown(row.file), ...testNotes(row)];
  return [plural(row.tests, 'test'), `${span(row.outsideMs)} outside`];
}

function Times({ title, rows }: { title: string; rows: readonly (TimedTest | TimedFile)[] }) {
  const { href } = usePage();
  const [limit, setLimit] = useKept(title, FIRST_ROWS);
  if (rows.length === 0) return null;
  return (
    <section class="card labels" aria-label={title}>
      <h3>{title}</h3>
      <ul class="measured">
        {rows.slice(0, limit).map((row) => (
          <li>
            <div>
              <a href={href({ view: 'findings', label: labelsOfTest(row) })}>
                {shown('name' in row ? row.name : row.file)}
              </a>{' '}
              <small class="muted">{notesOf(row).join(' · ')}</small>
            </div>
            <span class="share-cell">
              <span class="share">
                <b>{span(row.ms)}</b> <small>busy {busyPhrase(row)}</small>
              </span>
              <span class="bar" aria-hidden="true">
                <i class="fill" style={{ width: cssPercent(row.ms / rows[0].ms) }} />
              </span>
            </span>
          </li>
        ))}
      </ul>
      <ShowMore rows={rows.length} limit={limit} setLimit={setLimit} />
    </section>
  );
}

export function TestsView() {
  const { state, names } = usePage();
  const all = useAnswer<'tests'>();
  const wanted = wantedBy(state.search, names);
  const tests = all.tests.filter(({ name, file }) => anyHolds([shown(name), shown(file)], wanted));
  const files = all.files.filter(({ file }) => anyHolds([shown(file)], wanted));
  return (
    <>
      <Heading title="Tests">
        {TESTS_EXPLAINED} {FILES_EXPLAINED} {unknownBusySentences(all)} Choose a test or a file to narrow
        every view to it.
      </Heading>
      <div class="toolbar">
        <Search placeholder="Search tests and files" />
      </div>
      {tests.length + files.length === 0 && (
        <Empty title="No test matches">
          <Widen />
        </Empty>
      )}
      <div class="label-keys">
        <Times title="Slowest tests" rows={tests} />
        <Times title="Slowest files" rows={files} />
      </div>
    </>
  );
}
