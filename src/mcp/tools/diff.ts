import type { AnyDiffOptions } from '../../analysis/diff/diff';
import { datesOf } from '../../api/diff';
import { optionError, textRule, wholeNumberFrom } from '../../base/options';
import { DEFAULT_ROWS, sectionsOf, verdictSentence } from '../../phrases/diff';
import type { TimeRange } from '../../profile/stretch';
import { parseTimeRange } from '../../profile/typed-times';
import { askDiff, diffNeedsCalls, UNITS } from '../../query/diff';
import { FILTER_RULES } from '../../query/filters';
import { diffText } from '../../report/diff-text';
import { type Arguments, parsed, PATHS, type Tool } from '../arguments';
import { AgentTerminal } from '../layout';
import { marked } from '../marking';
import { absolute } from '../profiles';
import { rowsPast } from './wording';

type DiffArguments = Arguments & AnyDiffOptions & { before: string[]; after: string[]; top?: number };

const RANGE = textRule("two times, as in '13:00..14:00'");
const WORK = { type: 'number' };
const UNITS_SHAPE = { type: 'object', properties: { before: WORK, after: WORK } } as const;

export const diff: Tool = {
  description:
    'Whether a change made a program faster or slower, by how much, and at which calls. With "metric" it compares ' +
    'bytes. "No clear change" means that any gain is within the noise. For small changes, record each side into a ' +
    'folder with `profiler run --repeat 5 -o FOLDER`.',
  rules: {
    before: PATHS,
    after: PATHS,
    top: wholeNumberFrom(1),
    units: { ...UNITS, shape: UNITS_SHAPE },
    beforeRange: RANGE,
    afterRange: RANGE,
    ...FILTER_RULES,
  },
  required: ['before', 'after'],
  answer(
    { before, after, beforeRange, afterRange, top = DEFAULT_ROWS, ...options }: DiffArguments,
    profiles,
  ) {
    const ranges = [
      parsed('beforeRange', beforeRange, parseTimeRange),
      parsed('afterRange', afterRange, parseTimeRange),
    ];
    if (ranges.some(Boolean) && (options.from ?? options.to) !== undefined)
      throw optionError('Give "from" and "to", or a range for each side, but not both.');
    if (!ranges.every(Boolean) && absolute(before).some((path) => absolute(after).includes(path)))
      throw optionError(
        'The same path is on both sides. Recording replaces a file, so record each side to its own. ' +
          'To compare two times in one recording, give "beforeRange" and "afterRange".',
      );
    const load = (paths: string[], range: TimeRange | undefined) =>
      profiles.runs(paths, {
        ...(range ?? datesOf(options)),
        needsCalls: (part) => diffNeedsCalls(options, range ?? options, part),
      });
    const result = askDiff({ before: load(before, ranges[0]), after: load(after, ranges[1]) }, options);
    const longest = Math.max(0, ...sectionsOf(result, { top }).map(({ more }) => top + more));
    return {
      conclusion: marked(verdictSentence(result)),
      // The text's first line is the verdict.
      body: diffText(result, { top }, new AgentTerminal()).replace(/^.*\n+/, ''),
      leftOut: rowsPast(top, longest, 'change'),
    };
  },
};
