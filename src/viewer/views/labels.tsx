import { parseLabel } from '../../analysis/select/label-filter';
import type { LabelRow } from '../../analysis/views/labels';
import { plural } from '../../base/numbers';
import { rowsByKey, valueName } from '../../phrases/labels';
import { hasBytes } from '../../phrases/sites';
import { useAnswer, useKept, usePage, useStatus } from '../context';
import { shown } from '../names';
import { Search, ShowMore } from '../parts/controls';
import { ShareCell } from '../parts/numbers';
import { Empty, Heading, NoSamples, Widen } from '../parts/text';
import { anyHolds, wantedBy } from '../search';

const FIRST_ROWS = 12;

function Values({ name, rows }: { name: string; rows: readonly LabelRow[] }) {
  const { state, href } = usePage();
  const [limit, setLimit] = useKept(`values of ${name}`, FIRST_ROWS);
  const otherKeys = (state.label ?? []).filter((item) => parseLabel(item).key !== name);
  return (
    <section class="card labels" aria-label={shown(name)}>
      <h3>{shown(name)}</h3>
      <ul class="measured">
        {rows.slice(0, limit).map(({ value, total }) => (
          <li>
            <div class="spread">
              <a href={href({ view: 'findings', label: [...otherKeys, `${name}=${value ?? ''}`] })}>
                {shown(valueName(value))}
              </a>
              {!hasBytes(total) && <small class="muted">{plural(total.hits, 'sample')}</small>}
            </div>
            <ShareCell share={total} />
          </li>
        ))}
      </ul>
      <ShowMore rows={rows.length} limit={limit} setLimit={setLimit} />
    </section>
  );
}

export function LabelsView() {
  const { state, names } = usePage();
  const all = useAnswer<'labels'>();
  const { samples, metric } = useStatus().overview;
  if (samples === 0) return <NoSamples />;
  if (all.length === 0)
    return (
      <Empty title="None of these samples has a label">
        <Widen />
      </Empty>
    );
  const wanted = wantedBy(state.search, names);
  const found = all.filter(({ key, value }) =>
    anyHolds([`${shown(key)}=${shown(valueName(value))}`], wanted),
  );
  return (
    <>
      <Heading title="Labels">
        The share of the {metric ? `bytes ${metric}` : 'samples'} that has each value, with 95% intervals.
        Choose a value to narrow every view to it.
      </Heading>
      <div class="toolbar">
        <Search placeholder="Search keys and values" />
      </div>
      {found.length === 0 && <Empty title="No label matches" />}
      <div class="label-keys">
        {rowsByKey(found).map(([key, rows]) => (
          <Values key={key} name={key} rows={rows} />
        ))}
      </div>
    </>
  );
}
