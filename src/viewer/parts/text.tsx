// Headings, explanations and legends.
import type { ComponentChildren } from 'preact';
import type { Category } from '../../html/activity';
import { memoryMetricIn } from '../applied-filters';
import { usePage } from '../context';
import { withLinks } from '../flag-links';
import { CATEGORY_NAMES } from '../names';
import { filterKey, NO_FILTER } from '../state';

/** A title, and one line on how to read what follows. */
export function Heading({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="heading">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Empty({
  title,
  role,
  children,
}: {
  title: string;
  role?: 'alert';
  children?: ComponentChildren;
}) {
  return (
    <div class="empty" role={role}>
      <h3>{title}</h3>
      <p>{children}</p>
    </div>
  );
}

/** The way out of a view that the filters leave empty. */
export function Widen() {
  const { href } = usePage();
  return (
    <>
      Choose a wider range, or <a href={href(NO_FILTER)}>clear the filters</a>.
    </>
  );
}

export function NoSamples() {
  const { opening, state } = usePage();
  const metric = memoryMetricIn(opening, state);
  if (metric) {
    return (
      <Empty title={`No sampled bytes were ${metric}${filterKey(state) && ' under these filters'}`}>
        {filterKey(state) !== '' && <Widen />}
      </Empty>
    );
  }
  return filterKey(state) === '' ? (
    <Empty title="Nothing to show">
      The program was never caught working. Record it again under load, for a few seconds or more.
    </Empty>
  ) : (
    <Empty title="No busy sample passes the filters">
      <Widen />
    </Empty>
  );
}

export function Swatch({ of, children }: { of: string; children: ComponentChildren }) {
  return (
    <li>
      <i class={`swatch ${of}`} />
      {children}
    </li>
  );
}

export function Legend({ of, children }: { of: readonly Category[]; children?: ComponentChildren }) {
  return (
    <ul class="legend" aria-label="Legend">
      {of.map((category) => (
        <Swatch of={category}>{CATEGORY_NAMES[category]}</Swatch>
      ))}
      {children}
    </ul>
  );
}

/** Shows sentences that were written for the terminal, with paths shortened and flags turned into links. */
export function Prose({ text }: { text: string }) {
  const { names, href } = usePage();
  return (
    <>
      {withLinks(names.sentence(text)).map((part) =>
        part.link ? <a href={href(part.link)}>{part.text}</a> : part.text,
      )}
    </>
  );
}
