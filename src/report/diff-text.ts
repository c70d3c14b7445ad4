import type { ChangeCause, SitePosition } from '../analysis/diff/result';
import { clip, printable } from '../base/printable';
import {
  type AnyDiff,
  closingSentences,
  differencePhrase,
  type DiffReportOptions,
  gateSentence,
  headline,
  moreSentence,
  movedPhrase,
  positionOf,
  ratioPhrase,
  sectionsOf,
  timesPhrase,
  totalSentence,
} from '../phrases/diff';
import { LONGEST_NAME } from '../phrases/kinds';
import { locationOf } from '../phrases/sites';
import { fill, type Terminal } from './terminal';
import { TerminalLayout } from './terminal-layout';

const INDENT = '    ';
/** The nearest callers are the likeliest to be where the change was made. */
const MOST_CALLERS = 3;

function causeLines(cause: ChangeCause, terminal: Terminal): string[] {
  const paths = { path: (file: string) => printable(terminal.path(file)) };
  const room = terminal.columns - INDENT.length;
  const within = ({ function: name }: SitePosition) => (name ? `in ${clip(name, LONGEST_NAME)}` : '');
  const position = positionOf(cause);
  const location = locationOf(position, paths);
  const moved = movedPhrase(cause, paths);
  const place = fill([location, within(position), moved && `(${moved})`].filter(Boolean), room);
  const details = [
    ...(cause.text ? [terminal.paint('bold', clip(cause.text, room))] : []),
    ...place.map((line, index) =>
      index === 0 ? terminal.paint('cyan', location) + line.slice(location.length) : line,
    ),
    ...cause.callers
      .slice(-MOST_CALLERS)
      .reverse()
      .flatMap((caller) => fill([`from ${locationOf(caller, paths)}`, within(caller)].filter(Boolean), room))
      .map((line) => terminal.paint('dim', line)),
  ];
  const numbers = fill(
    [differencePhrase(cause), timesPhrase(cause), ratioPhrase(cause)],
    terminal.columns - 2,
    '   ',
  );
  return [...numbers.map((line) => `  ${line}`), ...details.map((line) => INDENT + line)];
}

export function diffText(diff: AnyDiff, options: DiffReportOptions, terminal: Terminal): string {
  const painted = (style: 'bold' | 'dim', text: string) =>
    terminal.wrap(text).map((line) => terminal.paint(style, line));
  const quote = (position: SitePosition) => locationOf(position, terminal);
  const warnings = new TerminalLayout(terminal).warnings(diff.notices.map(({ message }) => message));
  const blocks = [
    [...terminal.wrap(headline(diff)), ...painted('bold', totalSentence(diff)), ...warnings],
    ...sectionsOf(diff, options).map(({ title, causes, more }) => [
      ...painted('bold', `${title}:`),
      ...causes.flatMap((cause) => causeLines(cause, terminal)),
      ...(more > 0 ? painted('dim', moreSentence(more)) : []),
    ]),
    painted('dim', closingSentences(diff, quote).join(' ')),
    ...(diff.gate ? [painted('bold', gateSentence(diff.gate))] : []),
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
