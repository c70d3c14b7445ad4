// What an open row of a table shows: its callers, its callees, and the ways by which it is reached.
import type { ComponentChildren } from 'preact';
import type { Share } from '../../analysis/shares/share';
import { count } from '../../base/numbers';
import { usePage } from '../context';
import { Subject } from '../parts/code';
import { Choice } from '../parts/controls';
import { ShareCell } from '../parts/numbers';
import type { Listed } from '../worker/asking';
import type { NamedRow } from '../worker/named-row';
import type { DetailsAnswer } from '../worker/views/table';

const PARENT_COUNTS = [1, 2, 3, 4, 6, 8];

interface ListProps<Item> {
  readonly title: string;
  readonly control?: ComponentChildren;
  readonly list: Listed<Item>;
  readonly full: number;
  /** The part of the row that no item has. */
  readonly rest?: { readonly name: string; readonly share: Share };
  readonly show: (item: Item) => ComponentChildren;
}

function List<Item extends { total: Share }>({ title, control, list, full, rest, show }: ListProps<Item>) {
  const { unfold } = usePage();
  const { name, limit, length, items } = list;
  return (
    <section aria-label={title}>
      <h4>
        {title} {control}
      </h4>
      <ul class="measured">
        {items.map((item) => (
          <li>
            <div>{show(item)}</div>
            <ShareCell share={item.total} full={full} />
          </li>
        ))}
      </ul>
      {length > limit && (
        <button class="link" onClick={() => unfold(name, 3 * limit)}>
          {count(length - limit)} more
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
function Linked({ row }: { row: NamedRow }) {
  const { href } = usePage();
  const { link } = row;
  return <Subject row={row} wrap={link && ((name) => <a href={href(link)}>{name}</a>)} />;
}

export function RowDetails({ details, full }: { details: DetailsAnswer; full: number }) {
  const { state, go } = usePage();
  const { nodeFrames } = state;
  const { parents, callers, noCaller, callees, noCallee, contexts } = details;
  const depths = [...new Set([...PARENT_COUNTS, parents])].map(
    (depth) => [depth, `by ${depth} parent${depth > 1 ? 's' : ''}`] as const,
  );
  return (
    <div class="row-details">
      <List
        title="Callers"
        list={callers}
        full={full}
        rest={{ name: 'No caller on the stack, as after an await', share: noCaller }}
        show={({ row }) => <Linked row={row} />}
      />
      <List
        title="Callees"
        list={callees}
        full={full}
        rest={{ name: 'No callee: the stack ended in it', share: noCallee }}
        show={({ row }) => <Linked row={row} />}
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
        list={contexts}
        full={full}
        show={(context) =>
          context.parents.length === 0 ? (
            <span class="muted">No call above it{nodeFrames ? '' : ' outside Node'}</span>
          ) : (
            <div class="chain">
              {context.parents.map((row) => (
                <Linked row={row} />
              ))}
            </div>
          )
        }
      />
    </div>
  );
}
