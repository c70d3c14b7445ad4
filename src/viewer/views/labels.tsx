import { parseLabel } from '../../analysis/select/label-filter';
import type { LabelRow } from '../../analysis/views/labels';
import { rowsByKey, valueName } from '../../phrases/labels';
import { useAnswer, usePage, useStatus } from '../context';
import { shown } from '../names';
import { Search } from '../parts/controls';
import { ShareCard } from '../parts/share-card';
import { Empty, Heading, NoSamples, Widen } from '../parts/text';
import { anyHolds, wantedBy } from '../search';

function Values({ name, rows }: { name: string; rows: readonly LabelRow[] }) {
  const { state } = usePage();
  const otherKeys = (state.label ?? []).filter((item) => parseLabel(item).key !== name);
  const values = rows.map(({ value, total }) => ({
    name: valueName(value),
    total,
    filter: { label: [...otherKeys, `${name}=${value ?? ''}`] },
  }));
  return <ShareCard title={name} rows={values} />;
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
