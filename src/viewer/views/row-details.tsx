// What an open row of a table shows: its callers, its callees, and the ways by which it is reached.
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RowSubject } from '../../analysis/shares/grouping';
import type { Share } from '../../analysis/shares/share';
import { count } from '../../base/numbers';
import { neighboursOfFrames, rowsWhere } from '../../query/follow-ups';
import { useKept, useReport } from '../context';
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
  /** The part of the row that no item has. */
  readonly rest?: { readonly name: string; readonly share: Share };
  readonly show: (item: Item) => ComponentChildren;
}

function List<Item extends { total: Share }>({ title, control, items, full, rest, show }: ListProps<Item>) {
  const { at } = useReport().state;
  const [limit, setLimit] = useKept(`${title} of ${at}`, ITEMS_AT_A_TIME);
  return (
    <section aria-label={title}>
      <h4>
        {title} {control}
      </h4>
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
      {rest && rest.share.hits > 0 && (
        <ul class="measured rest">
          <li>
            <p class="muted">{rest.name}</p>
            <ShareCell share={rest.share} full={full} />
          </li>
        </ul>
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
  const target = href(scope.linkToRow(rows, key));
  return <Subject rows={rows} label={label} wrap={(name) => <a href={target}>{name}</a>} />;
}

export function RowDetails({ rows, rowKey, full }: { rows: Rows; rowKey: number; full: number }) {
  const { scope, state, go } = useReport();
  const { samples } = scope;
  const { nodeFrames } = state;
  const parents = state.parents || 2;
  const [callers, callees] = useMemo(() => {
    const frames = rows.framesOf(rowKey);
    return (['callers', 'callees'] as const).map((side) => neighboursOfFrames(samples, side, frames));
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
        items={callers.rows}
        full={full}
        rest={{ name: 'No caller on the stack, as after an await', share: callers.noCaller }}
        show={(label) => <Linked by="site" label={label} />}
      />
      <List
        title="Callees"
        items={callees.rows}
        full={full}
        rest={{ name: 'No callee: the stack ended in it', share: callees.self }}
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
