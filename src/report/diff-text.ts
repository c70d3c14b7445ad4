import type { AnyChange, AnyDiff, ChangeCause, SitePosition } from '../analysis/diff/result';
import { clip, printable } from '../base/printable';
import {
  basisSentences,
  COLLECTIONS_NAME,
  differencePhrase,
  type DiffReportOptions,
  gateSentence,
  type ListedChange,
  moreSentence,
  movedPhrase,
  noiseSentences,
  noticesByPlace,
  positionOf,
  ratioPhrase,
  sectionsOf,
  shownCallers,
  timesPhrase,
  unexplainedSentences,
  verdictSentence,
} from '../phrases/diff';
import { LONGEST_NAME } from '../phrases/kinds';
import { locationOf, respelled } from '../phrases/sites';
import type { Notice } from '../profile/model';
import { noticeLines } from './layout';
import { fill, type Terminal } from './terminal';
import { TerminalLayout } from './terminal-layout';

const INDENT = '    ';

function siteLines(cause: ChangeCause<AnyChange>, diff: AnyDiff, terminal: Terminal): string[] {
  const paths = respelled(terminal, (file) => printable(terminal.path(file)));
  const room = terminal.columns - INDENT.length;
  const within = ({ function: name }: SitePosition) => (name ? `in ${clip(name, LONGEST_NAME)}` : '');
  const position = positionOf(cause);
  const location = locationOf(position, paths);
  const moved = movedPhrase(cause, paths, diff);
  const place = fill([location, within(position), moved && `(${moved})`].filter(Boolean), room);
  return [
    ...(cause.text ? [terminal.paint('bold', clip(cause.text, room))] : []),
    ...place.map((line, index) =>
      index === 0 ? terminal.paint('cyan', location) + line.slice(location.length) : line,
    ),
    ...shownCallers(cause)
      .flatMap((caller) => fill([`from ${locationOf(caller, paths)}`, within(caller)].filter(Boolean), room))
      .map((line) => terminal.paint('dim', line)),
  ];
}

function changeLines(change: ListedChange, diff: AnyDiff, terminal: Terminal): string[] {
  const numbers = fill(
    [differencePhrase(change), timesPhrase(change), ratioPhrase(change)],
    terminal.columns - 2,
    '   ',
  );
  const details =
    'callers' in change ? siteLines(change, diff, terminal) : [terminal.paint('bold', COLLECTIONS_NAME)];
  return [...numbers.map((line) => `  ${line}`), ...details.map((line) => INDENT + line)];
}

export function diffText(diff: AnyDiff, options: DiffReportOptions, terminal: Terminal): string {
  const painted = (style: 'bold' | 'dim', text: string) =>
    terminal.wrap(text).map((line) => terminal.paint(style, line));
  const warnings = (notices: readonly Notice[]) => noticeLines(notices, new TerminalLayout(terminal));
  const { onVerdict, others } = noticesByPlace(diff);
  const blocks = [
    [
      ...painted('bold', verdictSentence(diff)),
      ...(diff.gate ? painted('bold', gateSentence(diff.gate, diff)) : []),
      ...warnings(onVerdict),
      ...unexplainedSentences(diff).flatMap((sentence) => terminal.wrap(sentence)),
    ],
    ...sectionsOf(diff, options).map(({ title, changes, more }) => [
      ...painted('bold', `${title}:`),
      ...changes.flatMap((change) => changeLines(change, diff, terminal)),
      ...(more > 0 ? painted('dim', moreSentence(more)) : []),
    ]),
    [
      ...[noiseSentences(diff), basisSentences(diff)].flatMap((sentences) =>
        sentences.length > 0 ? painted('dim', sentences.join(' ')) : [],
      ),
      ...warnings(others),
    ],
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
