import { type Command, Option } from 'commander';
import { SCALES } from '../analysis/calls/histogram';
import type { CallsOptions } from '../analysis/calls/summary';
import { addThreadFlags, callFlag, parseCount } from './filter-flags';
import { print } from './output';
import { addTimeFlags } from './time-flags';

type Flags = CallsOptions & { json?: boolean; markdown?: boolean };

async function calls(paths: string[], options: Flags): Promise<void> {
  // Loaded here, so that the other commands start without them.
  const { loadProfileData } = await import('../formats/load.js');
  const { callsJson, callsReport } = await import('../report/calls.js');
  const { MarkdownLayout } = await import('../report/markdown-layout.js');
  const { TerminalLayout } = await import('../report/terminal-layout.js');
  const { Terminal } = await import('../report/terminal.js');
  const data = loadProfileData(paths, options);
  const layout = new (options.markdown ? MarkdownLayout : TerminalLayout)(new Terminal(process.stdout));
  await print(options.json ? callsJson(data, options) : [callsReport(data, options, paths, layout)]);
}

export function addCallsCommand(program: Command): void {
  const command = program
    .command('calls')
    .description('show how long tracked calls took, and what they waited for')
    .argument('<path...>', 'profiles, or folders of them; each run in them is a capture')
    .option('--json', 'print JSON, with every name')
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(
      new Option('--scale <scale>', "of the histograms' durations (default: linear)").choices(SCALES),
    )
    .option('--top <n>', 'how many names to show in full (default: 3)', parseCount)
    .optionsGroup('Which calls:')
    .addOption(callFlag());
  addThreadFlags(addTimeFlags(command)).action(calls);
}
