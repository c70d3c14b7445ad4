// Running against waiting: the `await` sites, and the work that held the calls up.
import type { TimesReached } from '../analysis/calls/await-counts';
import type { HeldUp } from '../analysis/calls/held-up';
import type { Waiting } from '../analysis/calls/waiting';
import type { SourceSite } from '../analysis/shares/source-site';
import { percent, span } from '../base/numbers';
import { awaitSentences, isSameSite, TIMES_EXPLAINED, timesPhrase } from '../phrases/awaits';
import { heldUpSentences, waitingSentences, WORTH_SAYING } from '../phrases/calls';
import { locationOf } from '../phrases/sites';
import type { Layout, TableRow } from './layout';

const MOST_AWAITS = 8;
const NEAREST_CALLERS = 2;
/** A function under a site is named from this share of the site's time. */
const NOTABLE_BELOW = 0.25;
/** A smaller share of waiting, or of being held up, gets no account of its own. */
const NOTABLE = 0.05;

type Named = Omit<SourceSite, 'text'> & { text?: string | null };

export function nameOfSite({ text, function: name }: Named): string {
  return text ?? `in ${name || '(anonymous)'}`;
}

export function siteRow(place: Named, numbers: string[], layout: Layout, mark = ''): TableRow {
  return {
    numbers,
    depth: mark ? 1 : 0,
    name: mark + nameOfSite(place),
    location: locationOf(place, layout),
  };
}

/** Rows for the functions in which most of a site's samples end. `fraction` is the site's own. */
export function rowsBelow(
  below: readonly (Named & { fraction: number })[],
  fraction: number,
  columns: number,
  layout: Layout,
): TableRow[] {
  const blanks = Array<string>(columns - 1).fill('');
  return below
    .filter((step) => step.fraction >= NOTABLE_BELOW * fraction)
    .map((step) => siteRow(step, [percent(step.fraction), ...blanks], layout, '› '));
}

function awaitRows(
  { awaits, calls }: Waiting,
  typical: Waiting | null,
  hasTimes: boolean,
  layout: Layout,
): TableRow[] {
  const timesCell = (times: TimesReached | null = null) => (hasTimes ? [timesPhrase(times)] : []);
  return awaits
    .filter(({ fraction }) => fraction >= WORTH_SAYING)
    .slice(0, MOST_AWAITS)
    .flatMap((wait) => {
      const usual = typical?.awaits.find((other) => isSameSite(other.site, wait.site));
      const numbers = [percent(wait.fraction), span(wait.ms / calls), ...timesCell(wait.times)];
      if (typical) numbers.push(span((usual?.ms ?? 0) / typical.calls), ...timesCell(usual?.times));
      if (!wait.site)
        return { numbers, depth: 0, name: '(at no await: a callback, a stream or an event)', location: '' };
      const cellsOf = (times: TimesReached | null) => [
        '',
        '',
        ...timesCell(times),
        ...(typical ? ['', ...timesCell()] : []),
      ];
      const callers = wait.callers.slice(-NEAREST_CALLERS).reverse();
      return [
        siteRow(wait.site, numbers, layout),
        ...callers.map((one) => siteRow(one, cellsOf(one.times), layout, '‹ ')),
      ];
    });
}

export function heldUpBlocks(heldUp: HeldUp | null | undefined, layout: Layout): string[][] {
  if (!heldUp || heldUp.fraction < NOTABLE) return [];
  const rows = heldUp.sites.flatMap((site) => [
    siteRow(site, [percent(site.fraction)], layout),
    ...rowsBelow(site.below, site.fraction, 1, layout),
  ]);
  return [
    layout.heading('Held up by other work', heldUpSentences(heldUp).join(' ')),
    layout.table({ headers: ['of it'], subject: 'what had the thread', rows }),
  ];
}

/** Empty for calls that hardly waited. */
export function waitingBlocks(waiting: Waiting | null, typical: Waiting | null, layout: Layout): string[][] {
  if (!waiting || !(waiting.waitingMs > NOTABLE * waiting.totalMs)) return [];
  const hasTimes = waiting.awaits.some(({ times }) => times !== null);
  const times = hasTimes ? ['times'] : [];
  const rows = awaitRows(waiting, typical, hasTimes, layout);
  const callers = rows.some(({ depth }) => depth > 0) ? ['‹ marks an awaiting caller.'] : [];
  return [
    layout.heading(
      'Waiting',
      [...waitingSentences(waiting), ...(hasTimes ? [TIMES_EXPLAINED] : []), ...callers].join(' '),
    ),
    layout.table({
      headers: ['share', 'a call', ...times, ...(typical ? ['a typical one', ...times] : [])],
      subject: 'waiting at',
      rows,
    }),
    layout.sentences(awaitSentences(waiting, typical)),
  ];
}
