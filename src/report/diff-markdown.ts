import type { AnyChange, AnyDiff, ChangeCause, SitePosition } from '../analysis/diff/result';
import { clip } from '../base/printable';
import {
  amountPhrases,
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
  unexplainedSentences,
  verdictSentence,
} from '../phrases/diff';
import { LONGEST_NAME } from '../phrases/kinds';
import { minorNoticesLine } from '../phrases/notices';
import { locationOf, type Paths } from '../phrases/sites';
import type { Notice } from '../profile/model';
import { codeSpan, escapeMarkdown, markdownTable } from './markdown';

const HEADERS = ['Change', 'Before', 'After', 'Ratio', 'Call', 'Where'];
const LONGEST_CALL = 80;

function siteCells(cause: ChangeCause<AnyChange>, paths: Paths): string[] {
  const place = (position: SitePosition) =>
    codeSpan(locationOf(position, paths)) +
    (position.function && ` in ${codeSpan(clip(position.function, LONGEST_NAME))}`);
  const where = [
    place(positionOf(cause)),
    escapeMarkdown(movedPhrase(cause, paths)),
    ...shownCallers(cause).map((caller) => `from ${place(caller)}`),
  ];
  return [codeSpan(clip(cause.text ?? '', LONGEST_CALL)), where.filter(Boolean).join(', ')];
}

/** For a comment on a pull request. */
export function diffMarkdown(diff: AnyDiff, options: DiffReportOptions, paths: Paths): string {
  const cells = (change: ListedChange) => [
    differencePhrase(change),
    ...amountPhrases(change),
    ratioPhrase(change),
    ...('callers' in change ? siteCells(change, paths) : [COLLECTIONS_NAME, '']),
  ];
  const quoted = ({ message }: Notice) => `> ${escapeMarkdown(message)}`;
  const { onVerdict, others } = noticesByPlace(diff);
  const minorLine = minorNoticesLine(others);
  const blocks = [
    `### ${escapeMarkdown(verdictSentence(diff))}`,
    ...(diff.gate ? [`**${gateSentence(diff.gate, diff)}**`] : []),
    ...onVerdict.map(quoted),
    ...unexplainedSentences(diff),
    ...sectionsOf(diff, options).flatMap(({ title, changes, more }) => [
      `#### ${title}`,
      markdownTable(HEADERS, changes.map(cells), 4).join('\n'),
      ...(more > 0 ? [moreSentence(more)] : []),
    ]),
    [...noiseSentences(diff), ...basisSentences(diff)].join(' '),
    ...others.filter(({ minor }) => !minor).map(quoted),
    ...(minorLine ? [escapeMarkdown(minorLine)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
