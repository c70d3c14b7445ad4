import type { ChangeCause, SitePosition } from '../analysis/diff/result';
import { clip } from '../base/printable';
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
  time,
  totalSentence,
} from '../phrases/diff';
import { LONGEST_NAME } from '../phrases/kinds';
import { locationOf, type Paths } from '../phrases/sites';
import { codeSpan, escapeMarkdown, markdownTable } from './markdown';

const HEADERS = ['Change', 'Before', 'After', 'Ratio', 'Call', 'Where'];
const LONGEST_CALL = 80;

/** For a comment on a pull request. */
export function diffMarkdown(diff: AnyDiff, options: DiffReportOptions, paths: Paths): string {
  const quote = (position: SitePosition) => codeSpan(locationOf(position, paths));
  const place = (position: SitePosition) =>
    quote(position) + (position.function && ` in ${codeSpan(clip(position.function, LONGEST_NAME))}`);
  const cells = (cause: ChangeCause) => [
    differencePhrase(cause),
    time(cause.beforeMs),
    time(cause.afterMs),
    ratioPhrase(cause),
    codeSpan(clip(cause.text ?? '', LONGEST_CALL)),
    [
      place(positionOf(cause)),
      escapeMarkdown(movedPhrase(cause, paths)),
      ...cause.callers.slice(-1).map((caller) => `from ${place(caller)}`),
    ]
      .filter(Boolean)
      .join(', '),
  ];
  const blocks = [
    `### ${diff.gate ? gateSentence(diff.gate) : 'Before and after'}`,
    `${headline(diff)} **${totalSentence(diff)}**`,
    ...diff.notices.map(({ message }) => `> ${escapeMarkdown(message)}`),
    ...sectionsOf(diff, options).flatMap(({ title, causes, more }) => [
      `#### ${title}`,
      markdownTable(HEADERS, causes.map(cells), 4).join('\n'),
      ...(more > 0 ? [moreSentence(more)] : []),
    ]),
    closingSentences(diff, quote).join(' '),
  ];
  return `${blocks.join('\n\n')}\n`;
}
