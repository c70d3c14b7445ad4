// One frame of `profiler top`, as lines.
import type { CallSite } from '../analysis/shares/call-sites';
import { percent } from '../base/numbers';
import { clip, printable, widthOf } from '../base/printable';
import { bottleneckSentences, withoutRepeats } from '../phrases/bottleneck';
import { headline } from '../phrases/run';
import { intervalPhrase, locationOf } from '../phrases/sites';
import type { ProfileData } from '../profile/model';
import { liveReportOf } from '../query/live';
import { widest } from '../report/site-rows';
import type { Terminal } from '../report/terminal';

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
const LEAST_CALL_WIDTH = 16;
/** In fewer columns than this, a site gets only its location. */
const ROOM_FOR_CALLS = 40;
/** Of a screen's lines. */
const MOST_NOTE_SHARE = 0.25;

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
  const locations = column('site', (site) => printable(locationOf(site, terminal)));
  const calls = column('call', (site) => clip(site.text ?? (site.function && `in ${site.function}`), room));
  const hasCalls = room >= ROOM_FOR_CALLS;
  const locationWidth = hasCalls
    ? Math.min(widest(locations), Math.max(Math.floor(room / 2), room - GAP.length - widest(calls)))
    : room;
  return numbers.map((start, row) => {
    // A long location takes most of its call's room, since a cut one opens only as a hyperlink.
    const longest = Math.max(1, locationWidth, room - GAP.length - LEAST_CALL_WIDTH);
    const fitted = clipStart(locations[row], longest);
    if (row > 0) terminal.noteLocation(fitted, sites[row - 1]);
    const location = padded(fitted, locationWidth);
    const callWidth = room - widthOf(location) - GAP.length;
    const call = hasCalls && callWidth > 1 ? clip(calls[row], callWidth) : '';
    if (row === 0 || room < 1)
      return terminal.paint('dim', clip([start, location, call].join(GAP).trimEnd(), terminal.columns));
    return [start, terminal.paint('cyan', location), terminal.paint('bold', call)].join(GAP).trimEnd();
  });
}

export function topFrame(data: ProfileData, options: FrameOptions, terminal: Terminal): string[] {
  const report = liveReportOf(data, options, Math.max(1, Math.min(options.mostRows, options.mostLines)));
  const { overview, sites } = report;
  const notes = [...options.notes, ...withoutRepeats(report.notices, report).map(({ message }) => message)]
    .flatMap((note) => terminal.wrap(note))
    .slice(0, options.mostLines * MOST_NOTE_SHARE);
  const fitted = (line: string) => clip(line, terminal.columns);
  const head = [
    terminal.paint('bold', fitted(options.title)),
    ...terminal.wrap(headline(overview)).map(fitted),
    ...bottleneckSentences(report, terminal)
      .flatMap((sentence) => terminal.wrap(sentence))
      .slice(0, options.mostLines * MOST_NOTE_SHARE)
      .map(fitted),
    ...notes.map((line) => terminal.paint('yellow', fitted(line))),
    '',
  ];
  const rows = Math.max(1, Math.min(options.mostRows, options.mostLines - head.length - 1));
  const body =
    sites.length > 0
      ? tableLines(sites.slice(0, rows), overview.samples, terminal)
      : [fitted('No JavaScript was seen to run.')];
  return [...terminal.withLinks([...head, ...body].slice(0, options.mostLines), data.streams)];
}
