import { type Command, Option } from 'commander';
import { parseDuration } from '../profile/duration-range';
import type { OptionsOf } from '../query/questions';
import type { Format } from '../report/printers';
import { printAnswer } from './answer';
import { addFilterFlags, checkedBy, parseCount } from './filter-flags';
import { briefFlag } from './json-flags';
import { locationsFlag } from './locations';
import { gatherPaths } from './wildcards';

export function addStallsCommand(program: Command): void {
  const command = program
    .command('stalls')
    .description('list when the event loop was blocked, and the call sites that held it')
    .argument('<path...>', 'profiles, or folders of them', gatherPaths)
    .option(
      '--over <duration>',
      'the least length of a stall, as in 200ms or 1s (default: 50ms)',
      checkedBy(parseDuration),
    )
    .option(
      '--top <n>',
      'how many of the longest to list (default: 10); in JSON, the most in any list',
      parseCount,
    )
    .option('--json', 'print JSON')
    .addOption(briefFlag())
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(locationsFlag());
  addFilterFlags(command, 'Which stalls:', ['from', 'to', 'thread', 'pid', 'hide']).action(
    (paths: string[], { json, brief, markdown, format, ...options }: OptionsOf<'stalls'> & Format) =>
      printAnswer('stalls', paths, options, { json, brief, markdown, format }),
  );
}
