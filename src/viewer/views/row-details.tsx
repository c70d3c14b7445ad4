// What an open row of a table shows: its callers, its callees, and the ways by which it is reached.
import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { RowSubject } from '../../analysis/shares/grouping';
import type { Share } from '../../analysis/shares/share';
import { count } from '../../base/numbers';
import { neighboursOfFrames, rowsWhere } from '../../query/follow-ups';
import { useReport } from '../context';
import { Subject } from '../parts/code';
import { Choice } from '../parts/controls';
import { ShareCell } from '../parts/numbers';
import { Rows } from '../rows';

const ITEMS_AT_A_TIME = 6;
const PARENT_COUNTS = [1, 2, 3, 4, 6, 8];

interface ListProps<Item> {
  readonly title: string;
  readonly control?: ComponentChildren;
  readonly items: readonly Item[];
  readonly full: number;
  readonly none: string;
  readonly show: (item: Item) => ComponentChildren;
}

function List<Item extends { total: Share }>({ title, control, items, full, none, show }: ListProps<Item>) {
  const [limit, setLimit] = useState(ITEMS_AT_A_TIME);
  return (
    <section aria-label={title}>
      <h4>
        {title} {control}
      </h4>
      {items.length === 0 && <p class="muted">{none}</p>}
      <ul class="measured">
        {items.slice(0, limit).map((item) => (
          <li>
            <div>{show(item)}</div>
            <ShareCell share={item.total} full={full} />
          </li>
        ))}
      </ul>
      {items.length > limit && (
        <button class="link" onClick={() => setLimit(3 * limit)}>
          {count(items.length - limit)} more
        </button>
      )}
    </section>
  );
}

/** A site or function that leads to its own row. */
function Linked({ by, label }: { by: 'site' | 'function'; label: RowSubject }) {
  const { scope, href } = useReport();
  const rows = Rows.of(scope.data, by);
  const key = rows.keyOf(label);
  if (key === undefined || label.kind !== 'javascript') return <Subject rows={rows} label={label} />;
  const target = href({
    view: by === 'site' ? 'sites' : 'functions',
    by: undefined,
    search: undefined,
    at: rows.frameOfKey[key],
    ...(rows.categoryOf(key) === 'node' && { nodeFrames: true }),
  });
  return <Subject rows={rows} label={label} wrap={(name) => <a href={target}>{name}</a>} />;
}

export function RowDetails({ rows, rowKey, full }: { rows: Rows; rowKey: number; full: number }) {
  const { scope, state, go } = useReport();
  const { samples } = scope;
  const { nodeFrames } = state;
  const parents = state.parents || 2;
  const [callers, callees] = useMemo(() => {
    const frames = rows.framesOf(rowKey);
    return (['callers', 'callees'] as const).map((side) => neighboursOfFrames(samples, side, frames).rows);
  }, [samples, rows, rowKey]);
  const contexts = useMemo(
    () => rowsWhere(samples, { by: rows.by, parents, nodeFrames }, (label) => rows.keyOf(label) === rowKey),
    [samples, rows, rowKey, parents, nodeFrames],
  ).at(0)?.contexts;
  const depths = [...new Set([...PARENT_COUNTS, parents])].map(
    (depth) => [depth, `by ${depth} parent${depth > 1 ? 's' : ''}`] as const,
  );
  return (
    <div class="row-details">
      <List
        title="Callers"
        items={callers}
        full={full}
        none="Nothing on the stack called it."
        show={(label) => <Linked by="site" label={label} />}
      />
      <List
        title="Callees"
        items={callees}
        full={full}
        none="It was never seen to call anything."
        show={(label) => <Linked by="function" label={label} />}
      />
      <List
        title="Contexts"
        control={
          <Choice
            label="Parents"
            value={parents}
            options={depths}
            onChange={(depth) => go({ parents: depth }, 'replace')}
          />
        }
        items={contexts ?? []}
        full={full}
        none="It has none."
        show={(context) =>
          context.parents.length === 0 ? (
            <span class="muted">No call above it{nodeFrames ? '' : ' outside Node'}</span>
          ) : (
            <div class="chain">
              {context.parents.map((label) => (
                <Linked by="site" label={label} />
              ))}
            </div>
          )
        }
      />
    </div>
  );
}
