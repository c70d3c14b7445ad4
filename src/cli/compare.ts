import { type Command, InvalidArgumentError, Option } from 'commander';
import type { AnyDiffOptions } from '../analysis/diff/diff';
import type { AnyDiff } from '../analysis/diff/result';
import { checkPattern } from '../analysis/select/pattern';
import { ProfilerError } from '../base/errors';
import { optionError } from '../base/options';
import { printable } from '../base/printable';
import { type MetricName, METRICS } from '../profile/memory';
import { optionsFromFlags, settingsFromVariables } from '../sampling/options';
import { FEWEST_GATE_RUNS } from '../stats/gate';
import { addDiffOutputFlags, type DiffOutputFlags, parseUnits, printDiffs } from './diff';
import { focusFlag, parseCount } from './filter-flags';
import type { Batch } from './interleaved-runs';
import { beginProgress, endProgress } from './progress-line';

interface CompareFlags extends DiffOutputFlags, Pick<AnyDiffOptions, 'clock' | 'focus' | 'units'> {
  readonly metric?: readonly MetricName[];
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

function parseMetrics(text: string, earlier: MetricName[] = []): MetricName[] {
  const metrics = text.split(',').map((name) => METRICS.find((metric) => metric === name));
  if (!metrics.every((metric) => metric !== undefined))
    throw new InvalidArgumentError(`Give one of ${METRICS.join(', ')}, or several, as in time,allocated.`);
  return [...new Set([...earlier, ...metrics])];
}

/** Sampling memory slows a program down, so time gets runs of its own. They come first. The metrics of bytes share theirs. */
function batchesFor(metrics: readonly MetricName[], { rate, clock, memoryEvery }: CompareFlags): Batch[] {
  const settingsWith = (memory: boolean | undefined) =>
    settingsFromVariables(process.env, { ...optionsFromFlags({ rate, clock, memoryEvery }), memory });
  if (metrics.every((metric) => metric === 'time')) {
    if (memoryEvery !== undefined)
      throw optionError('--memory-every needs --metric allocated or --metric retained.');
    return [{ settings: settingsWith(undefined), suffix: '' }];
  }
  const settings = settingsWith(true);
  if (!metrics.includes('time')) return [{ settings, suffix: '' }];
  return [
    { settings: { ...settings, memory: false, memoryEvery: undefined }, suffix: '' },
    { settings, suffix: '-memory' },
  ];
}

/** Code that allocates nothing passes a gate on bytes. A mistyped `--focus` would look like that, and pass for ever. */
function checkFocusMatched({ before, after, notices }: AnyDiff): void {
  const unmatched = notices.find(({ code }) => code === 'no-match');
  if (unmatched && before.samples + after.samples === 0)
    throw optionError(`There is no sample to compare. ${unmatched.message}`);
}

async function compare(before: string, after: string, flags: CompareFlags): Promise<void> {
  try {
    const { metric: metrics = ['time'], clock, focus, units, margin, everySite } = flags;
    const questions = metrics.map((metric) => ({
      metric,
      // Beside time, the clock is meant for that alone.
      clock: metric !== 'time' && metrics.includes('time') ? undefined : clock,
      focus,
      units,
      gate: { margin, everySite },
    }));
    const { askDiff, checkDiffOptions } = await import('../query/diff.js');
    // A mistake should show before the runs, which take long.
    for (const options of questions) checkDiffOptions(options);
    for (const pattern of [focus ?? []].flat()) checkPattern(pattern);
    if (units && [units.before, units.after].some((one) => Array.isArray(one) && one.length !== flags.runs))
      throw optionError(`--units takes one number for a side, or one for each of the ${flags.runs} runs.`);
    const batches = batchesFor(metrics, flags);
    const { runInterleaved } = await import('./interleaved-runs.js');
    const runs = await runInterleaved({ before, after }, flags.runs, batches, flags.output);
    beginProgress();
    const diffs = questions.map((options) => askDiff(runs.at(options.metric === 'time' ? 0 : -1)!, options));
    diffs.forEach(checkFocusMatched);
    process.exitCode = diffs.every(({ gate }) => gate?.passed) ? ExitCode.passed : ExitCode.regression;
    await printDiffs(diffs, flags, runs[0].after);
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
    .option(
      '--metric <metrics>',
      'time, allocated or retained; or several, as in time,allocated (default: time)',
      parseMetrics,
    )
    .addOption(focusFlag())
    .option(
      '--units <before:after>',
      'the work done in a run of each side; 1 says that it is the same',
      parseUnits,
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
