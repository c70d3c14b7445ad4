import { type Command, InvalidArgumentError, Option } from 'commander';
import type { AnyDiffOptions } from '../analysis/diff/diff';
import type { AnyDiff } from '../analysis/diff/result';
import type { RunInput } from '../analysis/diff/runs';
import type { DiffReportOptions } from '../phrases/diff';
import type { TimeRange } from '../profile/stretch';
import { addFilterFlags, parseCount } from './filter-flags';
import { briefFlag } from './json-flags';
import { locationsFlag, printLocations } from './locations';
import { print } from './output';
import { beginProgress } from './progress-line';
import { rangeFlag } from './time-flags';

export interface DiffOutputFlags extends DiffReportOptions {
  readonly json?: boolean;
  readonly brief?: boolean;
  readonly markdown?: boolean;
  readonly format?: 'locations';
}

export function parseUnits(text: string): AnyDiffOptions['units'] {
  const sides = text.split(':').map((side) => side.split(',').map(Number));
  if (sides.length > 2 || !sides.flat().every((count) => count > 0 && count < Infinity))
    throw new InvalidArgumentError('Give the work in a run before and after, such as 5000:6200.');
  const [before, after = before] = sides.map((counts) => (counts.length === 1 ? counts[0] : counts));
  return { before, after };
}

export function addDiffOutputFlags(command: Command): Command {
  return command
    .option('--json', 'print every site that was tested as JSON')
    .addOption(briefFlag())
    .addOption(new Option('--markdown', 'print Markdown, for a pull request').conflicts('json'))
    .addOption(locationsFlag())
    .option(
      '--top <n>',
      'how many changes to list under each heading (default: 5); in JSON, the most in any list',
      parseCount,
    );
}

/** There is one diff for each metric. In JSON, several make a list. `after` tells where the files were. */
export async function printDiffs(
  diffs: readonly AnyDiff[],
  flags: DiffOutputFlags,
  after: readonly RunInput[],
): Promise<void> {
  const streams = after.flatMap((run) => run.streams);
  if (flags.format) {
    const { diffAnnotations } = await import('../report/diff-annotations.js');
    const each = diffs.map((diff) => diffAnnotations(diff, flags));
    const annotations = each.flatMap((one) => one.annotations);
    return printLocations({ annotations, notes: each.flatMap((one) => one.notes) }, streams);
  }
  if (flags.json) {
    const { briefDiffJson, diffJson } = await import('../json/diff.js');
    const { jsonLine } = await import('../report/json.js');
    const objects = diffs.map((diff) => (flags.brief ? briefDiffJson : diffJson)(diff, flags.top));
    return print([jsonLine(objects.length === 1 ? objects[0] : objects)]);
  }
  const { Terminal } = await import('../report/terminal.js');
  const terminal = new Terminal(process.stdout);
  if (flags.markdown) {
    const { diffMarkdown } = await import('../report/diff-markdown.js');
    return print([diffMarkdown(diffs, flags, terminal)]);
  }
  const { diffText } = await import('../report/diff-text.js');
  const text = diffs.map((diff) => diffText(diff, flags, terminal)).join('\n');
  return print(terminal.withLinks([text], streams));
}

async function diff(
  before: string,
  after: string | undefined,
  flags: AnyDiffOptions & DiffOutputFlags & { beforeRange?: TimeRange; afterRange?: TimeRange },
  command: Command,
): Promise<void> {
  const { beforeRange, afterRange } = flags;
  if (after === undefined && !(beforeRange && afterRange))
    command.error(
      "error: missing argument 'after'. To compare two times in one folder, give --before-range and --after-range",
    );
  beginProgress();
  const { datesOf, loadRuns } = await import('../api/diff.js');
  const { askDiff, diffNeedsCalls } = await import('../query/diff.js');
  const { filtersIn } = await import('../query/filters.js');
  const load = (path: string, range: TimeRange | undefined) =>
    loadRuns([path], {
      ...(range ?? datesOf(flags)),
      needsCalls: (part) => diffNeedsCalls(flags, range ?? flags, part),
    });
  const runs = { before: load(before, beforeRange), after: load(after ?? before, afterRange) };
  await printDiffs([askDiff(runs, { ...filtersIn(flags), units: flags.units })], flags, runs.after);
}

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('tell whether a change made a program faster or slower, or changed its bytes, and where')
    .argument('<before>', 'a profile, or a folder with one for each run')
    .argument('[after]', 'the same, after the change (default: the same path, with both ranges)')
    .addOption(
      rangeFlag('before-range', 'the time before the change, as in 13:00..14:00').conflicts(['from', 'to']),
    )
    .addOption(
      rangeFlag('after-range', 'the time after it, as in 14:05.. or -30m..').conflicts(['from', 'to']),
    )
    .option(
      '--units <before:after>',
      'the work done in a run of each side, such as jobs done (default: the requests or calls that were tracked, or else the same)',
      parseUnits,
    );
  addFilterFlags(addDiffOutputFlags(command)).action(diff);
}
