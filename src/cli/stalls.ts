import { type Command, Option } from 'commander';
import type { StallOptions } from '../analysis/stalls/stalls';
import { parseDuration } from '../profile/duration-range';
import { addThreadFlags, checkedBy, parseCount } from './filter-flags';
import { print } from './output';
import { addTimeFlags } from './time-flags';

const LISTED = 10;

async function stalls(
  paths: string[],
  flags: StallOptions & { json?: boolean; markdown?: boolean },
): Promise<void> {
  // Loaded here, so that the other commands start without them.
  const { loadProfileData } = await import('../formats/load.js');
  const { mayHoldStall, stallsOf } = await import('../analysis/stalls/stalls.js');
  const { stallsJson, stallsReport } = await import('../report/stalls.js');
  const { MarkdownLayout } = await import('../report/markdown-layout.js');
  const { TerminalLayout } = await import('../report/terminal-layout.js');
  const { Terminal } = await import('../report/terminal.js');
  const data = loadProfileData(paths, { ...flags, needsCalls: (part) => mayHoldStall(part, flags) });
  if (flags.json) return print(stallsJson(stallsOf(data, flags)));
  const layout = new (flags.markdown ? MarkdownLayout : TerminalLayout)(new Terminal(process.stdout));
  await print([stallsReport(stallsOf(data, { top: LISTED, ...flags }), layout)]);
}

export function addStallsCommand(program: Command): void {
  const command = program
    .command('stalls')
    .description('list when the event loop was blocked, and the call sites that held it')
    .argument('<path...>', 'profiles, or folders of them')
    .option(
      '--over <duration>',
      'the least length of a stall, as in 200ms or 1s (default: 50ms)',
      checkedBy(parseDuration),
    )
    .option('--top <n>', `how many of the longest to list (default: ${LISTED}, or all as JSON)`, parseCount)
    .option('--json', 'print JSON')
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .optionsGroup('Which stalls:');
  addThreadFlags(addTimeFlags(command)).action(stalls);
}
