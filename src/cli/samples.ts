import { type Command, InvalidArgumentError } from 'commander';
import type { OptionsOf } from '../query/questions';
import type { Format } from '../report/printers';
import { printAnswer } from './answer';
import { addFilterFlags, parseCount } from './filter-flags';
import { addJsonTopFlag, briefFlag } from './json-flags';
import { gatherPaths } from './wildcards';

function parseSeed(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number of up to nine digits.');
  return Number(text);
}

type Flags = OptionsOf<'randomSamples'> & Format & { readonly nodeFrames?: boolean };

export function addSamplesCommand(program: Command): void {
  const command = program
    .command('samples')
    .description('print whole stacks, picked at random, and mark the sites that recur')
    .argument('<path...>', 'profiles, or folders of them, to merge', gatherPaths)
    .option('-n, --count <n>', 'how many to pick (default: 10)', parseCount)
    .option('--seed <n>', 'pick the same ones each time', parseSeed)
    .option('--node-frames', "print Node's own frames too")
    .option('--json', 'print them as JSON')
    .addOption(briefFlag());
  addFilterFlags(addJsonTopFlag(command)).action(
    (paths: string[], { json, brief, top, nodeFrames, ...options }: Flags) =>
      printAnswer('randomSamples', paths, options, { json, brief, top, printsNodeFrames: nodeFrames }),
  );
}
