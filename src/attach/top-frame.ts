// One frame of `profiler top`, as lines.
import { SiteRoles } from '../analysis/findings/site-roles';
import { type CallSite, SiteTable } from '../analysis/shares/call-sites';
import { select } from '../analysis/shares/selection';
import { ChainFolder } from '../analysis/views/chains';
import { noticesOf } from '../analysis/views/notices';
import { overviewOf } from '../analysis/views/overview';
import { percent } from '../base/numbers';
import { clip, printable, widthOf } from '../base/printable';
import { intervalPhrase, locationOf } from '../phrases/sites';
import type { ProfileData } from '../profile/model';
import { widest } from '../report/site-rows';
import type { Terminal } from '../report/terminal';
import { headline } from '../report/text';

export interface FrameOptions {
  readonly title: string;
  /** The window, in Unix milliseconds. */
  readonly from: number;
  readonly to: number;
  readonly notes: readonly string[];
  readonly mostRows: number;
  readonly mostLines: number;
}

const GAP = '  ';
/** Every live stream lacks its end, and the intervals show how few the samples are. */
const UNSAID_NOTICES = ['cut-off', 'few-samples'];
/** In fewer columns than this, a site gets only its location. */
const ROOM_FOR_CALLS = 40;
/** Of a screen's lines. */
const MOST_NOTE_SHARE = 0.25;

function hottest(table: SiteTable, count: number): CallSite[] {
  const rows = (showsNode: boolean) => {
    const roles = SiteRoles.of(table, showsNode);
    return new ChainFolder(table, showsNode).top(count, (site) => !roles.isRelay(site));
  };
  const outsideNode = rows(false);
  return (outsideNode.length > 0 ? outsideNode : rows(true)).map(({ site }) => table.describe(site));
}

/** The end of a location says most. */
function clipStart(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = [...text].slice(-width);
  while (characters.length > 0 && widthOf(characters.join('')) >= width) characters.shift();
  return `…${characters.join('')}`;
}

const padded = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - widthOf(text)));

function tableLines(sites: readonly CallSite[], samples: number, terminal: Terminal): string[] {
  const column = (heading: string, cell: (site: CallSite) => string) => [heading, ...sites.map(cell)];
  const right = (cells: string[]) => cells.map((cell) => cell.padStart(widest(cells)));
  const shares = right(column('share', ({ fraction }) => percent(fraction)));
  const intervals = column('(95%)', intervalPhrase);
  const selves = right(column('self', ({ selfHits }) => percent(selfHits / samples)));
  const numbers = shares.map(
    (share, row) => `${share} ${padded(intervals[row], widest(intervals))} ${selves[row]}`,
  );
  const room = terminal.columns - numbers[0].length - GAP.length;
  const places = column('site', (site) => printable(locationOf(site, terminal)));
  const calls = column('call', (site) => clip(site.text ?? (site.function && `in ${site.function}`), room));
  const hasCalls = room >= ROOM_FOR_CALLS;
  const placeWidth = hasCalls
    ? Math.min(widest(places), Math.max(Math.floor(room / 2), room - GAP.length - widest(calls)))
    : room;
  return numbers.map((start, row) => {
    const place = padded(clipStart(places[row], Math.max(1, placeWidth)), placeWidth);
    const call = hasCalls ? clip(calls[row], room - placeWidth - GAP.length) : '';
    if (row === 0 || room < 1)
      return terminal.paint('dim', clip([start, place, call].join(GAP).trimEnd(), terminal.columns));
    return [start, terminal.paint('cyan', place), terminal.paint('bold', call)].join(GAP).trimEnd();
  });
}

export function topFrame(data: ProfileData, options: FrameOptions, terminal: Terminal): string[] {
  const began = data.streams.reduce((first, { startedAt }) => Math.min(first, startedAt), options.to);
  const seconds = (time: number) => (time - began) / 1000;
  // Threads that ended before the window would be counted in the headline.
  const streams = data.streams.filter(
    ({ ended, startedAt, durationMicros }) => !ended || startedAt + durationMicros / 1000 > options.from,
  );
  const windowed = select(data, { from: seconds(options.from), to: seconds(options.to) });
  const ids = new Set(streams.map(({ id }) => id));
  const selection = windowed.of(windowed.streams.filter(({ id }) => ids.has(id)));
  const overview = { ...overviewOf(selection), filteredOut: null };
  const notices = noticesOf(overview, selection).filter(({ code }) => !UNSAID_NOTICES.includes(code));
  const notes = [...options.notes, ...notices.map(({ message }) => message)]
    .flatMap((note) => terminal.wrap(note))
    .slice(0, options.mostLines * MOST_NOTE_SHARE);
  const fitted = (line: string) => clip(line, terminal.columns);
  const head = [
    terminal.paint('bold', fitted(options.title)),
    ...terminal.wrap(headline(overview)).map(fitted),
    ...notes.map((line) => terminal.paint('yellow', fitted(line))),
    '',
  ];
  const rows = Math.max(1, Math.min(options.mostRows, options.mostLines - head.length - 1));
  const sites = overview.samples > 0 ? hottest(new SiteTable(selection), rows) : [];
  const body =
    sites.length > 0
      ? tableLines(sites, overview.samples, terminal)
      : [fitted('No JavaScript was seen to run.')];
  return [...head, ...body].slice(0, options.mostLines);
}
