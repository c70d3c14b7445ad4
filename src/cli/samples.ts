import { type Command, InvalidArgumentError } from 'commander';
import type { SamplesOptions } from '../report/raw-samples';
import { addFilterFlags, loadOptionsFor, parseCount } from './filter-flags';
import { print } from './output';

function parseSeed(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number of up to nine digits.');
  return Number(text);
}

async function samples(paths: string[], options: SamplesOptions): Promise<void> {
  const { loadProfileData } = await import('../formats/load.js');
  const { samplesReport } = await import('../report/raw-samples.js');
  const { Terminal } = await import('../report/terminal.js');
  await print(
    samplesReport(loadProfileData(paths, loadOptionsFor(options)), options, new Terminal(process.stdout)),
  );
}

export function addSamplesCommand(program: Command): void {
  const command = program
    .command('samples')
    .description('print whole stacks, picked at random, and mark the sites that recur')
    .argument('<path...>', 'profiles, or folders of them, to merge')
    .option('-n, --count <n>', 'how many to pick (default: 10)', parseCount)
    .option('--seed <n>', 'pick the same ones each time', parseSeed)
    .option('--node-frames', "print Node's own frames too")
    .option('--json', 'print them as JSON');
  addFilterFlags(command).action(samples);
}
