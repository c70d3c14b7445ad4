import { type Command, Option } from 'commander';
import { SCALES } from '../analysis/calls/histogram';
import type { OptionsOf } from '../query/questions';
import type { Format } from '../report/printers';
import { printAnswer } from './answer';
import { addFilterFlags, parseCount } from './filter-flags';
import { briefFlag } from './json-flags';
import { gatherPaths } from './wildcards';

export function addCallsCommand(program: Command): void {
  const command = program
    .command('calls')
    .description('show how long tracked calls took, and what they waited for')
    .argument('<path...>', 'profiles, or folders of them; each run in them is a capture', gatherPaths)
    .option('--json', 'print JSON, with every name')
    .addOption(briefFlag())
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(
      new Option('--scale <scale>', "of the histograms' durations (default: linear)").choices(SCALES),
    )
    .option(
      '--top <n>',
      'how many names to show in full (default: 3); in JSON, the most in any list',
      parseCount,
    );
  addFilterFlags(command, 'Which calls:', ['from', 'to', 'thread', 'pid', 'call']).action(
    (paths: string[], { json, brief, markdown, ...options }: OptionsOf<'calls'> & Format) =>
      printAnswer('calls', paths, options, { json, brief, markdown }),
  );
}
