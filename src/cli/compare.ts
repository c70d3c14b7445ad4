import { type Command, InvalidArgumentError, Option } from 'commander';
import { ProfilerError } from '../base/errors';
import { optionError } from '../base/options';
import { printable } from '../base/printable';
import { memoryMetricOf, METRICS } from '../profile/memory';
import { optionsFromFlags, settingsFromVariables } from '../sampling/options';
import { FEWEST_GATE_RUNS } from '../stats/gate';
import { addDiffOutputFlags, type DiffFlags, printDiff } from './diff';
import { parseCount } from './filter-flags';
import { endProgress } from './progress-line';

interface CompareFlags extends DiffFlags {
  readonly runs: number;
  readonly margin: number;
  readonly everySite?: boolean;
  readonly rate?: string;
  readonly memoryEvery?: string;
  readonly output?: string;
}

/** A CI job must be able to tell slow code from a comparison that could not be made. */
const ExitCode = { passed: 0, regression: 1, cannotCompare: 2 } as const;

function parseRuns(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < FEWEST_GATE_RUNS)
    throw new InvalidArgumentError(
      `Give a whole number from ${FEWEST_GATE_RUNS} up; fewer cannot show how runs vary.`,
    );
  return parseCount(text);
}

function parseMargin(text: string): number {
  // A bare 0.05 could mean 5% or 0.05%.
  const [, percent] = /^(\d+(?:\.\d+)?)%$/.exec(text) ?? /^(0|[1-9]\d*(?:\.\d+)?)$/.exec(text) ?? [];
  if (!percent) throw new InvalidArgumentError('Give a percentage, such as 5% or 0.5%.');
  return Number(percent) / 100;
}

async function compare(before: string, after: string, flags: CompareFlags): Promise<void> {
  try {
    const { rate, clock, metric, memoryEvery, margin, everySite } = flags;
    const options = { metric, clock, gate: { margin, everySite } };
    const { askDiff, checkDiffOptions } = await import('../query/diff.js');
    // A mistake should show before the runs, which take long.
    checkDiffOptions(options);
    const memory = memoryMetricOf(flags) && true;
    if (memoryEvery !== undefined && !memory)
      throw optionError('--memory-every needs --metric allocated or --metric retained.');
    const given = optionsFromFlags({ rate, clock, memoryEvery });
    const settings = settingsFromVariables(process.env, { ...given, memory });
    const { runInterleaved } = await import('./interleaved-runs.js');
    const runs = await runInterleaved({ before, after }, flags.runs, settings, flags.output);
    const diff = askDiff(runs, options);
    process.exitCode = diff.gate?.passed ? ExitCode.passed : ExitCode.regression;
    await printDiff(diff, flags);
  } catch (error) {
    endProgress();
    process.exitCode = ExitCode.cannotCompare;
    if (error instanceof ProfilerError)
      process.stderr.write(`profiler: ${error.message.split('\n').map(printable).join('\n')}\n`);
    else console.error(error);
  }
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('run two commands by turns, and fail if the second is slower, or takes more memory')
    .argument('<before>', 'a script, or a shell command in quotes')
    .argument('<after>', 'the same, after the change')
    .option('--runs <n>', 'runs of each; 5 will do on a quiet machine', parseRuns, 10)
    .addOption(
      new Option('--margin <percent>', 'the slowdown or growth to allow, in total and at any site')
        .argParser(parseMargin)
        .default(0.05, '5%'),
    )
    .option('--every-site', 'fail on a site past the margin even if the total is better')
    .addOption(
      new Option(
        '--metric <metric>',
        'compare time, bytes allocated, or bytes still alive (default: time)',
      ).choices(METRICS),
    )
    .option('--memory-every <size>', 'the mean bytes between sampled allocations (default: 250KB)')
    .option('--rate <number>', 'samples a second, from 1 to 10000 (default: 1000)')
    .addOption(
      new Option('--clock <clock>', 'count all busy time, or only time on a CPU (default: wall)').choices([
        'wall',
        'cpu',
      ]),
    )
    .option('-o, --output <folder>', 'keep the runs there, as before.prof and after.prof');
  addDiffOutputFlags(command)
    .addHelpText(
      'after',
      '\nExits with 0 if the gate passes, 1 on a regression, and 2 if it could not compare.',
    )
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : ExitCode.cannotCompare))
    .action(compare);
}
