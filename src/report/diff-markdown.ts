import type { AnyChange, AnyDiff, ChangeCause, SitePosition } from '../analysis/diff/result';
import { pathInside, portablePath } from '../base/paths';
import { clip } from '../base/printable';
import {
  amountPhrases,
  basisSentences,
  COLLECTIONS_NAME,
  DEFAULT_ROWS,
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
const LONGEST_PATH = 200;
const LONGEST_NOTICE = 1000;
/** GitHub refuses a comment of over 65,536 characters. This leaves room for a few lines of the workflow's own. */
const MOST_BYTES = 60_000;

/** A reader of a pull request knows a file by its path in the repository, wherever that was checked out. */
function pathsInCheckouts({ before, after }: AnyDiff, paths: Paths): Paths {
  return {
    path(file) {
      const inCheckouts = [before.checkout, after.checkout]
        .filter((folder) => pathInside(folder, file) !== undefined)
        .map((folder) => portablePath(folder, file));
      const [shortest] = [paths.path(file), ...inCheckouts].sort((a, b) => a.length - b.length);
      return shortest.length > LONGEST_PATH ? `…${shortest.slice(-LONGEST_PATH)}` : shortest;
    },
  };
}

function siteCells(cause: ChangeCause<AnyChange>, diff: AnyDiff, paths: Paths): string[] {
  const place = (position: SitePosition) =>
    codeSpan(locationOf(position, paths)) +
    (position.function && ` in ${codeSpan(clip(position.function, LONGEST_NAME))}`);
  const where = [
    place(positionOf(cause)),
    movedPhrase(cause, paths, diff, codeSpan),
    ...shownCallers(cause).map((caller) => `from ${place(caller)}`),
  ];
  return [codeSpan(clip(cause.text ?? '', LONGEST_CALL)), where.filter(Boolean).join(', ')];
}

function markdownOf(diff: AnyDiff, options: DiffReportOptions, paths: Paths): string {
  const cells = (change: ListedChange) => [
    differencePhrase(change),
    ...amountPhrases(change),
    ratioPhrase(change),
    ...('callers' in change ? siteCells(change, diff, paths) : [COLLECTIONS_NAME, '']),
  ];
  const quoted = ({ message }: Notice) =>
    `> ${escapeMarkdown(message.length > LONGEST_NOTICE ? `${message.slice(0, LONGEST_NOTICE)}…` : message)}`;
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

/** One comment on a pull request, with a part for each diff. Its lists are shortened until it fits. */
export function diffMarkdown(diffs: readonly AnyDiff[], options: DiffReportOptions, paths: Paths): string {
  for (let top = options.top ?? DEFAULT_ROWS; ; top = Math.floor(top / 2)) {
    const text = diffs.map((diff) => markdownOf(diff, { top }, pathsInCheckouts(diff, paths))).join('\n');
    if (top === 0 || Buffer.byteLength(text) <= MOST_BYTES) return text;
  }
}
