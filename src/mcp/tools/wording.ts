// Sentences that several tools share.
import type { Leak } from '../../analysis/memory/leaks';
import { plural } from '../../base/numbers';
import { leakRatePhrase, memorySiteLocation, memorySiteName } from '../../phrases/memory';
import { headline } from '../../phrases/run';
import type { Paths } from '../../phrases/sites';
import type { Status } from '../../query/questions';
import { type Layout, noticeLines } from '../../report/layout';
import { type AgentLayout, shortened } from '../layout';
import { marked } from '../marking';

export const SHOW_SOURCE = '`source` with a location as "site" shows the code around it.';

export function placePhrase(name: string | null, location: string): string {
  return marked([shortened(name ?? ''), location].filter(Boolean).join(' at '));
}

export function leakSentence(leaks: readonly Leak[], paths: Paths): string {
  const [leak] = leaks;
  const place = placePhrase(memorySiteName(leak.site), memorySiteLocation(leak.site, paths));
  const subject = leaks.length > 1 ? `The fastest of ${plural(leaks.length, 'leak')}` : 'A leak';
  return `${subject}: ${place}. What it allocates piles up at ${leakRatePhrase(leak)}.`;
}

/** The first row of the first table that was laid out, in words. */
export function firstRowSentence({ tables }: AgentLayout): string | undefined {
  const table = tables.at(0);
  if (!table) return undefined;
  const [{ name, location, numbers }] = table.rows;
  const figures = numbers.flatMap((number, at) => (number ? `${table.headers[at]}: ${number}` : []));
  return `${placePhrase(name, location)} comes first in ${marked(`"${table.heading}". ${figures.join('; ')}`)}.`;
}

/** How many samples there are, and how far to trust them. */
export function statusLines({ overview, notices }: Status, layout: Layout): string[] {
  return [...layout.sentences([headline(overview)]), ...noticeLines(notices, layout)];
}

/** For `leftOut`. Empty if all are shown. */
export function rowsPast(top: number, all: number, noun: string): string[] {
  return all > top ? [`${plural(all - top, `more ${noun}`)}. For all, add {"top":${all}}.`] : [];
}
